import os

import pytest


@pytest.fixture(autouse=True)
def without_waiting_for_the_disk(monkeypatch):
    """Only a power cut could tell, and these tests write thousands of small files."""
    monkeypatch.setattr(os, "fsync", lambda _: None)
