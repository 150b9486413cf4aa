"""What the batches of one run have in common."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from sentrank.engine.text.frequencies import Frequencies
from sentrank.engine.text.languages import default_code, language_code
from sentrank.engine.text.lexicon import Lexicon, shared_lexicon
from sentrank.engine.text.unicode import fold
from sentrank.settings import AUTO, Settings


@dataclass
class Context:
    settings: Settings
    lexicon: Lexicon
    frequencies: Frequencies | None = None
    models: Mapping[str, Any] = field(default_factory=dict)  # Those that replace built-in ones.
    reranker: Callable[[list[tuple[str, str]]], Any] | None = None
    recurring: Any = None  # The counts of sentences, by which boilerplate is known.
    lists_terms: bool = True  # Whether a batch's vocabulary must be its own terms only, in order.

    @classmethod
    def of(cls, settings: Settings) -> "Context":
        default_code(settings.language)  # Refuses an unknown one before any work.
        return cls(settings, shared_lexicon(settings.stopwords, settings.stem))

    @property
    def term_settings(self) -> dict[str, Any]:
        """The settings that decide what a term is. Frequencies fit only runs that share them."""
        name, words = self.settings.language, self.settings.stopwords
        language = AUTO if name == AUTO else language_code(name)
        stopwords = None if words is None else sorted({fold(word.strip()) for word in words})
        return {"language": language, "stem": self.settings.stem, "stopwords": stopwords}
