import pytest

from tests.server.asking import LIMIT
from tests.support import command, documents, save, serving


@pytest.fixture(scope="module")
def idf(tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    command("idf", save(folder / "c.jsonl", documents(90, seed=1)), "-o", folder / "idf.parquet")
    return folder / "idf.parquet"


@pytest.fixture(scope="module")
def server(idf):
    httpx = pytest.importorskip("httpx")
    with (
        serving("--idf", idf, "--max-bytes", LIMIT, "--max-pairs", 10**6) as (process, url),
        httpx.Client(base_url=url, trust_env=False, timeout=60) as client,
    ):
        yield client
        process.terminate()
        assert process.communicate(timeout=60)[1] == ""  # No warning, and no traceback.
