"""Score every sentence of a corpus for importance; make and evaluate extractive summaries."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.3.0"

# Each name is imported on first use, so that `sentrank --help` needs neither numba nor pyarrow.
_HOMES = {
    "InputError": "sentrank.errors",
    "enrich": "sentrank.api.ranking",
    "evaluate": "sentrank.api.evaluating",
    "fit": "sentrank.api.learning",
    "idf": "sentrank.api.learning",
    "keyphrases": "sentrank.api.ranking",
    "matrices": "sentrank.api.matrices",
    "pagerank": "sentrank.api.pagerank",
    "rank": "sentrank.api.ranking",
    "rank_batches": "sentrank.api.ranking",
    "read": "sentrank.api.files",
    "summarize": "sentrank.api.ranking",
    "write": "sentrank.api.files",
}

__all__ = list(_HOMES)

if TYPE_CHECKING:
    from sentrank.api.evaluating import evaluate as evaluate
    from sentrank.api.files import read as read
    from sentrank.api.files import write as write
    from sentrank.api.learning import fit as fit
    from sentrank.api.learning import idf as idf
    from sentrank.api.matrices import matrices as matrices
    from sentrank.api.pagerank import pagerank as pagerank
    from sentrank.api.ranking import enrich as enrich
    from sentrank.api.ranking import keyphrases as keyphrases
    from sentrank.api.ranking import rank as rank
    from sentrank.api.ranking import rank_batches as rank_batches
    from sentrank.api.ranking import summarize as summarize
    from sentrank.errors import InputError as InputError
else:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'sentrank' has no attribute {name!r}")
        found = globals()[name] = getattr(import_module(_HOMES[name]), name)
        return found


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
