"""A run's context, with the files that its settings name."""

from sentrank.engine.context import Context
from sentrank.engine.models.files import fitted_models
from sentrank.engine.text.frequencies import Frequencies
from sentrank.io.reference_files import read_frequencies, read_weights, source_at
from sentrank.settings import Settings


def frequencies_in(location: str, context: Context) -> Frequencies:
    """The content of a frequency file, which must suit the context."""
    return Frequencies(read_frequencies(source_at(location), context.term_settings))


def context_for(settings: Settings) -> Context:
    context = Context.of(settings)
    if settings.idf is not None:
        context.frequencies = frequencies_in(settings.idf, context)
    if settings.weights is not None:
        context.models = fitted_models(read_weights(settings.weights))
    return context
