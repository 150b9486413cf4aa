"""Files with one trap each, from the file to the sentences, the summary and the key phrases."""

from pathlib import Path

import pytest

import sentrank

CASES = Path(__file__).with_name("cases")
STORES = "Salt marshes store carbon in their soil for many centuries."


def sentences(name):
    return sentrank.rank(CASES / f"pdf_{name}.pdf", "lead")["text"].to_pylist()


def summary(name, count):
    return sentrank.summarize(CASES / f"pdf_{name}.pdf", sentences=count)["summary"][0].as_py()


@pytest.mark.parametrize(
    ("name", "sentence"),
    [
        ("title_block", STORES),
        ("line_numbers", STORES),
        ("loose_accents", "The café by the harbour sells a purée of peas."),
        ("arabic_lam_alef", "سلام"),
        ("compound_hyphen", "They dug a state-of-the-art drain."),
        (
            "symbol_bullets",
            "Keep to the wooden path between the car park and the hide by the creek",
        ),
    ],
)
def test_a_sentence_stands_alone(name, sentence):
    assert sentence in sentences(name)


@pytest.mark.parametrize(
    ("name", "opening", "within"),
    [
        ("heading_glued", "Each core was", "taken from the marsh."),
        ("long_contents_cut_sentences", "We measured", "windy coast."),
        ("line_numbers", "We measured", "gain soil carbon at twelve sites"),
        ("compound_hyphen", "A low-lying", "every low-lying field"),
        ("footnote_in_sentence", "", "open the old sea wall and let the tide back"),
        ("margin_stamp", "", "open the old sea wall"),
        ("columns_interleaved", "We measured", "windy coast."),
        ("columns_interleaved", "Dunes behave", "from one year to the next."),
        ("running_head", "", "so wet that nobody could reach the sites."),
    ],
)
def test_a_sentence_is_whole(name, opening, within):
    assert any(each.startswith(opening) and within in each for each in sentences(name))


def test_columns_drawn_row_by_row_are_read_in_turn():
    text = " ".join(sentences("columns_interleaved"))
    assert text.index("found in the cores.") < text.index("Dunes")


@pytest.mark.parametrize(
    ("name", "count", "unwanted"),
    [
        ("title_block", 3, ["Author", "Institute", "@"]),
        ("contents_in_summary", 3, [". . .", "Contents"]),
        ("references_in_summary", 5, ["Journal", "Alpha", "Gamma", "Delta", "Soil carbon gain"]),
    ],
)
def test_a_summary_is_made_of_the_prose(name, count, unwanted):
    found = summary(name, count)
    assert STORES in found
    assert not [each for each in unwanted if each in found]


def test_key_phrases_come_from_the_prose_and_hold_no_line_break():
    cited = sentrank.keyphrases(CASES / "pdf_references_in_summary.pdf")["phrase"].to_pylist()
    assert cited
    assert not any("Journal" in each for each in cited)
    wrapped = sentrank.keyphrases(CASES / "phrase_line_break.pdf")["phrase"].to_pylist()
    assert "sea wall" in wrapped
    assert not any("\n" in each for each in wrapped)
