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
    summary = sentrank.summarize(path, query="rate limit of the Team plan", chars=120)["summary"][0]
    assert summary.as_py().endswith("\n| Plan | Rate limit |\n| Team | 600 |")
