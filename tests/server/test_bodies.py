"""Requests of several Arrow streams, and answers that JSON cannot hold."""

import pyarrow as pa
import pytest

from sentrank.server import wire
from sentrank.server.limits import TooLargeError
from tests.io.tables.test_joined_files import ipc
from tests.io.writers.test_writers import UNWRITABLE
from tests.support import serving

httpx = pytest.importorskip("httpx")
pytest.importorskip("fastapi")


@pytest.fixture(scope="module")
def ask():
    with serving() as (_, url), httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
        yield lambda path, body, accept=wire.JSON: client.post(
            f"/v1/{path}", content=body, headers={"Content-Type": wire.ARROW, "Accept": accept}
        )


def test_every_stream_is_answered(ask):
    rows = ask("rank?methods=lead", ipc(text=["One."]) + ipc(text=["Two."])).json()["rows"]
    assert [(row["id"], row["text"]) for row in rows] == [(0, "One."), (1, "Two.")]


@pytest.mark.parametrize(
    ("rest", "cause"), [(b"junk", "start no other"), (ipc(body=["x"]), "other columns")], ids="ab"
)
def test_anything_else_after_a_stream_is_refused(ask, rest, cause):
    response = ask("rank", ipc(text=["One."]) + rest)
    assert response.status_code == 400 and cause in response.text


def test_the_limit_holds_for_all_streams_together():
    def packed(sink, schema):
        return pa.ipc.new_stream(sink, schema, options=pa.ipc.IpcWriteOptions(compression="zstd"))

    body = ipc(packed, text=["x"] * 8000, other=[0] * 8000)
    assert len(wire.read_arrow(body, 150_000)) == 8000
    with pytest.raises(TooLargeError, match="once unpacked"):
        wire.read_arrow(2 * body, 150_000)


@pytest.mark.parametrize("name", UNWRITABLE)
def test_a_value_that_json_cannot_hold_is_the_callers_fault(ask, name):
    body = ipc(text=["One."], odd=UNWRITABLE[name])
    response = ask("rank?methods=lead&keep=odd", body)
    assert response.status_code == 400 and "column 'odd'" in response.text
    assert ask("rank?methods=lead&keep=odd", body, wire.ARROW).status_code == 200
    assert ask("evaluate?methods=lead&ratings=odd", body).status_code == 400
