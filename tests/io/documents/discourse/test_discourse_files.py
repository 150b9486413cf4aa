"""Each discourse format read alone, with the quirks of real corpora."""

import json
import random
import warnings
from pathlib import Path

import pytest

from sentrank.errors import InputError
from sentrank.io.documents.discourse.files import read_document
from sentrank.io.documents.discourse.names import companions, is_discourse_file
from tests.plain import discourse as plain

RELATIONS = """<header><relations><rel name="list" type="multinuc"/><rel name="cause" type="rst"/>
<rel name="both" type="rst"/><rel name="both" type="multinuc"/><rel name="" type="rst"/>
</relations></header>"""


def rs3(*nodes, extra=""):
    """Each node is "id parent relation text"; "-" is none, and "span" or "multinuc" a group."""
    body = ""
    for node in nodes:
        name, parent, relation, text = node.split(" ", 3)
        link = "" if parent == "-" else f' parent="{parent}" relname="{relation.strip("-")}"'
        if text in ("span", "multinuc"):
            body += f'<group id="{name}" type="{text}"{link}/>\n'
        else:
            body += f'<segment id="{name}"{link}>{text}</segment>\n'
    return f"<rst>{RELATIONS}<body>{body}{extra}</body></rst>"


def rsd(*rows):
    """Each row is "id height head relation secondary text"."""
    cells = (row.split(" ", 5) for row in rows)
    return "".join(f"{i}\t{t}\t{d}\t_\t_\t_\t{h}\t{r}\t{s}\t_\n" for i, d, h, r, s, t in cells)


def scidtb(*units):
    rows = [(-1, "ROOT"), *units]
    return "\ufeff" + json.dumps(
        {
            "root": [
                {"id": i, "parent": p, "text": t, "relation": "r"} for i, (p, t) in enumerate(rows)
            ]
        }
    )


SAMPLES = {
    "a.rs4": rs3(
        "7 20 list Rain fell .",
        "3 20 list Wind blew ( hard .",
        '9 1 cause " Ropes broke .',
        "1 21 span Boats sank .",
        "20 22 span multinuc",
        "21 20 cause span",
        "22 - - span",
        extra='<secedges><secedge id="x" source="20" target="21" relname="cause"/></secedges>',
    ),
    "a.dis": """( Root (span 1 9)
      ( Nucleus (span 1 2) (rel2par span)
        ( Nucleus (leaf 1) (rel2par list) (text _!Rain fell ._!) )
        ( Nucleus (leaf 7) (rel2par list) (text _!Wind blew ( hard ._!) )//TT_ERR
      )
      ( Satellite (span 3 4) (rel2par cause)
        ( Satellite (leaf 3) (rel2par cause) (text _!" Ropes broke ._!) )
        ( Nucleus (leaf 4) (rel2par span) (text _!Boats sank ._!) )
      )
    )""",
    "a.rsd": rsd(
        "1 0 0 ROOT 4:cause:1:1:dm-so-3-gold Rain fell .",
        "2 0 1 list_m _ Wind blew ( hard .",
        '3 0 4 cause_r _ " Ropes broke .',
        "4 1 1 cause_r _ Boats sank .",
    ),
    "a.edu.txt.dep": scidtb((3, "If it rains "), (0, "we stay . <S>"), (2, "Boats sink . <S>")),
    "a-annotation": "0 1 2 2 elab-det\n\n1 1 0 0 par\n2 2 0 0 temp\n0 0 1 1 contrast\n",
}
SEGMENTS = b"Rain fell\nand wind blew.\n\n\nBoats sank.\n"


def read(name, content, encoding=None):
    files = {name: content.encode() if isinstance(content, str) else content, "a": SEGMENTS}
    return read_document(name, files.__getitem__, encoding)


def read_file(path):
    return read_document(str(path), lambda location: Path(location).read_bytes(), None)


def scores(document, binarize=False):
    return plain.marcu_units(document["tree"], len(document["units"]), binarize)


def edges(document, secondary=False):
    chosen = (edge for edge in document["edges"] if edge["secondary"] == secondary)
    return sorted((e["source"], e["target"], e["directed"], e["relation"]) for e in chosen)


def unit_texts(document):
    return [u["end"] and document["text"][u["start"] : u["end"]] for u in document["units"]]


@pytest.mark.parametrize("name", ["a.rs4", "a.dis", "a.rsd"])
@pytest.mark.parametrize("spell", [str, lambda text: "\ufeff\n" + text.replace("\n", "\r\n")])
def test_tree_formats_agree(name, spell):
    document = read(name, spell(SAMPLES[name]))
    assert document["id"] == "a" and "sentences" not in document
    assert document["text"] == 'Rain fell . Wind blew ( hard . " Ropes broke . Boats sank .'
    assert unit_texts(document)[1:3] == ["Wind blew ( hard .", '" Ropes broke .']
    assert scores(document) == [3, 3, 1, 2]
    assert edges(document) == [(1, 0, False, "list"), (2, 3, True, "cause"), (3, 0, True, "cause")]
    assert edges(document, True) == ([] if name == "a.dis" else [(0, 3, True, "cause")])


