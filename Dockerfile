# The image of `ringkv serve`; see docs/running/hosting.md. Build it with `make image`, which
# puts a static ringkv and an empty folder into the build's context.
FROM scratch
COPY ringkv /bin/ringkv
# A new volume takes its owner from this folder.
COPY --chown=65532:65532 data /data
USER 65532:65532
ENV PATH=/bin KV_ADDR=:8085 KV_DIR=/data
VOLUME /data
EXPOSE 8085
HEALTHCHECK --interval=10s --timeout=6s --start-period=30s CMD ["ringkv", "serve", "--probe"]
ENTRYPOINT ["ringkv"]
CMD ["serve"]
