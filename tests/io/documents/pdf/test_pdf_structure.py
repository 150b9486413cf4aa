"""The blocks that fonts and positions show."""

import pytest

from tests.io.documents.pdf.drawing import (
    LARGEST,
    MEASURED,
    PROSE,
    STORES,
    blocks,
    box,
    lines,
    prose,
    read,
    text,
)

ENDINGS = ["It rained.", "It snowed.", "The wind dropped.", "The sun came out.", "It froze."]


def cells(y, *rows):
    return "".join(
        text(72 + 110 * column, y - 16 * number, cell)
        for number, row in enumerate(rows)
        for column, cell in enumerate(row)
        if cell
    )


def test_a_paper_has_a_title_front_matter_headings_a_caption_and_references():
    page = (
        text(150, 730, "Carbon in Salt Marshes", 18, "B")
        + text(200, 705, "Ann Alder and Ben Birch", 12)
        + text(200, 680, "Institute of Coasts, ann@example.org", 9)
        + text(72, 640, "Abstract.", font="B")
        + text(116, 640, STORES)
        + text(72, 615, "Keywords: marshes, carbon, tides and the mud that they bring.")
        + text(72, 580, "1 Method", 13, "B")
        + text(72, 555, "1.1 Sites", 11, "B")
        + prose(72, 535)
        + text(200, 480, "depth", 7)
        + text(72, 450, "Figure 1: The gain falls with the depth of the core.", 9)
        + prose(72, 420)
        + text(72, 360, "References", 13, "B")
        + text(72, 340, "Alder, A. The mud that tides bring is rich in carbon. 2011.", 9)
        + text(72, 300, "Appendix", 13, "B")
        + prose(72, 280)
    )
    assert blocks(read(page), "level") == [
        ("title", "Carbon in Salt Marshes", 1),
        ("aside", "Ann Alder and Ben Birch", None),
        ("aside", "Institute of Coasts, ann@example.org", None),
        ("heading", "Abstract", 3),
        ("paragraph", STORES, None),
        ("aside", "Keywords: marshes, carbon, tides and the mud that they bring.", None),
        ("heading", "1 Method", 1),
        ("heading", "1.1 Sites", 2),
        ("paragraph", PROSE, None),
        ("aside", "depth", None),
        ("caption", "Figure 1: The gain falls with the depth of the core.", None),
        ("paragraph", PROSE, None),
        ("heading", "References", 1),
        ("aside", "Alder, A. The mud that tides bring is rich in carbon. 2011.", None),
        ("heading", "Appendix", 1),
        ("paragraph", PROSE, None),
    ]


def test_an_indent_opens_a_paragraph():
    page = lines(72, 700, [MEASURED, LARGEST]) + text(90, 676, LARGEST) + text(72, 664, STORES)
    assert read(page).text == f"{MEASURED} {LARGEST}\n\n{LARGEST} {STORES}"


def test_items_lose_their_marks_and_have_a_depth():
    page = prose(72, 700) + text(80, 650, "• Keep to the path") + text(100, 636, "– Also in May")
    page += box(80, 623, 4, 4) + text(92, 622, "Shut the gates")
    page += lines(80, 600, ["1. Dig a hole.", "2. Weigh the mud."])
    page += text(72, 550, "17. Mai ist der Tag, an dem wir den Deich öffnen.")
    assert blocks(read(page), "level")[1:] == [
        ("item", "Keep to the path", 1),
        ("item", "Also in May", 2),
        ("item", "Shut the gates", 1),
        ("item", "Dig a hole.", 1),
        ("item", "Weigh the mud.", 1),
        ("paragraph", "17. Mai ist der Tag, an dem wir den Deich öffnen.", None),
    ]


def test_a_table_has_rows_with_empty_and_wrapped_cells():
    page = prose(72, 700) + cells(640, ["Site", "Depth", "Remark"], ["North", "12", "Too soft to"])
    page += text(292, 612, "walk on") + cells(596, ["South", "", "Wet|dry"])
    assert blocks(read(page), "level")[1:] == [
        ("row", "| Site | Depth | Remark |", 1),
        ("row", "| North | 12 | Too soft to walk on |", None),
        ("row", r"| South |  | Wet\|dry |", None),
    ]


def test_code_keeps_its_lines_but_a_typewritten_page_is_prose():
    code = text(72, 640, "for core in cores:", font="C") + text(96, 628, "weigh(core)", font="C")
    assert blocks(read(prose(72, 700) + code))[1] == ("code", "for core in cores:\n    weigh(core)")
    assert blocks(read(prose(72, 700, font="C"))) == [("paragraph", PROSE)]


def test_a_formula_and_the_sentence_that_it_parts_are_no_prose():
    page = prose(72, 700, f"{PROSE} The gain of a site is") + text(200, 640, "g = c / t", font="M")
    page += text(72, 615, f"where t is its age. {STORES}")
    assert blocks(read(page)) == [
        ("paragraph", PROSE),
        ("aside", "The gain of a site is"),
        ("aside", "g = c / t"),
        ("aside", "where t is its age."),
        ("paragraph", STORES),
    ]


