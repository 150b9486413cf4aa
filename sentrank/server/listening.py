"""The server's socket, from binding it to the last answer."""

import gc
import socket
from collections.abc import Callable
from contextlib import suppress
from ipaddress import ip_address

import uvicorn

from sentrank.errors import InputError
from sentrank.io.files.sources import one_line
from sentrank.server.app import BODY_SECONDS, create_app
from sentrank.server.service import Service
from sentrank.server.workers import supervise


def bind(host: str, port: int, beyond_loopback: bool) -> socket.socket:
    """Take the port. Connections are refused until `listen`."""
    try:
        family, kind, protocol, _, address = min(
            socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)  # IPv4 first.
        )
    except (OSError, UnicodeError) as error:
        raise InputError(f"--host {host!r}: {one_line(error)}") from None
    if not (beyond_loopback or ip_address(address[0]).is_loopback):
        raise InputError(
            f"other machines can reach {host}: set a bearer token in SENTRANK_TOKEN, "
            "or give --allow-unauthenticated"
        )
    bound = socket.socket(family, kind, protocol)
    try:
        bound.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        bound.bind(address)
    except OSError as error:
        bound.close()
        raise OSError(error.errno, error.strerror, f"{host}:{port}") from None
    return bound


def listen(
    bound: socket.socket,
    service: Service,
    threads: int,
    workers: int,
    token: str | None,
    say: Callable[[str], None],
) -> None:
    """Serve until SIGTERM or Ctrl-C, and then finish the requests in flight."""

    def work() -> None:
        with suppress(KeyboardInterrupt):  # uvicorn raises the signal again once it has shut down.
            uvicorn.Server(config).run([bound])

    with suppress(KeyboardInterrupt):
        config = uvicorn.Config(
            create_app(service, threads, token),
            ws="none",
            log_level="error",
            server_header=False,
            timeout_graceful_shutdown=2 * BODY_SECONDS,
        )
        config.load()
        bound.listen(config.backlog)
        gc.freeze()  # Collections then pass over what is loaded, and leave its pages shared.
        host, port = bound.getsockname()[:2]
        say(f"listening on http://{f'[{host}]' if ':' in host else host}:{port}")
        if workers == 1:
            work()
        else:
            supervise(work, workers, bound.close, say)
