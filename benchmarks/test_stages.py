"""Where the time goes, on one thread, beside the least that moving the same bytes costs."""

import statistics
import time
from collections import Counter
from contextlib import contextmanager

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from sentrank.buffers import strings_of
from sentrank.engine.batch import Batch
from sentrank.engine.method import parse_calls
from sentrank.engine.outputs.sentences import SentenceTable
from sentrank.io.validation.from_arrow import load
from sentrank.io.writers.batches import write_batches
from sentrank.kernels.scoring.ranking import rank_scores
from sentrank.run.job import open_run, schema_of
from sentrank.settings import Settings


class Stopwatch(Counter):
    """Seconds by stage. A stage that runs inside another is not counted twice."""

    @contextmanager
    def stage(self, name):
        start, inner = time.perf_counter(), self.total()
        yield
        self[name] += time.perf_counter() - start - (self.total() - inner)


def staged_run(source, target, monkeypatch):
    watch, table = Stopwatch(), SentenceTable(parse_calls("luhn"))
    (call,) = table.calls
    with monkeypatch.context() as patch, open_run(source, Settings(), table.calls) as run:
        patch.setattr("sentrank.engine.method.rank_scores", watch.stage("rank")(rank_scores))
        schema, rows = schema_of(run, table), []
        with watch.stage("read"):
            for chunk in run.corpus.chunks():
                batch = Batch(load(chunk, run.corpus.request).table, run.context)
                with watch.stage("scan for sentences"):
                    assert batch.sentences
                with watch.stage("scan for words"):
                    assert batch.words
                with watch.stage("score"):
                    call.scores(batch)
                with watch.stage("build output"):
                    rows.append(pa.record_batch(table.columns(batch), schema=schema))
        with watch.stage("write"):
            write_batches(schema, rows, str(target))
    return watch, pa.Table.from_batches(rows)


def test_stages(corpus, tmp_path, monkeypatch, seconds_of, report):
    source, target = tmp_path / "in.parquet", tmp_path / "out.parquet"
    pq.write_table(corpus, source, row_group_size=len(corpus) // 10 + 1)
    runs = [staged_run(source, target, monkeypatch) for _ in range(6)]
    data = strings_of(corpus["text"].chunk(0)).data
    spare = np.empty_like(data)
    copy = seconds_of(lambda: np.copyto(spare, data))
    floors = {
        "read": seconds_of(lambda: pq.read_table(source, use_threads=False)),
        "write": seconds_of(lambda: pq.write_table(runs[0][1], target)),
    }
    report(f"a plain copy of {len(data) / 1e6:.0f} MB takes {copy * 1e3:.0f} ms")
    for stage in runs[0][0]:
        seconds = statistics.median(watch[stage] for watch, _ in runs[1:])
        floor = "pyarrow's" if stage in floors else "a copy"
        report(f"{stage}: {seconds * 1e3:.0f} ms, {seconds / floors.get(stage, copy):.1f}x {floor}")
    assert pq.read_table(target).num_rows == runs[0][1].num_rows > 0
