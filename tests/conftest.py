import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# Seeded, and with no deadline because the first example compiles the kernel.
settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("SENTRANK_EXAMPLES", "60")),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def corpora():
    """The folder of real corpora, which their licences keep out of the project."""
    if not os.environ.get("SENTRANK_DATA"):
        pytest.skip("SENTRANK_DATA does not name a folder of corpora")
    return Path(os.environ["SENTRANK_DATA"]).resolve()


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Runs sentrank in a scratch folder, on `documents` written to in.jsonl."""
    monkeypatch.chdir(tmp_path)

    def run(name, documents, *flags):
        if isinstance(documents, list):
            (tmp_path / "in.jsonl").write_text("".join(json.dumps(row) + "\n" for row in documents))
            documents = "in.jsonl"
        arguments = [sys.executable, "-m", "sentrank", name, documents, *flags]
        return subprocess.run(arguments, capture_output=True, encoding="utf-8", check=False)

    return run
