"""The texts here are model-written and model-labelled."""

import json
import textwrap
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sentrank
from sentrank import InputError
from sentrank.buffers import decoded
from sentrank.engine.annotate.blocks import KINDS
from sentrank.engine.batch import Batch
from sentrank.engine.context import Context
from sentrank.engine.groups import GroupBatch
from sentrank.kernels import arrays
from sentrank.schema import DOCUMENT_TYPES
from sentrank.settings import Settings
from tests.corpus import split

PLANS = """# Plans

We offer two. Both are cheap.

| Plan | Price |
|---|--:|
| Solo. Small | $9 |
| Team | $49 |

```sh
pip install acme. Then

# run it
```
Regions:
- Frankfurt is near. It is
  also fast
  1. Main
  2. Spare
- Oregon

Ask us."""
PROSE = [
    "The harbour committee met on Monday to talk about the north pier, which the storm had broken.",
    "Its members agreed that repairs should begin in spring, when the tides are lower and the "
    "fishing boats have left for the banks.",
    "Nobody could say who would pay for the work, although the treasurer promised to write to "
    "Senator Alder before the end of the month.",
]
RECORDS = [{"n": n, "title": "Crash. Again, [x]\\", "tags": [{"a": 1}, {"b": 2}]} for n in range(3)]
PIECES = [
    *("\n", "\n", "\n\n", "\r\n", " ", "  ", "```", "~~~", "| a | b |", "|-|-|", "# ", "- ", "1. "),
    *(
        "2. ",
        "Ann: ",
        "Bo: ",
        "李：",
        "Why? ",
        "It is. ",
        "é",
        "[",
        "]",
        "{",
        "}",
        '"k":',
        ",",
        '"',
    ),
    "a line that is long enough to have been wrapped",
]
odd_texts = st.lists(st.sampled_from(PIECES), max_size=40).map("".join)


def table_of(rows):
    names = dict.fromkeys(name for row in rows for name in row)
    columns = {n: pa.array([row.get(n) for row in rows], DOCUMENT_TYPES.get(n)) for n in names}
    return pa.record_batch({"id": range(len(rows)), **columns})


def batch_of(*rows):
    return Batch(table_of(rows), Context.of(Settings()))


def spans(batch, starts, ends):
    data = batch.text.data.tobytes()
    return [data[start:end].decode() for start, end in zip(starts, ends, strict=True)]


def blocks(text):
    batch = batch_of({"text": text})
    _, starts, ends, kinds, levels, _ = batch.blocks
    names = [KINDS[kind] for kind in kinds]
    return list(zip(names, levels.tolist(), spans(batch, starts, ends), strict=True))


def speakers(text):
    return decoded(batch_of({"text": text}).speakers)


def test_kernels_number_the_kinds_as_the_schema_lists_them():
    assert [getattr(arrays, kind.upper()) for kind in KINDS] == list(range(len(KINDS)))


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_markdown_in_a_plain_text(line_end):
    expected = [
        ("heading", 1, "# Plans"),
        ("row", 1, "| Plan | Price |\n|---|--:|"),
        ("row", 0, "| Solo. Small | $9 |"),
        ("row", 0, "| Team | $49 |"),
        ("code", 0, "```sh\npip install acme. Then\n\n# run it\n```"),
        ("item", 1, "- Frankfurt is near. It is\n  also fast"),
        ("item", 2, "1. Main"),
        ("item", 2, "2. Spare"),
        ("item", 1, "- Oregon"),
    ]
    found = blocks(PLANS.replace("\n", line_end))
    assert found == [(kind, level, text.replace("\n", line_end)) for kind, level, text in expected]


def test_rows_and_code_are_units_and_each_block_starts_a_paragraph():
    batch = batch_of({"text": PLANS})
    assert batch.sentence_blocks.tolist() == [0, -1, -1, 1, 2, 3, 4, -1, 5, 5, 6, 7, 8, -1]
    assert batch.sentences.paragraphs.tolist() == [0, 1, 1, 2, 3, 4, 5, 6, 7, 7, 8, 9, 10, 11]
    assert [KINDS[kind] for kind in batch.sentence_kinds[:4]] == [
        *("heading", "paragraph", "paragraph", "row")
    ]


def test_long_code_is_cut_between_lines_and_a_long_row_between_sentences():
    lines = [f"print({number}). Next line" for number in range(100)]
    units = split("\n".join(["```", *lines, "```"]))
    assert "\n".join(units).split("\n") == ["```", *lines, "```"]
    assert len(units) == 5
    assert len(split(f"a | b\n--|--\nc | {' '.join(PROSE * 2)}")) == 1 + 6


