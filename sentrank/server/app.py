"""The routes, and the limits that hold before a request's work starts."""

import asyncio
import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from hmac import compare_digest
from typing import Any

from fastapi import APIRouter, Depends, FastAPI, HTTPException, Request, Response
from fastapi.security import HTTPBearer
from starlette.requests import ClientDisconnect

from sentrank import __version__
from sentrank.errors import InputError
from sentrank.server import reranking
from sentrank.server.limits import TooLargeError, at_most
from sentrank.server.service import RERANK, Question, Service, method_descriptions
from sentrank.server.wire import ARROW, JSON

BODY_SECONDS = 60  # So that a stalled client does not keep its place.
_SMALL_BYTES, _SMALL_PAIRS = 32 << 10, 500_000
_LONGEST_MESSAGE = 2000


def create_app(service: Service, threads: int, token: str | None) -> FastAPI:
    # The interactive pages would load their scripts from another site.
    app = FastAPI(title="sentrank", version=__version__, docs_url=None, redoc_url=None)
    router = APIRouter(dependencies=[Depends(_guard(token))] if token else [])
    # Small requests are mostly Python, and slow each other down when they contend for its lock.
    small, large = ThreadPoolExecutor(1, "sentrank"), ThreadPoolExecutor(threads, "sentrank")
    quick = service.within(2 * _SMALL_BYTES, _SMALL_PAIRS)
    in_flight = 0  # Only the event loop's thread touches it.

    async def answer(question: Question) -> bytes:
        if len(question.body) < _SMALL_BYTES:
            with suppress(TooLargeError):  # A small body can unpack to a lot, or ask for a lot.
                return await asyncio.wrap_future(small.submit(quick.answer, question))
        return await asyncio.wrap_future(large.submit(service.answer, question))

    async def respond(request: Request) -> Response:
        nonlocal in_flight
        if in_flight >= service.limits.requests:
            raise HTTPException(503, "too many requests are in flight", {"Retry-After": "1"})
        in_flight += 1
        try:
            question = await _question(request, service.limits.body_bytes)
            body = await answer(question)
        finally:
            in_flight -= 1
        return Response(body, media_type=ARROW if question.wants_arrow else JSON)

    for route, keywords in service.keywords.items():
        extra = keywords.openapi()
        router.post(f"/v1/{route}", name=route, operation_id=route, openapi_extra=extra)(respond)

    for version in ("v1", "v2"):
        names: dict[str, Any] = {"name": RERANK, "operation_id": f"{RERANK}_{version}"}
        router.post(f"/{version}/{RERANK}", openapi_extra=reranking.openapi(), **names)(respond)

    @router.get("/v1/methods", operation_id="methods")
    async def methods() -> dict[str, Any]:
        return {"methods": method_descriptions()}

    @app.get("/healthz", operation_id="health")
    async def health() -> dict[str, str]:
        return {"status": "ok", "version": __version__}

    app.include_router(router)
    for kind in (InputError, RecursionError):
        app.add_exception_handler(kind, _refusal)
    return app


def _guard(token: str) -> Callable[..., Any]:
    bearer = Depends(HTTPBearer(auto_error=False))

    async def check(given: Any = bearer) -> None:
        if not (given and compare_digest(given.credentials.encode("latin-1"), token.encode())):
            raise HTTPException(
                401, "a valid bearer token is needed", {"WWW-Authenticate": "Bearer"}
            )

    return check


async def _question(request: Request, limit: int) -> Question:
    headers, body = request.headers, bytearray()
    if headers.get("content-encoding", "identity") != "identity":
        raise HTTPException(415, "send the body with no Content-Encoding")
    at_most(limit, int(headers.get("content-length", 0)), "bytes in a body")
    try:
        async with asyncio.timeout(BODY_SECONDS):
            async for block in request.stream():
                body += block
                at_most(limit, len(body), "bytes in a body")
    except (TimeoutError, ClientDisconnect):
        raise HTTPException(408, f"the body did not arrive within {BODY_SECONDS} seconds") from None
    accepted = headers.get("accept", "").lower()
    sends_arrow = headers.get("content-type", "").lower().startswith(ARROW)
    wants_arrow = ARROW in accepted or (sends_arrow and JSON not in accepted)
    route, query = request.scope["route"].name, request.query_params.multi_items()
    return Question(route, bytes(body), query, sends_arrow, wants_arrow and route != RERANK)


async def _refusal(_: Request, error: Exception) -> Response:
    message = "the body is nested too deeply" if isinstance(error, RecursionError) else str(error)
    body = json.dumps({"detail": message[:_LONGEST_MESSAGE]})  # ASCII: it may quote a surrogate.
    return Response(body, 413 if isinstance(error, TooLargeError) else 400, media_type=JSON)
