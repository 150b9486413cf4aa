"""The cases here and in sentences.jsonl are model-written and model-labelled."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import sentrank
from benchmarks.boundaries import boundary_f1, sentrank_ends, written_gum
from tests.corpus import quietly, split

CASES = [
    json.loads(line)
    for line in Path(__file__).with_name("sentences.jsonl").read_text("utf-8").splitlines()
]

# "|" marks the end of each sentence but the last.
MARKED = {
    "en": [
        "We met Mr. and Mrs. Alder on St. Mary's Road.| They were late.",
        "She works for Acme Inc.| The firm makes rope.",
        "Acme Corp. Chairman Alder resigned on Jan. 5, 2020.| Shares fell.",
        "The parts came from Alder & Co.| Delivery was late.",
        "Acme Inc. (NYSE: ACM) rose.| ACME CORP. BUYS BIRCH",
        "The tide turned.|The boats left.| Call os.path.Join or System.Out here.",
        "**The tide turned.**| _It was late._| We left.\u200b| \u200eSo did they.",
        "Steps: 1. Rinse the rice.| 2. Boil the water.",
        "He said no.| No one came.| I like modern art.| Dr. Alder does not.",
        "He is in the U.S.| No one knows.| See Fig. S1 for the U.S. No. 1 seed.",
        "It was shown.²| It was repeated.",
        "The letter was signed by Dr.\nAlder and sent on Friday.",
        "It was drawn by T. R.\nWillow in one winter.",
        "The ship came from the U.S.\nand docked on Friday.",
        "The soup was...\nunusual.",
        "We chose plan B.|\nRowan did not.",
        "Harbour repairs in spring|\n=========================|\nText starts here and\ngoes on.",
        "It was drawn by E\u0301. Aulne.| It sold.",
        "He moved to the U.S.| His sister stayed.",
        "The U.S. Senate voted at 6 p.m. Friday.| It ended at 9 p.m.| Counting took hours.",
        "Bring nails, glue, etc.| Tools are provided.",
        "Bring nails, glue, etc. to the shed.| Wear gloves.",
        "See Fig. 3 and Eq. (2) on pp. 4-7 of vol. II.| Both agree.",
        "He said no.| She lives at No. 10 now.",
        "It was Alder vs. Birch again.| Birch won.",
        "She has a Ph.D. in botany.| He has an M.A.| They teach.",
        "Take vitamin C.| Doctors agree.",
        "So am I.| Rowan is not.",
        "J.R. Alder and J. A. Birch wrote it.| A. Cedar did not.",
        "Version 2.0.1 is out.| It fixes 3.5 bugs in 1999.| 20 remain.",
        "Write to ada@example.org.| Or see www.example.org/a.b?c=1.| Replies are slow.",
        "Open notes.txt and use .NET today.| Done?| Yes!",
        "I waited...| Nobody came.",
        "Well… I suppose so.| It was . . . odd.",
        "Really?!| No way!!!| Fine.",
        '"Is it open?" she asked.| "Yes!" Tom said.| "Go."| He went.',
        "“It is late.”| ‘Very.’| (They left.)| [So did we.]| Night fell.",
        "He said, “She told me ‘go home.’”| Nobody moved.",
        "We reached (at last!) Lisbon.| It rained (a lot).| We left.",
        "The mill burned.[12]| It was rebuilt. [13] [14]| It stands.",
        "We won! 🎉| Next year too.",
        "Sales rose.| iPhones led them.",
        "the tide turned. |the boats left.| did they return?| they did.",
        'He said , " it is over . "| Alder et al . ( 2016 ) agree .| We do not .',
        "Shopping:|\n* milk|\n* eggs|\n* bread",
        "Steps:|\n1) Rinse the rice|\n2) Boil it|\n\na. Serve.|\nb. Eat.",
        "Do these:| \n• wash the\n  rice|\n• boil the\n  water",
        "1. Rinse the rice.| 2. Boil the water.",
        "2.1. Methods|\n\nWe counted birds.",
        "Harbour repairs|\nWork starts soon.| It will last a month.",
        "Harbour repairs begin next week|\nWork on the north pier starts soon, and ends in May.",
        "# Harbour|\nWork on the north pier starts in\nthe spring.",
        "PORT REOPENS|\n  Ships returned to the harbour on\n  Monday after the storm.",
        "The harbour committee has met Senator\nAlder twice since the storm in late\nMarch.",
        "The letter was signed by Dr.\nAlder and sent to the\nharbour office.",
        "The total for the year came to\n12. That was less than we had\nhoped.".replace(
            ". T", ".| T"
        ),
        "One ends here|\u2029Two ends here.|\u2028Three",
    ],
    "de": [
        "Am 3. Oktober kam Dr. Erle.| Er blieb bis zum 5.| Dann ging er.",
        "„Es regnet.“| Sie blieb z.B. im Haus, d. h. in der Küche.| Es war 1999.| Kinder spielten.",
        "Er wohnt in der Bahnhofstr. 12 in Ulm.| Sie auch.",
        "Es kostet 3 Mio. Euro, vgl. Abb. 2 usw.| Niemand zahlt.",
    ],
    "fr": ["M. Aulne et Mme. Orme arrivent.| « Enfin ! » dit-il.| « Entrez. »| Ils entrent."],
    "es": ["¿Vienes hoy?| ¡Claro!| El Sr. Olmo vive en EE. UU. desde mayo.| Él espera."],
    "pt": ["O sr. Olmo e a dra. Faia saíram.| Voltam logo."],
    "it": [
        "Il sig. Olmo e l'avv. Riva escono.| Piove.",
        "Il dott. Olmo è qui.| La sig.ra Riva no.",
    ],
    "ru": ["В 1999 г. он жил в г. Твери.| А. С. Иванов — нет.| Купили хлеб и т.д.| Потом ушли."],
    "el": ["Πού είσαι;| Εδώ είμαι."],
    "hy": ["Նա եկավ։| Մենք գնացինք։"],
    "ur": ["وہ گھر گیا۔| کیا تم آؤ گے؟| ہاں۔"],
    "ar": ["وصل د. أحمد.| ثم غادر.", "هل وصلت؟| نعم وصلت.| شكرا."],
    "ko": ["비가 온다.| 우산을 가져가라."],
    "zh": ["真的吗？！|是的。|价格是3.5元。|好!|走吧。", "他说：“走。”|“好。”|我们走了。"],
    "ja": ["「休みです。明日来て。」と言った。|「はい。」|客は帰った。", "値は３．５です．|次へ．"],
    "none": ["ሰላም ነው።| እንዴት ነህ፧"],
}
ODD_PIECES = [
    *".!?…。\"'“”»(（)[]1aA iI-•#:;,\n\r\t\xa0\u2028\x85\x00é中と」🦊\u0301ς",
    "Dr",
    "The",
    "\n\n",
    ". ",
]
odd_texts = st.lists(st.sampled_from(ODD_PIECES), max_size=50).map("".join) | st.text(max_size=80)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_reported_faults(case):
    assert split(case["text"], language=case["language"]) == case["sentences"]


@pytest.mark.parametrize(
    ("language", "marked"), [(code, text) for code, texts in MARKED.items() for text in texts]
)
def test_more_of_each_kind(language, marked):
    expected = [part.strip() for part in marked.split("|")]
    assert split(marked.replace("|", ""), language=language) == expected


@given(st.lists(odd_texts, max_size=12), st.sampled_from(["auto", "line", "blank"]))
def test_every_character_lies_in_one_sentence(texts, paragraphs):
    rows = quietly(sentrank.rank, texts, "length", paragraphs=paragraphs).to_pylist()
    for number, text in enumerate(texts):
        own = [row for row in rows if row["id"] == number]
        assert all(text[r["start"] : r["end"]] == r["text"] == r["text"].strip() != "" for r in own)
        assert "".join("".join(row["text"] for row in own).split()) == "".join(text.split())
        assert [row["text"] for row in own] == split(text, paragraphs=paragraphs)


@given(st.sampled_from([t.replace("|", "") for t in MARKED["en"]]) | odd_texts)
def test_crlf_changes_nothing_but_offsets(text):
    text = text.replace("\r", "")
    texts = [text, text.replace("\n", "\r\n")]
    unix, windows = (quietly(sentrank.rank, text, "paragraph,luhn,blend") for text in texts)
    assert unix.drop(["start", "end", "text"]) == windows.drop(["start", "end", "text"])
    assert unix["text"].to_pylist() == [t.replace("\r", "") for t in windows["text"].to_pylist()]


@pytest.mark.parametrize(
    ("text", "paragraphs", "expected"),
    [
        ("It rained. We left.\nThe bus came. It was full.", "auto", [0, 0, 1, 1]),
        ("It rained. We left.\nThe bus came. It was full.", "blank", [0, 0, 0, 0]),
        ("It rained all\nday long.\nWe left.\n\nThe bus came.", "auto", [0, 0, 1]),
        ("It rained all\nday long.\nWe left.\n\nThe bus came.", "line", [0, 1, 2, 3]),
        ("It rained.\nWe left.\n \nThe bus came.\nIt was full.", "auto", [0, 0, 1, 1]),
        (f"Title\n\nIt rained {'on and ' * 30}on.\nWe left.", "auto", [0, 1, 2]),
        ("It rained all\nday long.\n    We left by\nbus.\nIt was full.", "auto", [0, 1, 1]),
    ],
)
def test_paragraphs(text, paragraphs, expected):
    found = sentrank.rank(text, "lead", paragraphs=paragraphs)
    assert found["paragraph_index"].to_pylist() == expected
    given = [{"text": text, "sentences": found["text"].to_pylist()}]
    assert sentrank.rank(given, "lead", paragraphs=paragraphs) == found


def test_given_sentences_are_found_in_order_and_never_split():
    rows = [
        {
            "text": "É. Go. Go.\n\nA  long\none. Go.",
            "sentences": ["Go.", " Go. ", "A long one. Go."],
        },
        {"text": "Split me. Please."},
        {"sentences": ["One. Two.", "", "Three"]},
    ]
    found = sentrank.rank(rows, "lead").select(["paragraph_index", "start", "end", "text"])
    assert [tuple(row.values()) for row in found.to_pylist()] == [
        (0, 3, 6, "Go."),
        (0, 7, 10, "Go."),
        (1, 12, 28, "A  long\none. Go."),
        (0, 0, 9, "Split me."),
        (0, 10, 17, "Please."),
        (0, 0, 9, "One. Two."),
        (0, 9, 9, ""),
        (0, 11, 16, "Three"),
    ]


@given(st.text("ab é\xa0", max_size=30), st.text("ab é", max_size=4).filter(str.strip))
def test_a_given_sentence_is_found_where_a_plain_search_finds_it(text, sentence):
    rows = [{"id": "d", "text": text + "!", "sentences": [sentence]}]
    places = [place for place, character in enumerate(text) if not character.isspace()]
    wanted = "".join(sentence.split())
    first = "".join(text.split()).find(wanted)
    if first < 0:
        with pytest.raises(sentrank.InputError, match=r"'d'.*sentence 0 is not in the text"):
            sentrank.rank(rows, "lead")
    else:
        (row,) = sentrank.rank(rows, "lead").to_pylist()
        assert (row["start"], row["end"]) == (places[first], places[first + len(wanted) - 1] + 1)


def test_boundary_f1_on_gum(corpora):
    assert boundary_f1(written_gum(corpora / "gum"), sentrank_ends) >= 0.98