@pytest.mark.parametrize(
    ("nodes", "expected"),
    [
        pytest.param(["1 2 cause A", "2 - - B", "3 2 - C"], [1, 2, 1], id="satellites, no span"),
        pytest.param(
            ["1 8 span A", "2 1 cause B", "8 9 span span", "9 - - span"], [2, 1], id="unary groups"
        ),
        pytest.param(
            ["1 9 list A", "2 9 list B", "3 9 cause C", "9 - - multinuc"],
            [3, 3, 2],
            id="satellite of a multinuclear group",
        ),
        pytest.param(
            ["1 9 both A", "2 9 both B", "3 2 both C", "9 - - multinuc"],
            [3, 3, 1],
            id="a name of both kinds",
        ),
        pytest.param(
            ["1 9 list A", "2 9 list B", "3 9 both C", "9 - - multinuc"],
            [3, 3, 2],
            id="a name of both kinds beside members",
        ),
        pytest.param(
            ["1 9 new A", "2 9 pair B", "3 9 pair C", "9 - - multinuc"],
            [2, 3, 3],
            id="undeclared names",
        ),
        pytest.param(
            ["1 - - A", "2 - - B", "3 2 cause C", "8 - - span"], [1, 2, 1], id="forest, stray group"
        ),
    ],
)
def test_rs3_shapes(nodes, expected):
    assert scores(read("a.rs3", rs3(*nodes))) == expected


def test_titles_and_paragraph_marks_stay_and_layout_goes():
    nodes = "1 - - Title", "2 - - \n  One\n  line.\n  ", "3 2 cause  ", "4 2 cause \n\nTwo."
    document = read("a.rs3", rs3(*nodes))
    assert document["text"] == "Title\n\nOne line.\n\nTwo."
    assert unit_texts(document) == ["Title", "One line.", None, "Two."]


def test_treebank_marks():
    source = SAMPLES["a.dis"].replace("fell ._!", "fell .<P>_!").replace("cause) (", "cause-e) (")
    document = read("a.dis", source)
    assert document["text"].startswith("Rain fell .\n\nWind")
    assert [node["parenthetical"] for node in document["tree"][:4]] == [False, False, True, False]


@pytest.mark.filterwarnings("ignore::sentrank.errors.InputWarning")
@pytest.mark.parametrize(
    ("text", "declared", "saved"),
    [
        ("Größe", None, "latin-1"),
        ("Größe", "ISO-8859-1", "latin-1"),
        ("Größe", "ISO-8859-1", "utf-8"),
        ("Größe", "UTF-16", "utf-16"),
        ("Łódź", "iso-8859-2", "iso-8859-2"),
    ],
)
def test_xml_encodings(text, declared, saved):
    declaration = f'<?xml version="1.0" encoding="{declared}"?>' if declared else ""
    assert read("a.rs3", (declaration + rs3(f"1 - - {text}")).encode(saved))["text"] == text


def test_scidtb_states_sentences_and_may_cross():
    document = read("a.edu.txt.dep", SAMPLES["a.edu.txt.dep"])
    assert document["id"] == "a"
    assert document["sentences"] == ["If it rains we stay .", "Boats sink ."]
    assert unit_texts(document) == ["If it rains", "we stay .", "Boats sink ."]
    assert scores(document) == [1, 3, 2]


def test_scidtb_units_without_a_head_are_roots():
    document = read("a.dep", scidtb((-1, "A"), ("0", "B"), (2.0, "C"), (0, "D")))
    assert scores(document) == [1, 2, 1, 1]
    assert edges(document) == [(2, 1, True, "r")]


def test_graphbank():
    document = read("a-annotation", SAMPLES["a-annotation"])
    assert (document["id"], document["tree"]) == ("a", None)
    assert document["text"] == "Rain fell and wind blew.\n\nBoats sank."
    assert edges(document) == [
        (0, 1, False, "contrast"),
        (0, 2, True, "elab-det"),
        (1, 0, False, "par"),
        (1, 2, True, "elab-det"),
        (2, 0, True, "temp"),
    ]
    assert companions("x/12-annotation") == ("x/12", "x/12.txt") and not companions("x/12.rs3")
    assert is_discourse_file("A.RS3") and not is_discourse_file("12.txt")


