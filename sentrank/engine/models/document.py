"""The model by which `blend` scores a document, and how a weights file holds it."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from sentrank.engine.models.envelope import Content, ModelKind
from sentrank.engine.models.weights import GENRES, Genre, TermWeights, Weights
from sentrank.engine.text.languages import NAMES, NO_LANGUAGE
from sentrank.errors import InputError, excerpt, unknown
from sentrank.jit.compiler import Floats
from sentrank.kernels.scoring.features import FEATURES
from sentrank.kernels.scoring.genres import SHAPES

TOLERANCE = 1e-12  # Closer scores tie.
_DECIMALS, _WORD_DECIMALS = 4, 3
_LARGEST = 1e6
_RANGE = f"from {-_LARGEST:g} to {_LARGEST:g}"
_SINCE_VERSION_3 = ("data", "aside")


def content_of(weights: Weights) -> Content:
    return {
        "weights": dict(zip(FEATURES, _rounded(weights.features, _DECIMALS), strict=True)),
        "words": {code: _listed(own) for code, own in sorted(weights.words.items())},
        "buckets": {code: _rounded(own, _WORD_DECIMALS) for code, own in weights.buckets.items()},
        "genres": {
            name: {
                "weights": dict(
                    zip(FEATURES + SHAPES, _rounded(own.features, _DECIMALS), strict=True)
                ),
                "words": _listed(own.words),
                "headings": _listed(own.headings),
            }
            for name, own in weights.genres.items()
        },
    }


def _parsed(content: Content) -> Weights:
    content = _migrated(content)
    words, buckets = _by_language(content, "words"), _by_language(content, "buckets")
    return Weights(
        _features(content.get("weights"), FEATURES, are_pairs=True),
        {language: _terms(own, "words", language) for language, own in words.items()},
        {language: _buckets(own, language) for language, own in buckets.items()},
        {
            name: _genre(name, own)
            for name, own in _object(content.get("genres", {}), "genres").items()
        },
    )


DOCUMENT = ModelKind("blend", 3, _parsed)


def _migrated(content: Content) -> Content:
    """What an earlier version lacks weighs nothing, so its scores stay what they were."""
    if content["version"] >= 3:
        return content
    added = {feature: [0, 0] for feature in _SINCE_VERSION_3}
    return {
        "weights": added | dict(_object(content.get("weights"), "weights")),
        "words": content.get("words", {}) if content["version"] == 2 else {},
    }


def _refused(cause: str) -> InputError:
    return InputError(f"in the weights file, {cause}")


def _object(value: Any, name: str) -> Mapping[str, Any]:
    if not isinstance(value, Mapping):
        raise _refused(f"`{name}` must be an object")
    return value


def _features(value: Any, names: Sequence[str], are_pairs: bool) -> Floats:
    """Only some files of version 3 have `scope`. In the others it weighs nothing."""
    weights = {"scope": [0, 0] if are_pairs else 0, **_object(value, "weights")}
    for feature in sorted(weights.keys() - set(names)):
        raise InputError(f"the weights file has an {unknown('feature', feature, names)}")
    for feature in names:
        own = weights.get(feature)
        if not are_pairs and not _is_weight(own):
            raise _refused(f"a genre's {feature} needs a number {_RANGE}")
        if are_pairs and not (
            isinstance(own, list) and len(own) == 2 and all(map(_is_weight, own))
        ):
            raise _refused(
                f"{feature} needs two numbers {_RANGE}, for short and for long documents"
            )
    return np.array([weights[feature] for feature in names], np.float64)


def _by_language(content: Content, part: str) -> Mapping[str, Any]:
    found = _object(content.get(part, {}), part)
    for language in found.keys() - {*NAMES, NO_LANGUAGE}:
        raise _refused(
            f"`{part}` has {excerpt(language)}, which is not the two-letter code of a listed "
            "language, nor 'none'"
        )
    return found


def _terms(value: Any, part: str, owner: str) -> TermWeights:
    if not isinstance(value, Mapping):
        raise _refused(f"`{part}` needs an object of terms for each language and genre")
    for term, weight in value.items():
        if not (term and term.isprintable() and _is_weight(weight)):
            raise _refused(
                f"the word {excerpt(term)} of {owner} must be a term with a number {_RANGE}"
            )
    return TermWeights(value)


def _buckets(value: Any, language: str) -> Floats:
    if not (isinstance(value, list) and value and all(map(_is_weight, value))):
        raise _refused(f"the buckets of {language} must be a list of numbers {_RANGE}")
    return np.array(value, np.float64)


def _genre(name: str, value: Any) -> Genre:
    if name not in GENRES:
        raise InputError(f"the weights file has an {unknown('genre', name, GENRES)}")
    parts = _object(value, name)
    return Genre(
        _features(parts.get("weights"), FEATURES + SHAPES, are_pairs=False),
        *(_terms(parts.get(part, {}), part, name) for part in ("words", "headings")),
    )


def _is_weight(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) <= _LARGEST


def _rounded(values: Floats, decimals: int) -> list[Any]:
    return list((values.round(decimals) + 0.0).tolist())


def _listed(words: TermWeights) -> dict[str, float]:
    return {term: round(words[term], _WORD_DECIMALS) for term in sorted(words)}
