"""A run's context, with the files that its settings name."""

from typing import Any

from sentrank.engine.context import Context
from sentrank.engine.models.document import DOCUMENT
from sentrank.engine.text.frequencies import Frequencies
from sentrank.io.files.sources import Source
from sentrank.io.reference_files import (
    read_frequencies,
    read_sentence_counts,
    read_weights,
    source_at,
    write_frequencies,
)
from sentrank.run.counts import Census
from sentrank.settings import Settings


def census_in(source: Source, context: Context) -> Census:
    """What a frequency file holds for a context, which it must suit."""
    census = Census(frequencies=Frequencies(read_frequencies(source, context.term_settings)))
    if context.settings.boilerplate:
        census.add({"recurring": part} for part in read_sentence_counts(source))
    return census


def write_census(census: Census, context: Context, file: Any) -> None:
    terms = census.get("frequencies") or Frequencies()
    sentences = [*census["recurring"].parts()] if "recurring" in census else []
    write_frequencies(terms.documents, terms.parts(), sentences, context.term_settings, file)


def context_for(settings: Settings) -> Context:
    context = Context.of(settings)
    if settings.idf is not None:
        vars(context).update(census_in(source_at(settings.idf), context))
    if settings.weights is not None:
        context.models = {DOCUMENT.name: DOCUMENT.load(read_weights(settings.weights))}
    if settings.reranker is not None:
        from sentrank.rerankers import Reranker

        context.reranker = Reranker(settings.reranker)
    return context
