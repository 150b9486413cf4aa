"""Where a highlight is found, by trying every place."""

import re

MOST_ATTEMPTS = 32


def find(text, passage):
    """Its first occurrence as whole words, or else its first. Words are of ASCII letters or é."""
    letters = "".join(passage.split())
    if not letters:
        return 0, 0
    pattern = re.compile("(?=({}))".format(r"\s*".join(map(re.escape, letters))))
    spans = [match.span(1) for match in pattern.finditer(text)][:MOST_ATTEMPTS]

    def cuts(at):
        return 0 < at < len(text) and text[at - 1 : at + 1].isalpha()

    whole = [
        (start, end)
        for start, end in spans
        if not (cuts(start) or cuts(end)) and len(text[start:end].split()) == len(passage.split())
    ]
    return next(iter(whole + spans), None)
