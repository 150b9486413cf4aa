"""Warning of settings that none of a run's methods uses."""

from collections.abc import Collection, Sequence

from sentrank.engine.method import Call, find_method, method_names
from sentrank.errors import warn
from sentrank.settings import Settings

# A run that reads one of these columns for itself, as the report does, uses these settings too.
_BY_COLUMN = {
    "query": ["query"],
    "highlights": ["highlights"],
    "units": ["structures"],
    "edges": ["induce"],
}
_FOR_SOME_METHODS = (
    "query",
    "highlights",
    "reader",
    "structures",
    "induce",
    "idf",
    "weights",
    "reranker",
    "shortlist",
    "title_column",
    "bonus_words",
    "stigma_words",
)


def unused_settings(
    settings: Settings, calls: Sequence[Call], columns: Collection[str]
) -> list[str]:
    """The names of those that are given in vain to a run that also reads `columns`."""
    given = [*filter(vars(settings).get, _FOR_SOME_METHODS)]
    if not (given and calls):
        return []
    used = {name for column in columns for name in _BY_COLUMN.get(column, ())}
    for call in calls:
        used.update(call.method.uses)
    used.update(["idf"] * settings.boilerplate)
    used.update(["structures"] * (settings.level == "unit"))
    return [name for name in given if name not in used]


def warn_of_unused(name: str, calls: Sequence[Call]) -> None:
    given = ", ".join(dict.fromkeys(call.method.name for call in calls))
    users = ", ".join(each for each in method_names() if name in find_method(each).uses)
    warn(f"{name} has no effect on {given}; it is used by {users}")
