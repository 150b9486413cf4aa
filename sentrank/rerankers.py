"""A cross-encoder, however the caller gave it, as a function from pairs to log-odds."""

import os
import sys
from collections.abc import Callable
from functools import lru_cache
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from sentrank.errors import InputError, excerpt, import_extra
from sentrank.jit.compiler import Floats
from sentrank.threads import CallerLock

Pairs = list[tuple[str, str]]
Scorer = Callable[[Pairs], Floats]

_one_at_a_time = CallerLock()


class Reranker:
    """A model that is named is loaded when it is first used, and once in each process."""

    def __init__(self, source: Any) -> None:
        if not (isinstance(source, str) or callable(source) or hasattr(source, "predict")):
            raise InputError(
                "reranker must be the name or folder of a cross-encoder, a CrossEncoder, or a "
                f"function from (query, text) pairs to their scores, not {type(source).__name__}"
            )
        self._source = _located(source) if isinstance(source, str) else source

    def __call__(self, pairs: Pairs) -> Floats:
        with _one_at_a_time.lock:
            model = self._source
            if isinstance(model, tuple):
                model = _loaded(*model)
            if hasattr(model, "predict"):  # By default it may give chances.
                result = model.predict(pairs, activation_fn=_unchanged, show_progress_bar=False)
            else:
                result = model(pairs)
        return _checked(result, len(pairs))


def _located(name: str) -> tuple[str, int]:
    """With the time of a folder's last change, so that a model that was saved anew is reloaded."""
    if name.strip() and os.path.isdir(folder := Path(name).expanduser()):  # noqa: PTH112
        changes = (path.stat().st_mtime_ns for path in folder.iterdir())
        return str(folder.resolve()), max(changes, default=0)
    if name.count("/") > 1 or name.startswith((".", "/", "~")) or not name.strip():
        raise InputError(f"the reranker {excerpt(name, 200)} is no folder, and no model's name")
    return name, 0


@lru_cache(2)
def _loaded(name: str, changed: int) -> Any:
    library = import_extra("sentence_transformers", "rerank", "a reranker that is named")
    bars = import_module("transformers").utils.logging  # Its bar would go into logs too.
    had_bars = bars.is_progress_bar_enabled()
    try:
        if not (sys.stderr and sys.stderr.isatty()):
            bars.disable_progress_bar()
        model = library.CrossEncoder(name)
    except Exception as error:  # Its loaders raise errors of many kinds.
        cause = " ".join(str(error).split())
        raise InputError(f"cannot load the reranker {excerpt(name, 200)}: {cause}") from None
    finally:
        if had_bars:
            bars.enable_progress_bar()
    # The library would give any other model a head with random weights.
    kinds = getattr(model.config, "architectures", None) or ()
    if not any(kind.endswith(("ForSequenceClassification", "ForCausalLM")) for kind in kinds):
        raise InputError(f"the reranker {excerpt(name, 200)} is no cross-encoder")
    return model


def _unchanged(scores: Any) -> Any:
    return scores


def _checked(result: Any, count: int) -> Floats:
    try:
        scores = np.array([float(each) for each in result])
    except (TypeError, ValueError, RuntimeError):
        scores = np.empty(0)
    if len(scores) != count or not np.isfinite(scores).all():
        raise InputError(
            "the reranker must give one finite number for each (query, text) pair, "
            f"but for {count:,} it gave {excerpt(repr(result))}"
        )
    return scores
