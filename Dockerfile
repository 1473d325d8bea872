# The image of `ringkv serve`; see docs/running/hosting.md. Build it with `make image`, which
# puts a static ringkv and an empty folder into the build's context.
#
# It holds only ringkv, which has Mozilla's root certificates built in. It needs no capabilities,
# and works with --read-only. It has no shell, so run commands as:
#   docker exec -e KV_TOKEN CONTAINER ringkv ls
FROM scratch
COPY ringkv /bin/ringkv
# A new volume takes its owner from this folder.
COPY --chown=65532:65532 data /data
USER 65532:65532
ENV PATH=/bin KV_ADDR=:8085 KV_DIR=/data
VOLUME /data
EXPOSE 8085
# The probe sees the container's variables, such as KV_ADDR and KV_TLS_CERT, but not the server's flags.
HEALTHCHECK --interval=10s --timeout=6s --start-period=30s CMD ["ringkv", "serve", "--probe"]
ENTRYPOINT ["ringkv"]
CMD ["serve"]
