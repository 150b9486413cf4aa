"""The default method (ours), with a model each for a document, for a group and for a query."""

from typing import Annotated, Any

import numpy as np

from sentrank.engine.batch import Batch
from sentrank.engine.interests.keywords import SETTINGS
from sentrank.engine.method import method, ranking
from sentrank.engine.models.document import TOLERANCE, Weights, built_in_weights
from sentrank.engine.models.document_features import COLUMNS, interest_sums, weighted_sums
from sentrank.engine.select.admission import readable_choice
from sentrank.engine.select.budgets import Choice
from sentrank.jit.compiler import Floats
from sentrank.kernels.scoring.selection import Candidates
from sentrank.options import About

Model = Annotated[int, About("1 is the model of version 0.1, also for groups and queries.", 1, 2)]


def _mixture(batch: Batch, model: int) -> Any:
    """The module that mixes in the other models, or None if the weighted sum does it all."""
    if batch.members is batch and not (batch.settings.query or batch.has("query", "title")):
        return None
    if _is_fitted(batch) and (batch.members is not batch or batch.has("title")):
        message = "got the fitted weights, which take no notice of groups or titles"
        batch.note(message, np.arange(batch.size))
    if model == 1 or _is_fitted(batch):
        return None
    from sentrank.engine.models import mixture as blend_mixture

    return blend_mixture


def _is_fitted(batch: Batch) -> bool:
    return "blend" in batch.context.models or batch.settings.weights is not None


def _weights(batch: Batch, model: int) -> Weights:
    fitted = batch.context.models.get("blend")
    return built_in_weights(model) if fitted is None else fitted


def _select(batch: Batch, candidates: Candidates, model: int) -> Choice | None:
    if mixture := _mixture(batch, model):
        choice: Choice = mixture.choice(batch, candidates)
        return choice
    if min(model, _weights(batch, model).version) == 1:
        return None
    scores, ranks = batch.shared(ranking, blend, (("model", model),))
    return Choice(readable_choice(batch, candidates, ranks), ranks, scores)


def _barred(batch: Batch, model: int) -> Any:
    return (mixture := _mixture(batch, model)) and batch.shared(mixture.barred)


@method(
    reads=COLUMNS,
    uses=[*SETTINGS, "structures", "weights", "title_column"],
    tolerance=TOLERANCE,
    select=_select,
    barred=_barred,
)
def blend(batch: Batch, *, model: Model = 2) -> Floats:
    """A learned mix of position, length, frequency, centrality and cue words. In a group it covers
    what the documents share, and with a query it looks for the answer. Trees, titles and
    highlights count.
    """
    if mixture := _mixture(batch, model):
        scores: Floats = mixture.scores(batch)
        return scores
    return weighted_sums(batch, _weights(batch, model), interest_sums(batch))
