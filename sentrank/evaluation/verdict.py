"""Which method is the best by a measure, and which others the tests tell from it."""

from collections.abc import Iterable, Mapping

from sentrank.evaluation.plan import WORDS
from sentrank.evaluation.results import Row


def is_oracle(method: str) -> bool:
    """It sees the references, so it is a ceiling and no rival."""
    return method.partition(":")[0].strip().lower() == "oracle"


def best_method(means: Mapping[str, Row]) -> str | None:
    """Of one measure's means, by method. None if there is no contest: a length is no merit."""
    rivals = {
        method: row["mean"]
        for method, row in means.items()
        if row["mean"] is not None and row["measure"] != WORDS and not is_oracle(method)
    }
    return max(rivals, key=rivals.__getitem__) if len(rivals) > 1 else None


def tests_against(best: str | None, statistics: Iterable[Row]) -> dict[str, float]:
    """The corrected p of each rival's difference from the best."""
    pairs = (row for row in statistics if row["other"] and best in (row["method"], row["other"]))
    found = {row["other" if row["method"] == best else "method"]: row for row in pairs}
    return {name: row["p_corrected"] for name, row in found.items() if not is_oracle(name)}
