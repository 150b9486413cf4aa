"""The one cross-validation, for the built-in models and for a user's own."""

from collections.abc import Callable, Mapping
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from sentrank.jit.compiler import Floats

FOLDS = 5
NO_FOLD = FOLDS  # What is held out of the final fit.

Model = TypeVar("Model")


class Validated(NamedTuple, Generic[Model]):
    model: Model  # Fitted to all documents.
    values: dict[str, Floats]  # Of each measure, for the documents of one fold after another.


def cross_validate(
    fit: Callable[[int], Model], measure: Callable[[Model, int], Mapping[str, Floats]]
) -> Validated[Model]:
    """`fit` leaves out the documents of a fold, and `measure` takes only those."""
    folds = [measure(fit(fold), fold) for fold in range(FOLDS)]
    values = {name: np.concatenate([fold[name] for fold in folds]) for name in folds[0]}
    return Validated(fit(NO_FOLD), values)
