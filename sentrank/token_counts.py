"""Counting a language model's tokens, with the tokenizer of any common library."""

import hashlib
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from numbers import Integral
from pathlib import Path
from typing import Any

from sentrank.errors import InputError, excerpt, import_extra
from sentrank.threads import CallerLock, lazy

_KINDS = (
    "a path to a tokenizer.json, a tokenizer of tokenizers, transformers or tiktoken, "
    "or a function from a list of texts to their counts"
)
_PROBE = "Unquestionably, 1,234,567 naïve ferries waited; паромы ждали, 渡轮在等待。"
_one_at_a_time = CallerLock()


class TokenCounter:
    """Counts the tokens of texts, without those that a model adds at their ends."""

    def __init__(self, tokenizer: Any, name: str | None = None) -> None:
        self._source, self._name, self._count = tokenizer, name, _counting(tokenizer)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, TokenCounter) and other._source is self._source

    def __hash__(self) -> int:
        return id(self._source)

    def __call__(self, texts: list[str]) -> Sequence[int]:
        return self._count(texts) if texts else []

    @lazy
    def name(self) -> str:
        """What an output records of it."""
        if self._name is not None:
            return self._name
        kind = getattr(self._source, "__qualname__", type(self._source).__qualname__)
        if self._count.func is _by_function:
            return str(kind)
        counts = bytes(min(count, 255) for count in self(_PROBE.split()))
        return f"{kind} {hashlib.sha256(counts).hexdigest()[:12]}"

    @property
    def identity(self) -> Any:
        """What decides its counts, so that a run is not resumed with another."""
        source = getattr(self._source, "backend_tokenizer", self._source)
        if self._count.func is _by_function:
            return source
        return source.to_str() if self._name is None and hasattr(source, "to_str") else self.name


def counter_for(tokenizer: Any) -> TokenCounter:
    if isinstance(tokenizer, TokenCounter):
        return tokenizer
    if not isinstance(tokenizer, str):
        return TokenCounter(tokenizer)
    try:
        path = Path(tokenizer).expanduser().absolute()
        path = path / "tokenizer.json" if path.is_dir() else path
        return _from_file(path, path.stat().st_mtime_ns)
    except InputError:
        raise
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(
            f"cannot read the tokenizer {excerpt(tokenizer, 200)}: {cause}; give a local "
            "tokenizer.json, as sentrank downloads nothing"
        ) from None


@lru_cache(4)
def _from_file(path: Path, modified: int) -> TokenCounter:
    library = import_extra("tokenizers", "tokens", "reading a tokenizer.json")
    content = path.read_bytes()
    try:
        tokenizer = library.Tokenizer.from_str(content.decode("utf-8-sig"))
    except Exception as error:  # The library raises nothing narrower.
        raise InputError(f"{path}: this is no tokenizer.json ({error})") from None
    return TokenCounter(tokenizer, f"{path.name} {hashlib.sha256(content).hexdigest()[:12]}")


def _counting(tokenizer: Any) -> partial[list[int]]:
    tokenizer = getattr(tokenizer, "backend_tokenizer", tokenizer)
    if hasattr(tokenizer, "encode_ordinary"):
        return partial(_by_tiktoken, tokenizer)
    if hasattr(tokenizer, "compile") and hasattr(tokenizer, "pre_tokenizer"):  # tokenizers 1.
        tokenizer = _compiled(tokenizer, tokenizer.to_str())
    if type(tokenizer).__name__ == "CompiledTokenizer":  # Either option would falsify the counts.
        return partial(_by_tokenizers, tokenizer, padding=None, truncation=None)
    if hasattr(tokenizer, "no_truncation"):
        if tokenizer.truncation or tokenizer.padding:
            tokenizer = type(tokenizer).from_str(tokenizer.to_str())
            tokenizer.no_truncation()
            tokenizer.no_padding()
        return partial(_by_tokenizers, tokenizer)
    if hasattr(tokenizer, "convert_tokens_to_ids"):
        return partial(_by_transformers, tokenizer)
    if callable(tokenizer):
        return partial(_by_function, tokenizer)
    raise InputError(f"tokenizer must be {_KINDS}, not {type(tokenizer).__name__}")


@lru_cache(4)
def _compiled(tokenizer: Any, state: str) -> Any:
    """A caller may edit it between calls. Spelling its `state` takes a tenth of compiling it."""
    return tokenizer.compile()


def _by_tiktoken(encoding: Any, texts: list[str]) -> list[int]:
    return [len(encoding.encode_ordinary(text)) for text in texts]


def _by_tokenizers(tokenizer: Any, texts: list[str], **options: None) -> list[int]:
    return list(map(len, tokenizer.encode_batch(texts, add_special_tokens=False, **options)))


def _by_transformers(tokenizer: Any, texts: list[str]) -> list[int]:
    return [len(tokenizer.tokenize(text)) for text in texts]


def _by_function(function: Callable[[list[str]], Any], texts: list[str]) -> list[int]:
    with _one_at_a_time.lock:
        result = function(texts)
        counts = list(result) if hasattr(result, "__iter__") else []
    if len(counts) != len(texts) or not all(
        isinstance(n, Integral) and int(n) >= 0 for n in counts
    ):
        raise InputError(
            f"the tokenizer {getattr(function, '__name__', 'function')} must take a list of texts "
            f"and give a count for each, but for {len(texts):,} it gave {excerpt(repr(result))}"
        )
    return counts
