"""How alike a chosen sentence is to the others of its document."""

from sentrank.jit.compiler import Floats, inline
from sentrank.kernels.scoring.postings import Postings, TermMatrix


@inline
def add_cosines(
    matrix: TermMatrix, postings: Postings, vectors: Floats, sentence: int, cosines: Floats
) -> None:
    for entry in range(matrix.rows[sentence], matrix.rows[sentence + 1]):
        column, own = matrix.columns[entry], vectors[postings.places[entry]]
        for posting in range(postings.lists[column], postings.lists[column + 1]):
            cosines[postings.sentences[posting]] += own * vectors[posting]
