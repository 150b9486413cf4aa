"""The strongest topics of short documents: eigenvectors of their sentences' dot products.

LAPACK would find every vector where a few are wanted, and its threads stall beside ours. So each
matrix is made tridiagonal by reflections and diagonal by rotations, which are kept, and only the
wanted vectors are taken back through them.
"""

from typing import NamedTuple

import numpy as np

from sentrank.jit.compiler import Floats, Ints, inline, kernel, step
from sentrank.kernels.scoring.postings import Postings, TermMatrix

EQUAL = 1e-9  # Relatively closer eigenvalues count as the same.
_NEGLIGIBLE = 1e-15
_MOST_TURNS = 16  # Rotations for each cell of a matrix. About one is usual.


class Room(NamedTuple):
    gram: Floats  # By rows. Afterwards, each row holds a reflection to the right of the diagonal.
    diagonal: Floats
    beside: Floats
    vector: Floats
    turns: Floats  # The place, cosine and sine of each rotation.


@kernel()
def topic_squares(
    offsets: Ints, matrix: TermMatrix, postings: Postings, counts: Floats, topics: int, most: int
) -> Floats:
    """Each sentence's squared length in the `topics`, in documents of at `most` so many."""
    squares, turns = np.zeros(offsets[-1]), np.empty(3 * _MOST_TURNS * most * most)
    room = Room(np.empty(most * most), np.empty(most), np.empty(most), np.empty(most), turns)
    for document in range(len(offsets) - 1):
        first, size = offsets[document], offsets[document + 1] - offsets[document]
        if 0 < size <= most:
            fill_gram(matrix, postings, counts, document, size, room.gram)
            reflect(room, size)
            add_topics(room, size, rotate(room, size), topics, squares[first : first + size])
    return squares


@step
def fill_gram(
    matrix: TermMatrix, postings: Postings, counts: Floats, document: int, size: int, gram: Floats
) -> None:
    for cell in range(size * size):
        gram[cell] = 0.0
    for column in range(matrix.blocks[document], matrix.blocks[document + 1]):
        for one in range(postings.lists[column], postings.lists[column + 1]):
            row = postings.sentences[one] * size
            for other in range(postings.lists[column], postings.lists[column + 1]):
                gram[row + postings.sentences[other]] += counts[one] * counts[other]


@step
def reflect(room: Room, size: int) -> None:
    """Householder's reduction. Each reflection is I - vvᵀ."""
    for place in range(size):
        rest, corner = size - place - 1, place * size + place
        mirror, image = room.gram[corner + 1 :][:rest], room.vector[:rest]
        room.diagonal[place], length = room.gram[corner], np.sqrt(dot(mirror, mirror))
        room.beside[place] = 0.0
        if length < _NEGLIGIBLE:
            continue
        room.beside[place] = -np.copysign(length, mirror[0])
        scale = 1 / np.sqrt(length * (length + abs(mirror[0])))
        mirror[0] -= room.beside[place]
        for index in range(rest):
            mirror[index], image[index] = mirror[index] * scale, 0.0
        for index in range(rest):
            add_scaled(image, mirror[index], room.gram[corner + (index + 1) * size + 1 :])
        add_scaled(image, -dot(image, mirror) / 2, mirror)
        for index in range(rest):
            row, one, other = (
                room.gram[corner + (index + 1) * size + 1 :],
                mirror[index],
                image[index],
            )
            for column in range(rest):
                row[column] -= one * image[column] + other * mirror[column]


@step
def rotate(room: Room, size: int) -> int:
    """QR steps with Wilkinson's shift, until `diagonal` has the eigenvalues. Counts the turns."""
    diagonal, beside, count, last, floor = room.diagonal, room.beside, 0, size - 1, 0.0
    for index in range(size):
        floor = max(floor, _NEGLIGIBLE * (abs(diagonal[index]) + abs(beside[index])))
    while last > 0 and 3 * (count + size) <= len(room.turns):
        first = last
        while first > 0 and abs(beside[first - 1]) > floor:
            first -= 1
        if first == last:
            last -= 1
            continue
        half, square = (diagonal[last - 1] - diagonal[last]) / 2, beside[last - 1] ** 2
        shift = diagonal[last] - square / (half + np.copysign(np.sqrt(half * half + square), half))
        kept, bulge = diagonal[first] - shift, beside[first]
        for at in range(first, last):
            length = np.sqrt(kept * kept + bulge * bulge)
            cosine, sine = (kept / length, bulge / length) if length > 0 else (1.0, 0.0)
            if at > first:
                beside[at - 1] = length
            gap, between = diagonal[at + 1] - diagonal[at], beside[at]
            moved = sine * (sine * gap + 2 * cosine * between)
            diagonal[at], diagonal[at + 1] = diagonal[at] + moved, diagonal[at + 1] - moved
            kept = beside[at] = cosine * sine * gap + (cosine * cosine - sine * sine) * between
            if at + 1 < last:
                bulge, beside[at + 1] = sine * beside[at + 1], cosine * beside[at + 1]
            room.turns[3 * count], room.turns[3 * count + 1] = at, cosine
            room.turns[3 * count + 2], count = sine, count + 1
    return count


@step
def add_topics(room: Room, size: int, turns: int, topics: int, squares: Floats) -> None:
    """Topics that tie for the last places share them, as no order among them is right."""
    values, vector, slack = room.diagonal[:size], room.vector[:size], 0.0
    for value in values:
        slack = max(slack, EQUAL * value)
    for topic in range(size):
        above = tied = 0
        for value in values:
            above += value > values[topic] + slack
            tied += abs(value - values[topic]) <= slack
        if above >= topics or values[topic] <= slack:
            continue
        for index in range(size):
            vector[index] = index == topic
        for turn in range(turns - 1, -1, -1):
            at, cosine, sine = (
                int(room.turns[3 * turn]),
                room.turns[3 * turn + 1],
                room.turns[3 * turn + 2],
            )
            one, other = vector[at], vector[at + 1]
            vector[at], vector[at + 1] = cosine * one - sine * other, sine * one + cosine * other
        for place in range(size - 2, -1, -1):
            mirror, rest = room.gram[place * size + place + 1 :], vector[place + 1 :]
            add_scaled(rest, -dot(rest, mirror), mirror)
        weight = values[topic] * min((topics - above) / tied, 1.0)
        for index in range(size):
            squares[index] += weight * vector[index] ** 2


@inline
def dot(one: Floats, other: Floats) -> float:
    total = 0.0
    for index in range(len(one)):
        total += one[index] * other[index]
    return total


@inline
def add_scaled(target: Floats, factor: float, source: Floats) -> None:
    for index in range(len(target)):
        target[index] += factor * source[index]
