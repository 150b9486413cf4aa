"""A linear model over the signals of the other methods (ours)."""

from sentrank.engine.batch import Batch
from sentrank.engine.method import method
from sentrank.engine.signals.blend_features import COLUMNS, weighted_sums
from sentrank.engine.signals.blend_weights import built_in_weights, parse_weights
from sentrank.engine.signals.interests import SETTINGS
from sentrank.kernels.compiler import Floats


@method(reads=COLUMNS, uses=[*SETTINGS, "structures", "weights"], tolerance=1e-12)
def blend(batch: Batch) -> Floats:
    """A learned mix of position, length, frequency and centrality, from the document alone.
    A given tree, highlights and a query count too.
    """
    is_fitted = batch.context.weights is not None or batch.settings.weights is not None
    weights = parse_weights(batch.context.weights) if is_fitted else built_in_weights()
    return weighted_sums(batch, weights)