@pytest.mark.parametrize(
    "text",
    [
        "Note: It rains. Stay in.\n\nWarning: It is cold.\n\nNote: Is it late?\n\nWarning: It is.",
        "Colour: red\nSize: 3\n\nColour: blue\nSize: 4",
        "Keel: the spine of a boat.\nMast: what holds a sail.\nHull: the body of a boat.",
        "The total for the year, as the treasurer told us, came to\n12. That was little.",
        "It was a long and very cold winter for all of us, and so we left\n- as did they.",
        "# compute the sum\nx = 1\n# Print it\n# Twice\nprint(x)",
        "One.\n\n* * *\n\nTwo.\n\n* * *\n\n~~~\n\nThree.\n\n~~~\n\nFour | five.",
        "[1] Alder, 2020. [2] Birch, 2021.",
        '["Quoted," he said, "and no list."]',
        "[12]",
    ],
)
def test_what_only_resembles_a_block_is_prose(text):
    batch = batch_of({"text": text})
    assert (len(batch.blocks.starts), len(batch.sentence_kinds)) == (0, 0)


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("wrap", [lambda r: r, lambda r: {"data": {"total": 3, "items": r}}])
def test_each_record_of_json_is_a_row(wrap, indent):
    text = json.dumps(wrap(RECORDS), indent=indent)
    units = split(text)
    assert [("row", 0, unit) for unit in units] == blocks(text)
    decode = json.JSONDecoder().raw_decode
    assert [
        decode(unit[unit.rindex("{", 0, unit.index('"n"')) :])[0] for unit in units[-3:]
    ] == RECORDS


def test_json_may_be_cut_off_anywhere():
    whole = json.dumps({"items": RECORDS, "ids": [[1, 2], ["a"]]})
    texts = [whole[:end] for end in range(len(whole))]
    batch = batch_of(*({"text": text} for text in texts))
    found = "".join(spans(batch, *batch.sentences[1:3]))
    assert found.replace(" ", "") == "".join(texts).replace(" ", "")


def test_json_lines_and_json_that_is_cut_off():
    lines = list(map(json.dumps, RECORDS))
    assert split("\n".join(lines)) == lines
    assert split(json.dumps(RECORDS)[:-20]) == [f"[{lines[0]},", f"{lines[1]},", lines[2][:-19]]


@pytest.mark.parametrize(
    ("label", "first", "second"),
    [
        ("{}: ", "Project Manager", "Dr. de Vries"),
        ("{}: ", "#Person1#", "#Person2#"),
        ("{}: ", "user", "assistant"),
        ("**{}:** ", "Ann", "Bo"),
        ("[00:12:05] {}: ", "SPEAKER 1", "SPEAKER 2"),
        ("{} (01:15):\n", "Ann O'Neil", "Bo"),
        ("{} : ", "Élise", "Иван"),
        ("{}：", "主持人", "李明"),
    ],
)
def test_lines_that_open_with_a_name_are_turns(label, first, second):
    turns = [(first, "Is it open?"), (second, "Yes.\nNote: until five."), (first, "Good.")]
    texts = [label.format(name) + speech for name, speech in turns]
    text = "Minutes\n\n" + "\n".join(texts * 2)
    assert blocks(text) == [("turn", 0, each) for each in texts * 2]
    assert speakers(text) == [first, second, first] * 2
    batch = batch_of({"text": text})
    assert spans(batch, batch.layout.bodies, batch.blocks.ends)[0].strip() == "Is it open?"


def test_a_turn_goes_on_around_its_code():
    text = "User: How?\nBot: So.\n```\nAnn: 1\n```\nIt ends.\n\nBackground: none.\nUser: Thanks."
    assert [kind for kind, _, _ in blocks(text)] == ["turn", "turn", "code", "turn", "turn"]
    assert speakers(text) == ["User", "Bot", "Bot", "Bot", "User"]


def test_no_sentence_crosses_a_given_block():
    text = "Café plan It is late and we go. A. B. End"
    given = [
        {"start": 0, "end": 9, "kind": "title", "level": 1, "page": 2},
        {"start": 9, "end": 9, "kind": "note"},
        {"start": 21, "end": 31, "kind": "turn", "speaker": "Ann"},
    ]
    batch = batch_of({"text": "- a\n- b"}, {"text": text, "text_blocks": given}, {"text": ""})
    assert spans(batch, *batch.sentences[1:3])[2:] == [
        *("Café plan", "It is late", "and we go.", "A. B. End")
    ]
    assert batch.sentence_blocks.tolist() == [0, 1, 2, -1, 3, -1]
    assert batch.blocks.offsets.tolist() == [0, 2, 4, 4]
    assert batch.blocks.pages.tolist() == [0, 0, 2, 0]
    assert decoded(batch.speakers) == ["", "", "", "Ann"]


def test_given_sentences_stay_whole_and_go_with_the_block_they_start_in():
    given = [{"start": 0, "end": 4, "kind": "heading"}, {"start": 13, "end": 16, "kind": "row"}]
    row = {"text": "Plan It is. A bc", "sentences": ["Plan It", "is.", "A", "bc"]}
    batch = batch_of(row | {"text_blocks": given})
    assert batch.sentence_blocks.tolist() == [0, -1, -1, 1]
    assert batch.sentences.paragraphs.tolist() == [0, 1, 1, 2]


