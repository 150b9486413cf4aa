"""Making the files that `idf=` and `weights=` take."""

import os
from typing import TYPE_CHECKING, Any, Unpack

from sentrank.api.signatures import takes_options
from sentrank.errors import InputError
from sentrank.fitting.examples import read_examples
from sentrank.fitting.outcome import fit_weights
from sentrank.io.corpus import Locations, locations_of
from sentrank.io.files.atomic import output_file
from sentrank.run.counting import save_frequencies
from sentrank.run.options import CountOptions
from sentrank.settings import AnyPath, Budget, FitOptions, Settings, value_of

if TYPE_CHECKING:
    from distributed import Client


@takes_options
def idf(
    documents: Any,
    path: AnyPath,
    *,
    client: "Client | None" = None,
    **options: Unpack[CountOptions],
) -> None:
    """Count the documents that hold each term, and save that as a Parquet file for `idf=`.

    Among `documents`, the paths of files that this wrote are merged with the rest.
    """
    save_frequencies(documents, _target(path), Settings.of(options), options, client=client)


@takes_options
def fit(documents: Any, path: AnyPath, **options: Unpack[FitOptions]) -> dict[str, Any]:
    """Fit "blend" to the documents' `ratings` or `references`, and save a JSON file for `weights=`.

    It returns what the file says of the fit: whether it `improved` on the built-in weights, and
    the figures of its `cross_validation`.
    """
    target, labels = _target(path), value_of(FitOptions, "target", options)
    if (locations := locations_of(documents)) is not None:
        documents = Locations(locations)
        documents.outputs = [target]
    with output_file(target, "JSON") as file:
        examples = read_examples(documents, Settings.of(options), Budget.of(options), labels)
        outcome = fit_weights(examples)
        file.write(outcome.file)
    return outcome.record


def _target(path: Any) -> str:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"path must be a file or its URL, not {type(path).__name__}")
    return "./-" if (name := os.fsdecode(path)) == "-" else name
