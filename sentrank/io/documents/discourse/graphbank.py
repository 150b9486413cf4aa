"""The Discourse GraphBank: a file of segments, and one of relations between ranges of them."""

import re

from sentrank.errors import InputError, counted, excerpt
from sentrank.io.documents.discourse.analysis import PARAGRAPH_MARK, Analysis, Link

MAX_EDGES = 1_000_000  # Ranges multiply, so a short file could ask for any number.

_RELATION = re.compile(r"\s*" + r"(\d{1,9})\s+" * 4 + r"(\S.*)")
_UNDIRECTED = {"par", "parallel", "contr", "contrast", "same"}


def read_graphbank(annotation: str, segments: str) -> Analysis:
    """A relation between two ranges joins each unit of the first to each of the second."""
    analysis = Analysis([])
    for line in segments.split("\n"):
        if line.strip():
            analysis.units.append(line)
        elif analysis.units:
            analysis.units[-1] = analysis.units[-1].rstrip() + PARAGRAPH_MARK
    for number, line in enumerate(annotation.split("\n"), 1):
        if not line.strip():
            continue
        if not (fields := _RELATION.match(line)):
            raise InputError(
                f"line {number} should be 'start1 end1 start2 end2 relation', not {excerpt(line)}"
            )
        sources, targets = (range(int(fields[at]), int(fields[at + 1]) + 1) for at in (1, 3))
        for units in sources, targets:
            if not units or units.stop > len(analysis.units):
                raise InputError(
                    f"line {number} has the range {units.start} to {units.stop - 1}, but the "
                    f"text has {counted(len(analysis.units), 'segment')}, numbered from 0"
                )
        if len(analysis.links) + len(sources) * len(targets) > MAX_EDGES:
            raise InputError(f"by line {number} its ranges make over {MAX_EDGES:,} edges")
        relation = fields[5].strip()
        directed = relation.lower().split("-")[0] not in _UNDIRECTED
        analysis.links += [Link(s, t, relation, directed) for s in sources for t in targets]
    return analysis
