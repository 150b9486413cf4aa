"""`sentrank serve`."""

import os
from typing import Any

import click

from sentrank.cli import options
from sentrank.settings import ReferenceOptions, RerankerOptions, TextOptions

_COUNT = click.IntRange(1)


@options.command()
@options.flag("--host", default="127.0.0.1", help="The address to listen on.")
@options.flag("--port", default=8000, type=click.IntRange(0, 65535), help="0 takes a free one.")
@options.flag(
    "--allow-unauthenticated", is_flag=True, help="Listen beyond loopback with no bearer token."
)
@options.flag(
    "--max-bytes", default=16 << 20, type=_COUNT, help="The most bytes in a request's body."
)
@options.flag(
    "--max-pairs", default=50_000_000, type=_COUNT, help="The most pairs of sentences in a request."
)
@options.flag(
    "--max-requests",
    default=64,
    type=_COUNT,
    help="The most requests at once, waiting ones included.",
)
@options.flag("--workers", default=1, type=_COUNT, help="Processes that answer on the one port.")
@options.flag(
    "--threads", type=int, help="Requests that a worker takes at once.  [default: cores / workers]"
)
@options.flag("--tokenizer", metavar="FILE", help="The tokenizer.json for budgets in tokens.")
@options.declared(ReferenceOptions, RerankerOptions, TextOptions)
def serve(**flags: Any) -> None:
    """Answer rank, summarize, keyphrases, enrich, evaluate and rerank over HTTP.

    If SENTRANK_TOKEN is set, requests need it as a bearer token. The flags under Language
    are the defaults of requests.
    """
    from sentrank.cli.messages import reporting, say
    from sentrank.errors import InputError, import_extra

    for module in ("fastapi", "uvicorn"):
        import_extra(module, "server", "sentrank serve")

    from sentrank.server.limits import Limits
    from sentrank.server.listening import bind, listen
    from sentrank.server.service import Service
    from sentrank.threads import available_cores

    settings, token = options.settings_of(flags), os.environ.get("SENTRANK_TOKEN", "").strip()
    workers = flags["workers"]
    if workers > 1 and not hasattr(os, "fork"):
        raise InputError("--workers needs a system that can fork; start a server for each port")
    if workers > 1 and settings.reranker is not None:
        raise InputError("a reranker uses all cores and cannot be forked; leave out --workers")
    threads = settings.threads or max(available_cores() // workers, 1)
    limits = Limits(flags["max_bytes"], flags["max_pairs"], flags["max_requests"])
    with bind(flags["host"], flags["port"], bool(token) or flags["allow_unauthenticated"]) as bound:
        service = Service(settings, limits, flags["tokenizer"])
        with reporting(show_progress=False):
            service.warm_up()
        listen(bound, service, threads, workers, token, say)
