"""The file that holds a model, and the one way in which a batch gets at one."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from sentrank import __version__
from sentrank.engine.batch import Batch
from sentrank.engine.text.unicode import DATA
from sentrank.errors import InputError
from sentrank.threads import lazy

Model = TypeVar("Model")
Content = Mapping[str, Any]

_NUMBER_LIST = re.compile(r"\[\n[-\d\s.,e]+\]")


@dataclass(frozen=True, eq=False)
class ModelKind(Generic[Model]):
    """A file is a JSON object with `model`, `version`, `package_version`, `fit` and the content."""

    name: str
    version: int  # It rises with any change in the content's shape, or in what a feature means.
    parse: Callable[[Content], Model]  # It migrates the content of an earlier version.

    @property
    def path(self) -> Path:
        return DATA / "models" / f"{self.name}.json"

    @lazy
    def built_in(self) -> Model:
        return self.load(json.loads(self.path.read_bytes()))

    def of(self, batch: Batch) -> Model:
        """The run's own model of this kind, or else the built-in one."""
        model: Model | None = batch.context.models.get(self.name)
        return self.built_in if model is None else model

    def load(self, file: Any) -> Model:
        if not isinstance(file, Mapping) or file.get("model") != self.name:
            raise InputError(
                f"the weights file holds no model of {self.name}; `sentrank fit` makes one"
            )
        if type(version := file.get("version")) is not int or version < 1:
            raise InputError(f"the version of the weights file must be from 1 to {self.version}")
        if version > self.version:
            raise InputError(
                f"the weights file is of version {version}, from a newer sentrank; "
                "upgrade, or fit them again"
            )
        return self.parse(file)

    def file(self, content: Content, record: Content) -> dict[str, Any]:
        """`record` says how the model was fitted, and is not read back."""
        head = {"model": self.name, "version": self.version, "package_version": __version__}
        return {**head, "fit": record, **content}

    def text(self, content: Content, record: Content) -> str:
        """The file, with each list of numbers on one line."""
        text = json.dumps(self.file(content, record), indent=2, ensure_ascii=False)
        return _NUMBER_LIST.sub(lambda found: json.dumps(json.loads(found[0])), text) + "\n"
