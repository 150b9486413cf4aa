"""What the blocks of files do for their summaries."""

import pytest

import sentrank
from tests.io.loading import saved

MAIL = """Subject: Roof

The roof will be mended on Tuesday. Please move the cars by eight.

--
Site Office

This message is confidential. If you have received this message in error, delete the message.
"""
INTRODUCTION = "We offer three plans for teams of every size. Prices are reviewed every year."
PLANS = {
    "a.md": f"{INTRODUCTION}\n\n| Plan | Rate limit |\n|-|-|\n| Solo | 60 |\n| Team | 600 |",
    "a.html": f"<main><p>{INTRODUCTION}<table><tr><th>Plan<th>Rate limit<tr><td>Solo<td>60"
    "<tr><td>Team<td>600</table></main>",
}


def test_a_mail_is_summarised_without_its_subject_and_signature(tmp_path):
    summary = sentrank.summarize(saved(tmp_path / "a.eml", MAIL), sentences=2)["summary"][0]
    assert summary.as_py() == "The roof will be mended on Tuesday. Please move the cars by eight."


@pytest.mark.parametrize("name", PLANS)
def test_a_row_answers_a_question_under_its_header(tmp_path, name):
    path = saved(tmp_path / name, PLANS[name])
    summary = sentrank.summarize(path, query="rate limit of the Team plan", chars=40)["summary"][0]
    assert summary.as_py() == "| Plan | Rate limit |\n| Team | 600 |"


OPTIONS = f"""{INTRODUCTION}

| Option | Default | Meaning |
|-|-|-|
| timeout | 30 | {"It says how many seconds to wait for a reply. " * 5}|
| retries | 3 | How often a failed call is made again. |
| verbose | off | Logs more |
| proxy | | Calls go through this machine if it is named. |
"""
HEADER = "| Option | Default | Meaning |\n"


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("retries", f"{HEADER}| retries | 3 | How often a failed call is made again. |"),
        ("verbose", f"{HEADER}| verbose | off | Logs more |"),
        ("proxy", "Calls go through this machine if it is named."),
    ],
)
def test_a_table_with_cells_of_prose_answers_with_what_a_row_says(tmp_path, query, expected):
    table = sentrank.summarize(saved(tmp_path / "a.md", OPTIONS), query=query, sentences=1)
    assert table["summary"].to_pylist() == [expected]


def test_an_item_without_a_stop_ends_its_line(tmp_path):
    path = saved(tmp_path / "a.md", "- Sales grew in Europe\n- Asia was flat.\n- Costs rose")
    summary = sentrank.summarize(path, "lead")["summary"][0].as_py()
    assert summary == "Sales grew in Europe\nAsia was flat. Costs rose"
