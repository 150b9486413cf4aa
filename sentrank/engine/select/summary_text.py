"""The text of summaries: their sentences as they stand, or as one would show them."""

from sentrank.buffers import gather, list_array, string_array, strings_of
from sentrank.engine.batch import Batch
from sentrank.jit.compiler import Ints
from sentrank.kernels.arrays import Sentences, Strings
from sentrank.kernels.scoring.selection import join_chosen

_SPACE = r"[\s\p{Z}\x0b\x85]"
_CLOSERS = r"[\p{Pe}\p{Pf}\"']*"
_STOPS = r".!?…。！？।؟։"
_NOTE = r"\[ ?(?:\d{1,3}(?: ?[,–-] ?\d{1,3})*|(?:note|nb) \d+|[a-z]+ needed|edit) ?\]"
_CHANGES = {
    r"(\p{Ll})[-\xad]\r?\n[ \t\f]*(\p{Ll})": r"\1\2",
    rf"{_SPACE}+": " ",
    rf"([\p{{P}}])(?: ?{_NOTE})+": r"\1",
    rf"(?: {_NOTE})+([.,;:]|$)|(\p{{L}}{{4}})(?:{_NOTE})+([.,;:]|$)": r"\1\2\3",
    rf"(\p{{Ll}}{{4}}[.!?]{_CLOSERS})[\d⁰¹²³⁴-⁹,–]+$": r"\1",
}


def summary_texts(
    batch: Batch, spans: Sentences, offsets: Ints, chosen: Ints, tidy: bool
) -> tuple[Strings, Ints]:
    """Each row's summary, and the index of each chosen sentence in its row."""
    text, bounds, indices = join_chosen(batch.text.data, spans, offsets, chosen)
    return _tidied(batch, spans, offsets, chosen) if tidy else Strings(text, bounds), indices


def _tidied(batch: Batch, spans: Sentences, offsets: Ints, chosen: Ints) -> Strings:
    """Wraps are undone and note marks dropped. A line with no stop, such as a heading, ends one."""
    import pyarrow.compute as pc

    texts = string_array(gather(batch.text.data, spans.starts[chosen], spans.ends[chosen]))
    for pattern, replacement in _CHANGES.items():
        texts = pc.replace_substring_regex(texts, pattern, replacement)
    texts = pc.replace_substring_regex(
        texts, rf"([^{_STOPS}\p{{Pe}}\p{{Pf}}\"',;]{_CLOSERS})$", "\\1\n"
    )
    joined = pc.replace_substring(pc.binary_join(list_array(offsets, texts), " "), "\n ", "\n")
    return strings_of(pc.utf8_rtrim(joined, "\n"))
