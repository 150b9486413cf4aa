"""The weights of `blend`, and the JSON that holds them."""

import json
from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np

from sentrank import __version__
from sentrank.engine.text.unicode import DATA
from sentrank.errors import InputError, unknown
from sentrank.kernels.compiler import Floats
from sentrank.kernels.scoring.features import FEATURES

BUILT_IN = DATA / "blend.json"
MODEL, VERSION = "blend", 1  # A change in what a feature means needs a new version.
DECIMALS = 4
TOLERANCE = 1e-12  # Closer scores tie.
_LARGEST = 1e6


@cache
def built_in_weights() -> Floats:
    return parse_weights(json.loads(BUILT_IN.read_text()))


def parse_weights(content: Any) -> Floats:
    """A row for each of the `FEATURES`, with its weight in a short and in a long document."""
    if not isinstance(content, Mapping) or content.get("model") != MODEL:
        raise InputError("the weights file holds no model of blend; `sentrank fit` makes one")
    version, weights = content.get("version"), content.get("weights")
    if type(version) is int and version > VERSION:
        raise InputError(
            f"the weights file is of version {version}, from a newer sentrank; "
            "upgrade, or fit them again"
        )
    if type(version) is not int or version != VERSION:
        raise InputError(f"the version of the weights file must be {VERSION}")
    if not isinstance(weights, Mapping):
        raise InputError("the weights file needs `weights`, an object with an entry a feature")
    for feature in sorted(weights.keys() - set(FEATURES)):
        raise InputError(f"the weights file has an {unknown('feature', feature, FEATURES)}")
    for feature in FEATURES:
        if not _is_pair(weights.get(feature)):
            raise InputError(
                f"in the weights file, {feature} needs two numbers from {-_LARGEST:g} to "
                f"{_LARGEST:g}, for short and for long documents"
            )
    return np.array([weights[feature] for feature in FEATURES], np.float64)


def weights_json(weights: Floats, record: Mapping[str, Any]) -> str:
    """A weights file, with a line a feature. `record` says how they were fitted."""
    head = {"model": MODEL, "version": VERSION, "package_version": __version__, "fit": record}
    rows = zip(FEATURES, (weights.round(DECIMALS) + 0.0).tolist(), strict=True)
    lines = ",\n".join(f'    "{feature}": {pair}' for feature, pair in rows)
    opening = json.dumps(head, indent=2).removesuffix("\n}")
    return f'{opening},\n  "weights": {{\n{lines}\n  }}\n}}\n'


def _is_pair(value: Any) -> bool:
    return (
        isinstance(value, list)
        and len(value) == 2
        and all(type(weight) in (int, float) and abs(weight) <= _LARGEST for weight in value)
    )
