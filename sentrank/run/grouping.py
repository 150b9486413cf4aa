"""What a run does differently when its rows are groups."""

from collections.abc import Iterable
from contextlib import ExitStack

import numpy as np

from sentrank.engine.batch import Batch
from sentrank.engine.context import Context
from sentrank.engine.groups import BadMembersError, GroupBatch
from sentrank.engine.text.string_table import StringTable
from sentrank.errors import BadDocumentsError
from sentrank.io.corpus import Corpus
from sentrank.io.groups.gathering import Gathering, Groups
from sentrank.io.validation.documents import Documents
from sentrank.jit.compiler import Ints
from sentrank.kernels.arrays import Strings


def gathering_of(corpus: Corpus, documents: Iterable[Documents], resources: ExitStack) -> Gathering:
    """Take all documents of a corpus. `resources` will remove what is kept on disk."""
    reading = corpus.request, corpus.group_type, corpus.kept_schema, corpus.is_in_memory
    gathering = resources.enter_context(Gathering(*reading, _Numbering()))
    for each in documents:
        gathering.add(each)
    return gathering


def batch_of(groups: Groups, context: Context) -> Batch:
    return GroupBatch(groups.table, context, groups.kept, groups.offsets)


def without_bad(groups: Groups, error: BadDocumentsError) -> Groups:
    if isinstance(error, BadMembersError):
        return groups.reject(error.reasons)
    return groups.reject_groups(error.reasons)


class _Numbering:
    """Numbers strings from 0, in order of first appearance."""

    def __init__(self) -> None:
        self._table = StringTable()

    def __call__(self, values: Strings) -> Ints:
        return self._table.add(values).astype(np.int64) - 1  # 0 is the empty string.
