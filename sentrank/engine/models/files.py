"""The file that holds a model."""

from typing import Any

from sentrank.engine.models.document import parse_weights


def fitted_models(content: Any) -> dict[str, Any]:
    """The models in the JSON of a weights file, by name."""
    return {"blend": parse_weights(content)}
