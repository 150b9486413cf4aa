"""The weights of `blend`, and the JSON that holds them."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np

from sentrank import __version__
from sentrank.buffers import encode
from sentrank.engine.text.languages import NAMES, NO_LANGUAGE
from sentrank.engine.text.string_table import StringTable
from sentrank.engine.text.unicode import DATA
from sentrank.errors import InputError, excerpt, unknown
from sentrank.jit.compiler import Floats
from sentrank.kernels.arrays import Strings
from sentrank.kernels.scoring.features import FEATURES

MODEL, VERSION = "blend", 2  # A change in what a feature means needs a new version.
BUILT_IN = {1: DATA / "blend-1.json", 2: DATA / "blend-2.json"}
DECIMALS, WORD_DECIMALS = 4, 3
TOLERANCE = 1e-12  # Closer scores tie.
_LARGEST = 1e6
_RANGE = f"from {-_LARGEST:g} to {_LARGEST:g}"


@dataclass(frozen=True, eq=False)
class Weights:
    """Those of version 1 have no words, and their summaries take sentences by score alone."""

    features: Floats  # A row a feature, with its weight in a short and in a long document.
    words: Mapping[str, Mapping[str, float]] = field(default_factory=dict)  # By language and term.
    version: int = VERSION
    key: object = field(default_factory=object, repr=False)  # For caches that outlive them.
    _tables: dict[str, tuple[StringTable, Floats]] = field(default_factory=dict, repr=False)

    def of_terms(self, language: str, terms: Strings) -> Floats:
        """The weight of each term, which is 0 for most."""
        if language not in self._tables:
            words = self.words.get(language, {})
            table, values = StringTable(len(words)), np.zeros(len(words) + 1)
            values[table.add(encode(words))] = list(words.values())
            self._tables[language] = table, values
        table, values = self._tables[language]
        return values[table.find(terms)]


@cache
def built_in_weights(version: int = VERSION) -> Weights:
    return parse_weights(json.loads(BUILT_IN[version].read_bytes()))


def parse_weights(content: Any) -> Weights:
    if not isinstance(content, Mapping) or content.get("model") != MODEL:
        raise InputError("the weights file holds no model of blend; `sentrank fit` makes one")
    version = content.get("version")
    if type(version) is int and version > VERSION:
        raise InputError(
            f"the weights file is of version {version}, from a newer sentrank; "
            "upgrade, or fit them again"
        )
    if type(version) is not int or version not in BUILT_IN:
        raise InputError(f"the version of the weights file must be 1 or {VERSION}")
    features = _features(content.get("weights"))
    return Weights(features, _words(content.get("words", {})) if version > 1 else {}, version)


def weights_json(weights: Weights, record: Mapping[str, Any]) -> str:
    """A weights file, with a line a feature and a word. `record` says how they were fitted."""
    head = {"model": MODEL, "version": VERSION, "package_version": __version__, "fit": record}
    rows = zip(FEATURES, (weights.features.round(DECIMALS) + 0.0).tolist(), strict=True)
    lines = ",\n".join(f'    "{feature}": {pair}' for feature, pair in rows)
    words = {
        language: {term: round(own[term], WORD_DECIMALS) for term in sorted(own)}
        for language, own in sorted(weights.words.items())
    }
    opening = json.dumps(head, indent=2).removesuffix("\n}")
    ending = json.dumps({"words": words}, indent=2, ensure_ascii=False).removeprefix("{")
    return f'{opening},\n  "weights": {{\n{lines}\n  }},{ending}\n'


def _features(weights: Any) -> Floats:
    if not isinstance(weights, Mapping):
        raise InputError("the weights file needs `weights`, an object with an entry a feature")
    for feature in sorted(weights.keys() - set(FEATURES)):
        raise InputError(f"the weights file has an {unknown('feature', feature, FEATURES)}")
    for feature in FEATURES:
        pair = weights.get(feature)
        if not (isinstance(pair, list) and len(pair) == 2 and all(map(_is_weight, pair))):
            raise InputError(
                f"in the weights file, {feature} needs two numbers {_RANGE}, "
                "for short and for long documents"
            )
    return np.array([weights[feature] for feature in FEATURES], np.float64)


def _words(words: Any) -> Mapping[str, Mapping[str, float]]:
    if not (isinstance(words, Mapping) and all(isinstance(own, Mapping) for own in words.values())):
        raise InputError("in the weights file, `words` needs an object of terms for each language")
    for language, own in words.items():
        if language not in NAMES and language != NO_LANGUAGE:
            raise InputError(
                f"in the weights file, `words` has {excerpt(language)}, which is not the "
                "two-letter code of a listed language, nor 'none'"
            )
        for term, weight in own.items():
            if not (term and term.isprintable() and _is_weight(weight)):
                raise InputError(
                    f"in the weights file, the word {excerpt(term)} of {language} must be a term "
                    f"with a number {_RANGE}"
                )
    return words


def _is_weight(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) <= _LARGEST
