import json
import os
import subprocess
import sys

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner

import sentrank
from sentrank.cli.commands.evaluate import evaluate as command
from sentrank.errors import InputWarning
from sentrank.evaluation.plan import MEASURES
from sentrank.evaluation.sweep import parse_sweeps


@pytest.fixture
def corpus(make_corpus):
    return [{**each, "genre": "news", "theirs": each["sentences"][3]} for each in make_corpus(20)]


@pytest.fixture
def run(corpus, tmp_path, monkeypatch):
    """What the command prints, in a folder of its own that has the corpus."""
    monkeypatch.chdir(tmp_path)

    def invoke(flags):
        (tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, corpus)))
        return (
            CliRunner().invoke(command, ["in.jsonl", *flags.split()], catch_exceptions=False).stdout
        )

    return invoke


def test_the_table_has_methods_and_measures_alone(corpus):
    table = sentrank.evaluate(corpus, ["paragraph", "luhn:gap=4"], match=0.5, seed=7)
    measures = [measure for measure in MEASURES if not measure.startswith(("answer", "keyphrase"))]
    assert table.column_names == ["method", "measure", "mean", "low", "high", "documents"]
    assert list(zip(*table.select([0, 1]).to_pydict().values(), strict=True)) == [
        *(("paragraph", measure) for measure in measures),
        *(("luhn:gap=4", measure) for measure in measures if measure != "point_biserial"),
    ]
    assert all(row["low"] <= row["mean"] <= row["high"] for row in table.to_pylist())
    record = json.loads(table.schema.metadata[b"sentrank"])
    wanted = {"seed": 7, "match": 0.5, "combine": "mean", "rouge_stem": False, "sentences": 3}
    assert record["settings"].items() >= wanted.items()
    assert record["documents"] == 20


def test_documents_values_carry_ids_and_kept_columns(corpus):
    table = sentrank.evaluate(
        corpus, summaries="theirs", per_document=True, keep="genre", batch_size=7
    )
    table.validate(full=True)
    assert table.column_names == ["id", "method", "measure", "value", "genre"]
    assert table["id"].to_pylist()[::18] == [each["id"] for each in corpus]


@pytest.mark.parametrize("per_document", [False, True])
def test_no_documents_give_no_rows(per_document):
    assert len(sentrank.evaluate([], "lead,luhn", per_document=per_document)) == 0


@pytest.mark.parametrize(
    ("typed", "values"),
    [
        ("pagerank:alpha=0.05..0.95+0.05", [f"{step / 20}" for step in range(1, 20)]),
        ("pagerank:alpha=0...2+.15/0.85", ["0", "0.15", "0.85"]),
        ("luhn:gap=9..11", ["9", "10", "11"]),
        ("marcu:reduce=min/max", ["min", "max"]),
    ],
)
def test_sweeps(typed, values):
    stem = typed.partition("=")[0]
    assert [call.label for call in parse_sweeps(typed)] == [f"{stem}={value}" for value in values]


def test_two_sweeps_give_every_combination():
    options = [dict(call.options) for call in parse_sweeps("luhn:gap=1/2:min_count=3..4")]
    assert [(each["gap"], each["min_count"]) for each in options] == [
        (1, 3),
        (1, 4),
        (2, 3),
        (2, 4),
    ]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"methods": None}, "no method was given"),
        ({"methods": 3}, "methods must be a string"),
        ({"methods": "pagerank:alpha=0.1..0.9"}, "is no range"),
        ({"methods": "luhn:gap=5..2"}, "is no range"),
        ({"methods": "luhn:gap=1..99999999999"}, "more than 200 values"),
        ({"methods": "pagerank:alpha=0..2"}, "alpha must be"),
        ({"measures": "rogue1"}, "did you mean 'rouge1'"),
        ({"match": 0}, "match must be a number above 0"),
        ({"combine": "max"}, "choose from best, mean"),
        ({"seed": -1}, "seed must be a whole number"),
        ({"per_document": "yes"}, "per_document must be true or false"),
        ({"sentences": 2, "words": 9}, "give one budget"),
        ({"ratings": [1, 2]}, "each item of ratings must be a string"),
        ({"references": ["A text."]}, "references must be a string"),
        ({"scores": "lead"}, "'lead' names two"),
        ({"scores": "absent"}, "no column 'absent'; the columns are"),
        ({"methods": None, "summaries": "absent"}, "no column 'absent'; the columns are"),
        ({"summaries": "ratings"}, "a summary is one string"),
        ({"ratings": "genre"}, "'d0': genre must be a list"),
        ({"references": "ratings"}, "'d0': each item of ratings must be a string"),
        ({"keep": "genre"}, "keep needs per_document"),
        ({"keep": "id", "per_document": True}, "cannot keep the column 'id'"),
        ({"measures": "point_biserial"}, "no document has what a measure needs"),
    ],
)
def test_a_wrong_call_says_why(corpus, options, cause):
    with pytest.raises(sentrank.InputError, match=cause):
        sentrank.evaluate(corpus, **{"methods": "lead", **options})


