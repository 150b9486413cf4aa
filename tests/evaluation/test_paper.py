import re

import pytest
from markdown_it import MarkdownIt

import sentrank
from sentrank import InputError
from tests.support import command, save

ROWS = [
    {
        "text": f"Storms shut port {n} today. Bread rose. Gulls flew over the wide grey sea.",
        "references": f"Storms shut port {n}.",
    }
    for n in range(20)
]


def evaluated(tmp_path, ending, *flags, rows=ROWS):
    source, target = save(tmp_path / "in.jsonl", rows), tmp_path / f"table.{ending}"
    command("evaluate", source, "--sentences", 1, "-o", target, *flags)
    return target.read_text()


def test_markdown_has_a_row_for_each_method_and_oracle_is_no_rival(tmp_path):
    lines = evaluated(tmp_path, "md", "-m", "oracle", "--measures", "rouge1,words").splitlines()
    assert lines[:5] == [
        "| Method | ROUGE-1 | Words |",
        "| :-- | --: | --: |",
        "| oracle | 0.889 | 5.0 |",
        "| lead | **0.889** | 5.0 |",
        "| length | 0.000† | 7.0 |",
    ]
    assert "20 documents" in lines[-1] and "† Significantly below the best" in lines[-1]


def test_latex_shows_the_main_measures(tmp_path):
    table = evaluated(tmp_path, "tex", "-m", "lead")
    assert r"Method & ROUGE-1 & ROUGE-2 & ROUGE-L & ROUGE-Lsum & Cosine & Words \\" in table
    assert r"lead & \textbf{0.889} & " in table and r"length & 0.000\rlap{$^\dagger$} & " in table
    assert re.findall(r"\\begin\{(\w+)", table) == re.findall(r"\\end\{(\w+)", table)[::-1]


def test_a_columns_name_stays_text(tmp_path):
    name = r"[a](b) | <i>*c*</i> _d_ & \input{e} 5% $f$ #^~"
    flags, rows = ("--summaries", name), [row | {name: "Storms."} for row in ROWS]
    tokens = MarkdownIt().enable("table").parse(evaluated(tmp_path, "md", *flags, rows=rows))
    cells = [[(part.type, part.content) for part in each.children or ()] for each in tokens]
    assert [("text", name)] in cells
    assert (
        r"{[}a{]}(b) \textbar{} \textless{}i\textgreater{}{*}c{*}\textless{}/i\textgreater{} \_d\_ "
        r"\& \textbackslash{}input\{e\} 5\% \$f\$ \#\textasciicircum{}\textasciitilde{} & "
    ) in evaluated(tmp_path, "tex", *flags, rows=rows)


def test_values_of_documents_make_no_such_table(tmp_path):
    with pytest.raises(InputError, match="leave out --per-document"):
        evaluated(tmp_path, "md", "--per-document")


def test_the_verdict_leaves_out_oracle_and_length(tmp_path, capsys):
    rows = [row | {"references": "Bread rose."} for row in ROWS[:2]] + ROWS[2:]
    source = save(tmp_path / "in.jsonl", rows)
    flags = "-m", "oracle", "--sentences", 1, "--measures", "rouge1,words", "--pretty"
    command("evaluate", source, *flags)
    shown = " ".join(capsys.readouterr().out.split())
    assert re.findall(r"\w+ leads[^.]*", shown) == ["lead leads, significantly in 1 paired test"]


@pytest.mark.parametrize("batch_size", [1, 9])
def test_words_are_the_length_of_each_measured_summary(means, batch_size):
    rows = [ROWS[0] | {"theirs": "Go on."}, ROWS[1] | {"theirs": None}, {"text": "Unjudged."}]
    found = means(rows, "lead", summaries="theirs", sentences=2, batch_size=batch_size)
    assert (found["lead", "words"], found["theirs", "words"]) == (7, 2)
    assert means(["One two three."], "lead", measures="words") == {("lead", "words"): 3}


def test_a_method_scores_as_its_own_output_does(make_corpus, means):
    rows = make_corpus(20)
    summaries = sentrank.summarize(rows, "lead")["summary"].to_pylist()
    rows = [row | {"own": summary} for row, summary in zip(rows, summaries, strict=True)]
    ours, alone = means(rows, "lead", summaries="own"), means(rows, summaries="own")
    assert len(alone) == 18 and ours["lead", "rougeLsum"] > ours["lead", "rougeL"]
    for (_, measure), value in alone.items():
        assert ours["lead", measure] == ours["own", measure] == value


@pytest.mark.parametrize(
    "text",
    [
        "Gulls flew off. The port shut.",
        "gulls flew off\nthe port shut",
        "Gulls\nflew off.\nThe port shut.",
    ],
)
def test_sentences_are_found_on_both_sides_however_they_are_laid_out(means, text):
    for pair in (
        (text, "The port shut. Gulls flew off."),
        ("The port shut. Gulls flew off.", text),
    ):
        rows = [dict(zip(("own", "references"), pair, strict=True))]
        found = means(rows, summaries="own", measures="rougeL,rougeLsum")
        assert found == {("own", "rougeL"): 0.5, ("own", "rougeLsum"): 1}


@pytest.mark.parametrize("stop", ".!?:;")
def test_a_line_with_a_stop_is_a_sentence_whatever_follows(means, stop):
    rows = [
        {
            "own": f"Ships left the U.S{stop}\nrain fell",
            "references": "Rain fell ships left the U.S",
        }
    ]
    assert means(rows, summaries="own", measures="rougeLsum") == {("own", "rougeLsum"): 1}
