import sys
import unicodedata

import numpy as np
import pytest
import Stemmer
from hypothesis import given
from hypothesis import strategies as st

import sentrank
from sentrank.buffers import decoded, encode
from sentrank.engine.text import lexicon
from sentrank.engine.text.languages import NAMES, Languages, common_words, word_lists
from sentrank.engine.text.string_table import StringTable
from sentrank.engine.text.unicode import character_kinds
from sentrank.kernels.characters import SPACE
from sentrank.kernels.offsets import byte_positions
from tests.plain import words as plain

PIECES = [
    *"×÷ÿłѣҁaZ09 ,.'’-_éİß中文のカー\u0301\xadıДก\u0e34🦊\ufe0f²ﬁ\x00",
    "word",
    "x" * 31,
    "  ",
    "long " * 9,
]
texts = st.lists(st.lists(st.sampled_from(PIECES), max_size=40).map("".join), max_size=8)


def terms(texts, code="none", stopwords=None, stem=True):
    (data, offsets), vocabulary = encode(texts), StringTable()
    languages = Languages((code,), np.zeros(len(texts), np.int64))
    words = lexicon.Lexicon(stopwords, stem).words(
        data, offsets[:-1], offsets[1:], languages, vocabulary
    )
    names = np.array(decoded(vocabulary.strings), object)[words.terms]
    return [part.tolist() for part in np.split(names, words.offsets[1:])[:-1]]


@given(texts)
def test_words_equal_the_plain_version(texts):
    assert terms(texts) == [plain.words(text) for text in texts]


@pytest.mark.parametrize("middle", ["é", "Д", "×", "'", "’", "''", "'é", "e\u0301", " ", "中", "-"])
def test_words_are_the_same_wherever_a_block_ends(middle):
    openings = [*("a" * size for size in range(135)), *("a " * size for size in range(70))]
    texts = [opening + middle + end for opening in openings for end in ("", "b", "b c", " b")]
    assert terms(texts) == [plain.words(text) for text in texts]


def test_a_word_broken_at_a_line_end_is_whole_wherever_a_block_ends():
    texts = [" " * size + "har-\nbour" for size in range(135)]
    assert terms(texts) == [["harbour"]] * len(texts)


def test_short_words_that_were_met_often_keep_their_language_and_their_last_letter():
    text = "Die hat die rates abcdefg abcdefgh abcdefgi abcdefghi. " * 300
    rows = [{"text": text, "language": code} for code in ("en", "de", "en", "none")]
    for _ in range(3):
        found = sentrank.matrices(rows, graph=None)
        firsts = found.terms[found.offsets[:-1]].toarray()
        for row, counts in zip(rows, firsts, strict=True):
            spelt = np.repeat(found.vocabulary, counts.astype(int)).tolist()
            assert sorted(spelt) == sorted(filter(None, terms([text[:54]], row["language"])[0]))


@given(st.lists(st.lists(st.text("ab\0", max_size=3) | st.text("ab", min_size=14, max_size=18))))
def test_a_string_table_numbers_like_a_dict(groups):
    table, expected = StringTable(1), {"": 0}
    for group in groups:
        assert table.find(encode(group)).tolist() == [expected.get(text, 0) for text in group]
        numbers = [expected.setdefault(text, len(expected)) for text in group]
        assert table.add(encode(group)).tolist() == numbers
    assert decoded(table.strings) == list(expected)


@given(st.text("aé中🦊", max_size=150), st.lists(st.integers(-1, 151)))
def test_code_points_become_byte_positions(text, points):
    found = byte_positions(
        encode(["é", text]), np.array([0, 0, len(points)]), np.array(points, int)
    )
    assert found.tolist() == [
        2 + len(text[:p].encode()) if 0 <= p <= len(text) else -1 for p in points
    ]


def test_white_space_is_pythons():
    expected = [code for code in range(sys.maxunicode + 1) if chr(code).isspace()]
    assert np.flatnonzero(character_kinds() >= SPACE).tolist() == expected


@pytest.mark.parametrize(
    ("code", "text", "expected"),
    [
        (
            "en",
            "The Ferries weren’t RUNNING; research's world",
            ["", "ferri", "", "run", "research", "world"],
        ),
        ("de", "Die Häuser, daß STRASSE Straße", ["", "haus", "", "strass", "strass"]),
        ("fr", unicodedata.normalize("NFD", "Été à l’école"), ["", "", "écol"]),
        ("tr", "ISPARTA ısparta İzmir izmir", ["ıspar", "ıspar", "izmir", "izmir"]),
        ("zh", "图书馆，书", ["图书", "书馆", "书"]),
        ("ja", "図書館のコーヒー", ["図書", "書館", "", "コーヒー"]),
    ],
)
def test_terms(code, text, expected):
    assert terms([text], code) == [expected]


def test_a_word_too_long_to_normalise_is_only_case_folded():
    long = "É" + "\u0301\u0316" * 300 + "ing"
    assert terms([f"Running {long} THE"], "en") == [["run", long.casefold(), ""]]


def test_every_snowball_language_is_known():
    assert set(Stemmer.algorithms()) - set(NAMES.values()) <= {"porter", "dutch_porter"}


