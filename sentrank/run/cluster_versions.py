"""Checking that a cluster has what this process has, so that all parts of a result agree."""

from importlib import metadata
from pkgutil import resolve_name
from typing import Any

from sentrank import __version__
from sentrank.errors import InputError
from sentrank.schema import stemmer_version

Versions = dict[str, str]

# The functions are the standard library's, as the other side may have no sentrank.
_QUESTIONS: dict[str, tuple[Any, str]] = {
    "sentrank": (resolve_name, "sentrank:__version__"),
    "PyStemmer": (metadata.version, "PyStemmer"),
}


def own_versions() -> Versions:
    return {"sentrank": __version__, "PyStemmer": stemmer_version()}


def check_cluster(client: Any) -> None:
    """Check the scheduler, which unpickles the tasks, and each worker that is there now."""
    try:
        client.run_on_scheduler(*_QUESTIONS["sentrank"])
    except ImportError:
        raise InputError(lacking("the scheduler", "sentrank")) from None
    for name, wanted in own_versions().items():
        for address, found in client.run(*_QUESTIONS[name], on_error="return").items():
            if isinstance(found, ImportError):
                raise InputError(lacking(f"the worker {address}", name))
            if isinstance(found, str):  # Otherwise it has just left.
                _compare(f"the worker {address}", name, found, wanted)


def check_worker(wanted: Versions) -> None:
    """Run in each task, for the workers that join later."""
    for name, found in own_versions().items():
        _compare("a worker", name, found, wanted[name])


def lacking(who: str, name: str) -> str:
    return f"{who} cannot import {name}; install sentrank {__version__} there"


def _compare(who: str, name: str, found: str, wanted: str) -> None:
    if found != wanted:
        raise InputError(f"{who} has {name} {found}, and this is {wanted}; install the same there")