def test_a_sentence_goes_on_past_a_footnote_and_the_rest_has_the_new_page():
    first = prose(72, 200, f"{PROSE} Nobody had told the master of") + text(72, 90, "1 A note.", 7)
    second = prose(72, 700, f"Port Ellery about it. {MEASURED}")
    assert blocks(read(first, second), "page") == [
        ("paragraph", f"{PROSE} Nobody had told the master of Port Ellery about it.", 1),
        ("note", "1 A note.", 1),
        ("paragraph", MEASURED, 2),
    ]


def test_columns_are_read_from_the_left_whichever_is_drawn_first():
    right = prose(320, 700, LARGEST, 45) + prose(320, 665, PROSE, 45)
    left = prose(72, 700, MEASURED, 45) + prose(72, 655, STORES, 45)
    assert read(right + left).text.split("\n\n") == [MEASURED, STORES, LARGEST, PROSE]


@pytest.mark.parametrize("angle", [90, 180, 270])
@pytest.mark.parametrize("is_turned_back", [False, True])
def test_a_page_is_read_in_the_direction_of_its_text(angle, is_turned_back):
    turn = {90: "0 1 -1 0 750 0", 180: "-1 0 0 -1 612 792", 270: "0 -1 1 0 -200 792"}[angle]
    page = f"{turn} cm " + text(72, 730, "Carbon", 16, "B") + prose(72, 700)
    found = read(page, entries=f"/Rotate {angle * is_turned_back}")
    assert blocks(found) == [("title", "Carbon"), ("paragraph", PROSE)]


def test_running_heads_and_page_numbers_go():
    pages = [
        text(72, 750, "Marsh Survey 2020" if number % 2 else "Alder and Birch")
        + prose(72, 700, f"{PROSE} {ending}")
        + text(280, 40, f"Page {number + 11} of 90")
        for number, ending in enumerate(ENDINGS)
    ]
    assert read(*pages).text == "\n\n".join(f"{PROSE} {ending}" for ending in ENDINGS)


def test_a_head_goes_also_without_a_gap():
    bodies = [
        ["The council asked for a second inspec-", "tion of the wall, and saw the har-"],
        ["bour. Nobody had told the master of"],
        ["Port Ellery about the visit."],
    ]
    pages = [lines(72, 740, ["Annual report", *body, str(n)]) for n, body in enumerate(bodies, 1)]
    assert [each[1] for each in blocks(read(*pages))] == [
        "The council asked for a second inspection of the wall, and saw the harbour.",
        "Nobody had told the master of Port Ellery about the visit.",
    ]


@pytest.mark.parametrize("place", [(72, 60), (72, 40)], ids=["above the number", "beside it"])
def test_figures_that_do_not_follow_the_page_count_stay(place):
    totals = [f"Total due: {amount} EUR" for amount in (274, 31, 274, 950, 12)]
    pages = [
        prose(72, 700, f"{PROSE} {ending}") + text(*place, total) + text(500, 40, str(number))
        for number, (total, ending) in enumerate(zip(totals, ENDINGS, strict=True), 1)
    ]
    assert [each[1] for each in blocks(read(*pages))][1::2] == totals


def test_a_table_keeps_the_header_that_each_page_repeats():
    pages = [cells(750, ["Site", "Depth", "Age"], [name, "1", name]) for name in "ABC"]
    assert read(*pages).text.count("| Site | Depth | Age |") == 3


@pytest.mark.parametrize(
    ("first", "second", "whole"),
    [
        ("It needs an inspec-", "tion now.", "inspection"),
        ("A salt-free diet is salt-", "free food.", "is salt-free"),
        ("It is an Anglo-", "Saxon wall.", "Anglo-Saxon"),
        ("It was built in the mid-", "1950s or so.", "mid-1950s"),
        ("It shows pre-", "and post-war walls.", "pre- and post-war"),
        ("It is at https://example.org/", "marshes today.", "org/marshes"),
    ],
)
def test_words_are_whole_across_lines(first, second, whole):
    assert whole in read(lines(72, 700, [first, second])).text


def test_a_power_stays_and_the_call_of_a_footnote_goes():
    page = text(72, 700, "It holds 10") + text(116, 704, "6", 7) + text(122, 700, "tons.")
    page += text(141.5, 704, "2", 7) + text(148, 700, "That is much.")
    assert read(page).text == "It holds 10⁶ tons. That is much."


@pytest.mark.parametrize(
    ("shown", "letters", "expected"),
    [
        (["abc", "cba"], "盐沼碳", "盐沼碳碳沼盐"),
        (["cba 12 ab"], "אבג", "בא 12 אבג"),
        (["cba"], "\ufeb3\ufefc\ufee1", "سلام"),
        (["abc"], "\ufb01\U0001d465é", "fi\U0001d465é"),
    ],
)
def test_other_scripts_are_written_as_they_are_read(shown, letters, expected):
    page = lines(72, 700, shown, font="U")
    assert read(page, letters=dict(zip("abc", letters, strict=True))).text == expected


def test_the_ligatures_of_tex_s_bitmap_fonts_are_letters():
    assert read(text(72, 700, b"An e\x1ecient \x1celd.", font="U")).text == "An efficient field."


def test_the_reference_part_of_a_manual_is_prose():
    page = prose(72, 740) + text(72, 690, "Reference", 12, "B")
    page += "".join(prose(72, 660 - 50 * number) for number in range(5))
    page += text(72, 400, "This option has been the default since 2019.")
    assert [kind for kind, _ in blocks(read(page))] == ["paragraph", "heading", *["paragraph"] * 6]