ENTITY = '<!DOCTYPE rst [<!ENTITY e SYSTEM "other.txt">]>'


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.rs3", rs3("1 2 cause A", "2 1 cause B"), "cycle"),
        ("a.rs3", rs3("1 1 cause A"), "cycle"),
        ("a.rs3", rs3("1 8 span A", "8 9 span span", "9 8 span span"), "node '8'.*cycle"),
        ("a.rs3", rs3("1 5 cause A"), "parent of node '1' is '5', which does not exist"),
        ("a.rs3", rs3("1 - - A", "1 - - B"), "two nodes have the id '1'"),
        ("a.rs3", rs3("1 9 cause A", "9 - - span"), "node '9' has no children"),
        ("a.rs4", rs3("1 - - A", extra='<secedge source="1" target="2"/>'), "secondary edge"),
        ("a.rs3", ENTITY + rs3("1 - - &e;"), "entities are not resolved"),
        ("a.rs3", '<!DOCTYPE rst SYSTEM "rst.dtd">' + rs3("1 - - &e;"), "not resolved"),
        ("a.rs3", "\n\n<rst><body>", "line 3 is not valid XML"),
        ("a.rs3", "<html/>", "no discourse units"),
        ("a.dis", SAMPLES["a.dis"][:-1], "ends before the Root on line 1"),
        ("a.dis", SAMPLES["a.dis"] + ")", "line 10 has an unexpected"),
        ("a.dis", SAMPLES["a.dis"].replace("fell ._!", "fell ."), "line 3 has an unexpected"),
        ("a.dis", SAMPLES["a.dis"].replace("Nucleus (leaf 4", "Satellite (leaf 4"), "no nucleus"),
        ("a.rsd", "1\tA\t0\n", "line 1 should have 10 columns"),
        ("a.rsd", rsd("1 0 2 r_r _ A", "2 0 1 r_m _ B"), "cycle"),
        ("a.rsd", rsd("1 0 0 ROOT 3:r:0:0:_ A"), "secondary edge from unit '1' is '3'"),
        ("a.dep", scidtb((4, "A")), "parent of unit '1' is '4'"),
        ("a.dep", scidtb((0, None)), "row 1 needs a text"),
        ("a.dep", scidtb((0, "\ud800")), "not valid JSON"),
        ("a.dep", "[" * 100_000, "nested too deeply"),
        ("a-annotation", "0 0 1 3 ce", "range 1 to 3, but the text has 3 segments"),
        ("a-annotation", "0 0 1 ce", "line 1 should be"),
    ],
    ids=lambda value: value[:30],
)
def test_bad_files_are_named(name, content, cause):
    with pytest.raises(InputError, match=f"^{name}: .*{cause}"):
        read(name, content)


def test_depth_needs_no_recursion():
    depth = 3000
    leaf = "( Satellite (leaf 1) (rel2par r) (text _!A_!) )"
    for name, content in {
        "a.dis": f"( Nucleus {leaf}" * depth + leaf.replace("Satellite", "Nucleus") + ")" * depth,
        "a.rs3": rs3("0 - - A", *(f"{n + 1} {n} cause A" for n in range(depth))),
        "a.dep": scidtb(*((n, "A") for n in range(depth + 1))),
    }.items():
        assert len(read(name, content)["edges"]) == depth


@pytest.mark.parametrize("name", SAMPLES)
def test_damaged_files_give_a_sound_document_or_an_input_error(name):
    rng, sample, sound = random.Random(name), SAMPLES[name].encode(), 0
    for _ in range(400):
        at, other = rng.randrange(len(sample)), rng.randrange(len(sample))
        patch = rng.choice([b"", b"0", b"2", b"-1", b"\xff", b"\n", sample[other : other + 20]])
        try:
            with warnings.catch_warnings(action="ignore"):
                document = read(name, sample[:at] + patch + sample[at + rng.choice([0, 1, 1, 9]) :])
        except InputError as error:
            assert "\n" not in str(error)
            continue
        sound += 1
        assert not document["tree"] or plain.is_sound(document["tree"], len(document["units"]))
    assert sound > 10


def test_gum_formats_agree(corpora):
    paths = sorted((corpora / "gum/rsd").iterdir())
    assert len(paths) > 20
    for path in paths:
        xml = read_file(corpora / f"gum/rs4/{path.stem}.rs4")
        nary, binary = (
            read_file(corpora / f"gum/dis-{n}/{path.stem}.dis") for n in ("nary", "binary")
        )
        dependencies = read_file(path)
        assert xml["text"] == nary["text"] == dependencies["text"]
        assert scores(xml) == scores(nary) == scores(dependencies)
        assert (edges(xml), edges(xml, True)) == (edges(dependencies), edges(dependencies, True))
        rows = [line.split("\t") for line in path.read_text("utf-8").splitlines() if line]
        stated = [(int(row[0]) - 1, int(row[6]) - 1, row[7].endswith("_r")) for row in rows]
        assert [edge[:3] for edge in edges(xml)] == [edge for edge in stated if edge[1] >= 0]
        assert scores(nary, binarize=True) == scores(binary), path.stem


def test_scidtb_corpus(corpora):
    for path in (corpora / "scidtb").iterdir():
        rows = json.loads(path.read_text("utf-8-sig"))["root"][1:]
        document = read_file(path)
        stated = [(row["id"] - 1, row["parent"] - 1) for row in rows if row["parent"] > 0]
        assert [edge[:2] for edge in edges(document)] == stated
        assert " ".join(document["sentences"]) == document["text"]
