/** Returns the path of the ringkv program, which is in the package for this platform. */
export function programPath(): string {
  const name = `ringkv-server-${process.platform}-${process.arch}`;
  try {
    return require.resolve(`${name}/${process.platform === "win32" ? "ringkv.exe" : "ringkv"}`);
  } catch (cause) {
    throw new Error(
      `ringkv-server needs the package ${name}. Install its tarball, and do not omit optional dependencies. ` +
        "If there is no such tarball, ringkv is not built for this platform.",
      { cause },
    );
  }
}