def test_what_cannot_be_measured_is_reported():
    with pytest.raises(
        sentrank.InputError, match=r"ratings in 'ratings'.*references in 'references'"
    ):
        sentrank.evaluate("Storms came. Ports shut.", "lead")
    document = {"text": "Go. Stay.", "ratings": [2, 1], "theirs": "Go."}
    with pytest.warns(InputWarning, match="nothing was measured for theirs, cosine"):
        sentrank.evaluate([document], "lead", summaries="theirs", measures="kendall,cosine")


@pytest.mark.parametrize(
    ("flags", "methods"),
    [
        ("-m luhn", ["luhn", "lead", "length"]),
        ("-m length,luhn", ["length", "luhn", "lead"]),
        ("-m luhn --no-baselines", ["luhn"]),
        ("--summaries theirs", ["lead", "length", "theirs"]),
    ],
)
def test_a_pipe_gets_json_lines_with_baselines(run, flags, methods):
    lines = run(f"{flags} --measures rouge1").splitlines()
    assert [json.loads(line)["method"] for line in lines] == methods


def test_files_hold_what_the_function_gives(run, corpus):
    flags = "-m luhn,lead --no-baselines --words 9 --rouge-stem --seed 3"
    assert run(f"{flags} -o out.parquet --statistics tests.csv") == ""
    wanted = sentrank.evaluate(corpus, "luhn,lead", words=9, rouge_stem=True, seed=3)
    assert pq.read_table("out.parquet").equals(wanted, check_metadata=True)
    recorded = json.loads(wanted.schema.metadata[b"sentrank"])["statistics"]
    written = pa.csv.read_csv("tests.csv")
    assert written["value"].to_pylist() == [row["value"] for row in recorded]
    run(f"{flags} -o each.parquet --per-document --statistics again.csv")
    assert pa.csv.read_csv("again.csv") == written
    assert pq.read_table("each.parquet").num_rows == 20 * len(wanted)


def test_a_terminal_gets_means_and_tests(run, corpus):
    corpus[0]["ratings"] = None
    lines = run("-m paragraph --pretty").splitlines()
    lead = sentrank.evaluate(corpus, "lead").to_pylist()[0]
    cell = f"{lead['mean']:.3f} ±{(lead['high'] - lead['low']) / 2:.3f} (19)"
    assert any(line.startswith("lead") and cell in line for line in lines)
    assert max(map(len, lines)) <= 80
    for phrase in ("raters' agreement", "spearman: F(2, 54)", "lead leads", "of 19 documents"):
        assert phrase in " ".join(" ".join(lines).split())


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_a_real_terminal_is_recognised(run):
    run("-m lead")
    reading, terminal = os.openpty()
    arguments = ["-m", "sentrank", "evaluate", "in.jsonl", "-m", "lead", "--measures", "kendall"]
    subprocess.run([sys.executable, *arguments, "-o", "out.csv"], stdout=terminal, check=True)
    assert b"Rankings against ratings" in os.read(reading, 1000)
    assert pa.csv.read_csv("out.csv")["method"].to_pylist() == ["lead", "length"]
    os.close(reading), os.close(terminal)


def test_the_chart_has_a_panel_for_each_measure(run, tmp_path):
    run("-m luhn:gap=4 --measures kendall,rouge2 --plot chart.svg")
    chart = (tmp_path / "chart.svg").read_text()
    assert all(f"<!-- {text} -->" in chart for text in ("kendall", "rouge2", "luhn:gap=4", "lead"))


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--plot chart.gif", "a chart's ending must be"),
        ("-o out.txt", "the ending picks the format"),
        ("--statistics no/tests.csv", "the folder no does not exist"),
        ("--statistics -", "need a place each"),
        ("--pretty -o -", "no table can go to standard output"),
    ],
)
def test_targets_are_checked_before_the_run(run, corpus, flags, cause):
    corpus[0]["ratings"] = [1]
    with pytest.raises(sentrank.InputError, match=cause):
        run(flags)


def test_pairs_without_text_need_no_baselines(run, corpus):
    corpus[:] = [{"theirs": "Rain fell.", "references": "Rain."}]
    with pytest.raises(sentrank.InputError, match="with --no-baselines, summaries need no text"):
        run("--summaries theirs")
    assert (
        json.loads(run("--summaries theirs --no-baselines --measures rouge1_recall"))["mean"] == 1
    )
