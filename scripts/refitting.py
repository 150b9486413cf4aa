"""The command line of the scripts that fit a built-in model."""

import argparse
import json
import warnings
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa

import sentrank
from sentrank.engine.models.envelope import Content, ModelKind
from sentrank.fitting.corpora import Corpus, fitted_file

# How to fit without a fold, and the corpora to measure on.
Task = tuple[Callable[[int], Content], Mapping[str, Corpus]]


def documents(folder: Path, name: str, **options: Any) -> pa.Table:
    return sentrank.read(folder / name / "documents.jsonl", **options)


def refit(kind: ModelKind, task: Callable[[Path], Task]) -> None:
    parser = argparse.ArgumentParser(description=f"Fit the built-in {kind.name} model.")
    parser.add_argument("corpora", type=Path, help="the folder with a folder for each corpus")
    parser.add_argument("-o", "--output", type=Path, default=kind.path)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    text = fitted_file(kind, *task(arguments.corpora))
    arguments.output.write_text(text, encoding="utf-8")
    print(json.dumps(json.loads(text)["fit"]["cross_validation"], indent=2))
