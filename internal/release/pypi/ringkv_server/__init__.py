"""A throwaway ringkv server for tests."""

from __future__ import annotations

import json
import subprocess
from importlib import metadata

__all__ = ["Server", "start"]


class Server:
    """A running throwaway server. `token` is its admin token. Leaving a `with` block stops it."""

    def __init__(self, process: subprocess.Popen[bytes], url: str, token: str) -> None:
        self._process = process
        self.url = url
        self.token = token

    def stop(self) -> None:
        """Stop the server and remove its data. It may be called again."""
        if self._process.returncode is None:
            # Closing the pipe would not do while a forked process has it open too.
            self._process.communicate(b"\n")

    def __enter__(self) -> Server:
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()


def start() -> Server:
    """Start an empty store on a free loopback port, with a random token and a temporary folder.

    It ends with this process, even after SIGKILL.
    """
    # The server lives for as long as its stdin is open and silent.
    process = subprocess.Popen([_program_path(), "throwaway"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert process.stdout is not None
    line = process.stdout.readline()
    if not line:
        process.communicate()
        raise RuntimeError(f"ringkv ended with {process.returncode} before it was ready; its reason is on stderr")
    greeting = json.loads(line)
    return Server(process, greeting["url"], greeting["token"])


def _program_path() -> str:
    """Return where the installer put this wheel's program, which need not be on the PATH."""
    for file in metadata.files("ringkv-server") or []:
        if file.name in ("ringkv", "ringkv.exe"):
            return str(file.locate())
    raise RuntimeError("ringkv-server was installed without its program; install its wheel again")
