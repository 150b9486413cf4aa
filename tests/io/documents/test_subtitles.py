import pytest

from sentrank import InputError
from tests.io.documents.reading import blocks_of, read_one


def subtitles(ending, cues):
    start, comma = ("WEBVTT\n\nNOTE by us\n\n", ".") if ending == "vtt" else ("", ",")
    times = f"00:00:01{comma}000 --> 00:00:02{comma}000"
    return start + "\n".join(f"{n}\n{times}\n{cue}\n" for n, cue in enumerate(cues, 1))


CASES = {
    ("The <i>ferry</i>\nleaves", "leaves\nat 9 &amp; ten."): ["The ferry leaves at 9 & ten."],
    ("Call\n112", "or\n911"): ["Call 112 or 911"],
    (r"{\an8}Open C:\new\home {a} if a<b or c>d",): [r"Open C:\new\home {a} if a<b or c>d"],
    ("[Music]", "♪ We [Applause] dig a[i]", "(door slams)", "(or not) (laughs)"): [
        "We dig a[i] (or not)"
    ],
    ("<v Ann>We dig", "<v Ann>today.</v><v.loud Bo B>Why?"): [
        "[turn Ann] We dig today.",
        "[turn Bo B] Why?",
    ],
    ("ANN: We dig", "today.", ">> Bo: Why?"): ["[turn ANN] We dig today.", "[turn Bo] Why?"],
    ("Ann Lee: We dig.", "Bo: Why?"): ["[turn Ann Lee] We dig.", "[turn Bo] Why?"],
    ("Li, Ann: We dig.", "Bo (he/him): Why?"): ["[turn Li, Ann] We dig.", "[turn Bo] Why?"],
    ("- We dig.\n- Why?", "Note: it is\n-5 here."): ["We dig.", "Why? Note: it is -5 here."],
}


@pytest.mark.parametrize("ending", ["srt", "vtt"])
@pytest.mark.parametrize("cues", CASES)
def test_words_and_speakers(tmp_path, ending, cues):
    assert blocks_of(read_one(tmp_path / f"a.{ending}", subtitles(ending, cues))) == CASES[cues]


@pytest.mark.parametrize("ending", ["srt", "vtt"])
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_other_line_ends_and_other_files(tmp_path, ending, newline):
    content = subtitles(ending, ["We dig", "today."]).replace("\n", newline).encode("utf-16")
    path = tmp_path / f"a.{ending}"
    assert read_one(path, content)["text"] == "We dig today."
    with pytest.raises(InputError, match=path.name):
        read_one(path, "Not subtitles.")


@pytest.mark.parametrize("times", ["00:00:01,000 --> 00:00:02,000", "0:1 --> 0:2 align:start"])
def test_no_cue_is_lost_for_the_spelling_of_its_times(tmp_path, times):
    content = f"{subtitles('vtt', ['We dig'])}\n{times}\ntoday.\n"
    assert read_one(tmp_path / "a.vtt", content)["text"] == "We dig today."
