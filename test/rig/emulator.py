"""Serves ministack on a free loopback port until stdin closes, at a fraction of its usual cost.

Most of ministack's time goes to its pure-Python HTTP server, and to parsing a query's condition
again for every item. So this puts it behind uvicorn, and remembers what its parsers return.
No rule of the emulated services changes.
"""

import functools
import gc
import os
import socket
import sys
import tempfile
import threading

import uvicorn


def serve(listener):
    # ministack reads its settings when it is imported.
    from ministack.app import app
    from ministack.services import dynamodb

    dynamodb._tokenize = functools.cache(dynamodb._tokenize)
    dynamodb._condition_syntax_error = functools.cache(dynamodb._condition_syntax_error)
    gc.set_threshold(50_000)

    config = uvicorn.Config(
        app,
        http="httptools",
        ws="none",
        lifespan="off",
        access_log=False,
        date_header=False,
        timeout_keep_alive=3600,
    )
    server = uvicorn.Server(config)
    threading.Thread(target=server.run, args=([listener],), daemon=True).start()


# asyncio sends small replies at once only if the socket names its protocol.
listener = socket.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP)
listener.bind(("127.0.0.1", 0))
listener.listen()
port = listener.getsockname()[1]

with tempfile.TemporaryDirectory() as home:
    os.environ.update(GATEWAY_PORT=str(port), HOME=home, TMPDIR=home, DOCKER_HOST=f"unix://{home}/none")
    serve(listener)
    print(f"listening on http://127.0.0.1:{port}", flush=True)
    sys.stdin.read()