@pytest.mark.parametrize("code", NAMES)
def test_every_language_runs_by_code_and_by_name(code):
    text = "Kalamos kalamos dorat. Dorat minun."
    by_name = sentrank.rank(text, "luhn", language=NAMES[code].title())
    assert by_name["luhn"].to_pylist() == [3, 1]
    assert by_name == sentrank.rank(text, "luhn", language=code)


def test_languages_mix_in_one_batch():
    text = "Die Häuser die. Haus running runs."
    codes = ["de", None, "English", "de-AT", "none", ""]
    rows = [{"text": text, "language": code} for code in codes]
    mixed = sentrank.rank(rows, "wordfreq", language="en")
    german, english, none = [2, 4 / 3], [5 / 3, 5 / 3], [5 / 3, 1]
    assert mixed["wordfreq"].to_pylist() == german + english * 2 + german + none + english


def test_an_unknown_language_lists_the_known_ones():
    with pytest.raises(
        sentrank.InputError, match=r"did you mean 'german'.*--language none.*fr \(French\)"
    ):
        sentrank.rank("Text.", language="germen")
    with pytest.raises(sentrank.InputError, match=r"document 1.*unknown language 'xx'"):
        sentrank.rank([{"text": "A."}, {"text": "B.", "language": "xx"}], "luhn")


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("zh", "今天天气不错。图书馆的新书很多，图书馆也很安静。学生喜欢图书馆。"),
        ("ja", "今日は晴れです。図書館の新刊は多く、図書館は静かです。学生は図書館が好きです。"),
    ],
)
def test_unspaced_text_ranks_its_topic_first(code, text):
    assert sentrank.rank(text, "luhn", language=code)["luhn_rank"].to_pylist() == [3, 1, 2]


@pytest.mark.parametrize("glossary_size", [4, 1000])
def test_a_full_memo_or_glossary_starts_afresh_with_no_change(monkeypatch, glossary_size):
    documents = [f"Ships {n} sailed. The ship{n % 3} sails {n}." for n in range(20)]
    expected = sentrank.rank(documents, "luhn,tfidf")
    monkeypatch.setattr(lexicon, "MOST_SPELLINGS", 12)
    monkeypatch.setattr(lexicon, "MOST_WORDS", glossary_size)
    assert sentrank.rank(documents, "luhn,tfidf", batch_size=2) == expected


def test_a_pair_of_han_characters_may_be_a_stop_word():
    def vocabulary(**options):
        return set(map(str, sentrank.matrices("港口关闭。", language="zh", **options).vocabulary))

    assert vocabulary(stopwords=[]) == {"港口", "口关", "关闭"}
    assert vocabulary(stopwords=["口关"]) == {"港口", "关闭"}


@pytest.mark.parametrize("spellings", [26, 30_000])
def test_a_long_text_may_have_far_more_words_than_prose(spellings):
    words = [chr(97 + n % 26) if n % 4 else f"w{n % spellings}" for n in range(160_000)]
    sentences = [words[at : at + 40] for at in range(0, len(words), 40)]
    assert terms([" ".join(each) for each in sentences], stem=False) == sentences


@pytest.mark.parametrize(
    ("text", "code", "expected"),
    [
        ("Who leads the WHO?", "en", "lead who"),
        ("WHO", "en", "who"),
        ("Call IT if it fails in the US or for us.", "en", "call it fail us"),
        ("The US GDP rose, as did US, EU and UK rents.", "en", "us gdp rose eu uk rent"),
        ("Take vitamin D or vitamin A.", "en", "take vitamin d a"),
        ("T cells grow.", "en", "t cell grow"),
        ("A man and I met John D. Alder in the U.S. today.", "en", "man met john alder u today"),
        ('He read "A Man For A Season".', "en", "read man season"),
        ("WHO IS IT THAT CALLS US?", "en", "call"),
        ("NO!", "en", ""),
        ("Sign: DO NOT GO IN, it said.", "en", "sign go said"),
        ("Die USA und der ES-Zug", "de", "usa es zug"),
        ("Y la vitamina E", "es", "vitamin e"),
        ("В ООН и ОН", "ru", "оон он"),
    ],
)
def test_acronyms_and_letters_are_terms_unless_all_is_in_capitals(text, code, expected):
    for _ in range(2):  # The second time, the tables know the spellings.
        assert sentrank.matrices(text, language=code).vocabulary == expected.split()


def test_a_callers_list_applies_as_given():
    assert sentrank.matrices("Who leads the WHO?", stopwords=["who"]).vocabulary == ["lead", "the"]


@pytest.mark.parametrize(
    ("code", "function_words", "content"),
    [
        ("ms", "yang dan", "harga saham bank"),
        ("id", "yang dan", "jawab waktu masalah"),
        ("no", "og ikke", "arbeid makt verdi"),
        ("bg", "и на", "живот екип новина"),
        ("lt", "iš už tačiau", "kaina"),
        ("fi", "ja että", "vuosi hyvä aika"),
        ("vi", "và của", "giá nhà nước"),
    ],
)
def test_built_in_lists_hold_function_words_only(code, function_words, content):
    found = sentrank.matrices(f"{function_words} {content}", language=code, stem=False)
    assert found.vocabulary == content.split()


def test_each_word_of_content_is_in_the_list_that_it_is_taken_from():
    for code, words in word_lists("stop_words")["content"].items():
        assert set(words.split()) <= set(common_words(code))