@pytest.mark.parametrize(
    ("block", "cause"),
    [
        ({"start": 2}, "starts at 2 and the one before it ends at 3"),
        ({"end": 9}, "runs from 4 to 9, which is outside the text"),
        ({"start": -1}, "runs from -1 to 8, which is outside the text"),
        ({"start": 6, "end": 5}, "runs from 6 to 5, so it ends before it starts"),
        ({"end": None}, "has no end"),
        ({"kind": "headng"}, r"has the unknown kind 'headng' \(did you mean 'heading'"),
        ({"kind": None}, "has no kind"),
        ({"level": 0}, "has the level 0"),
        ({"page": 0}, "has the page 0"),
    ],
)
def test_unsound_blocks_are_refused_by_row(block, cause):
    sound = [{"start": 0, "end": 3, "kind": "title"}, {"start": 4, "end": 8, "kind": "item"}]
    lists = [sound, [sound[0], sound[1] | block]]
    table = table_of([{"text": "One café", "text_blocks": each} for each in lists])
    with pytest.raises(InputError, match=f"1.*block 1 of its text_blocks {cause}"):
        sentrank.rank(pa.table(table), "lead")


def test_a_group_has_the_blocks_and_asides_of_its_members():
    rows = [{"text": text, "group": 0} for text in ("We left. Bye.", "# Storm\nIt came.")]
    batch = GroupBatch(table_of(rows), Context.of(Settings()), {}, np.array([0, 2]))
    batch.set_aside(lambda members: np.arange(len(members.sentences.starts)) == 3)
    assert batch.blocks.offsets.tolist() == [0, 1]
    assert batch.sentence_blocks.tolist() == [0, -1, -1, -1]
    kinds = ["heading", "paragraph", "paragraph", "aside"]
    assert [KINDS[kind] for kind in batch.sentence_kinds] == kinds
    assert [KINDS[kind] for kind in batch.members.sentence_kinds] == kinds


@given(st.lists(odd_texts, min_size=1, max_size=8))
def test_sentences_cover_any_text_within_its_blocks_whatever_the_batch(texts):
    batch = batch_of(*({"text": text} for text in texts))
    (offsets, starts, ends, paragraphs), own = batch.sentences, batch.sentence_blocks
    edges = np.column_stack(batch.blocks[1:3]).ravel()
    assert (np.diff(edges) >= 0).all()
    assert (edges.searchsorted(starts, "right") == edges.searchsorted(ends, "left")).all()
    for text, (first, end) in zip(texts, pairwise(offsets), strict=True):
        found, alone = spans(batch, starts[first:end], ends[first:end]), batch_of({"text": text})
        assert "".join("".join(found).split()) == "".join(text.split())
        assert found == spans(alone, *alone.sentences[1:3])
        assert paragraphs[first:end].tolist() == alone.sentences.paragraphs.tolist()
        assert (own[first:end] >= 0).tolist() == (alone.sentence_blocks >= 0).tolist()


def unwrapped(text):
    return [" ".join(sentence.split()) for sentence in split(text)]


@pytest.mark.parametrize("entries", [60, 400])
@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_a_text_is_unwrapped_where_it_wraps(entries, gap):
    contents = [f"The tale of voyage number {number}." for number in range(entries)]
    names = [f"Voyage {number} of the good ship Alder to the Far Isles" for number in range(60)]
    prose = textwrap.fill(" ".join(PROSE), 60)
    text = gap.join(["\n".join(contents), prose, prose, "\n".join(names), prose])
    assert unwrapped(text) == [*contents, *PROSE, *PROSE, *names, *PROSE]


@pytest.mark.parametrize("gap", ["\n\n", "\r\r\n", "\r\n\r\n"])
def test_wrapped_lines_with_a_blank_line_after_each(gap):
    lines = ["THE PIER", *textwrap.wrap(" ".join(PROSE), 60), '"Good," I said.']
    assert unwrapped(gap.join(lines * 2)) == ["THE PIER", *PROSE, '"Good," I said.'] * 2


def test_messages_in_small_letters_are_not_taken_for_wrapped_lines():
    lines = [f"we could meet at the harbour at {hour} if you like" for hour in range(9)]
    assert split("\n\n".join(lines)) == lines


@pytest.mark.parametrize(
    "text",
    [
        "Pass a `pathlib.Path` to the reader.",
        "Pass a pathlib.Path to the reader.",
        "Give a collections.Counter to it.",
        "Type `git add . The rest` and `x?.Y or z` there.",
    ],
)
def test_a_stop_in_code_ends_no_sentence(text):
    assert split(text) == [text]
