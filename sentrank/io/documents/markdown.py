"""Markdown, by way of the HTML that it stands for."""

import re
from functools import cache
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_block import html_block
from mdit_py_plugins.footnote import footnote_plugin

from sentrank.errors import InputError
from sentrank.io.documents.document import Document
from sentrank.io.documents.html import passages_of, whole_page
from sentrank.io.documents.html_scopes import CONCEALING, names
from sentrank.io.documents.plain import text_of

MAX_DEPTH = 60

_FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t]*\n[\w\"-]+ *[:=](?s:.*?)\n(\1|\.\.\.)[ \t]*$", re.M)
_TYPED_HEADING = re.compile(r"^(#{1,6})\xa0", re.M)  # On a Mac, Option is still held after "#".
_BOX_MARK = re.compile(r"\[!\w+\]|!!! \w+|:::+ ?\w*")
_TAG = re.compile(r"<(/?)([A-Za-z][A-Za-z0-9-]*+)([^<>]*+)>")
_UNENDED_TAG = re.compile(r"<\w+ +\w[^>=]*")
_VOID = names("area br col embed hr img input link meta source track wbr")
_TAKES_TEXT = CONCEALING | names("del plaintext pre s table")
# A mention stands in its sentence like a word, where a tag in use touches its content.
_AFTER_MENTION = re.compile(r"""[-,.;:!?)"'”’]|[ \t]++[^\s<]|\Z""")
_ENDS = {"<!--": "-->", "<?": "?>"} | {
    f"<{n}": f"</{n}" for n in names("pre script style textarea")
}
_NOTE_HTML = {
    "footnote_ref": "",
    "footnote_reference_open": '<div class="footnote">',
    "footnote_reference_close": "</div>",
}


def read_markdown(content: str | bytes, place: str, encoding: str | None) -> Document:
    text, parser = text_of(content, place, encoding), _parser()
    text = _TYPED_HEADING.sub(r"\1 ", text) if "#\xa0" in text else text
    front_matter = _FRONT_MATTER.match(text)
    tokens = parser.parse(text[front_matter.end() :] if front_matter else text)
    if any(token.level >= MAX_DEPTH - 1 for token in tokens):  # It drops what is deeper.
        raise InputError(f"its lists or quotes are nested over {MAX_DEPTH // 2} deep")
    for token in tokens:
        if token.type == "inline" and "<" in token.content:
            _keep_mentions(token.children)
        if token.children and token.content.startswith(("[!", "!!!", ":::")):
            _drop_box_marks(token.children)
        elif token.children and token.content.endswith("\n:::"):
            token.children.pop()
    html = parser.renderer.render(tokens, parser.options, {})
    return whole_page(passages_of(html, place, is_page=False))


@cache
def _parser() -> Any:
    parser = MarkdownIt("commonmark", {"maxNesting": MAX_DEPTH}).enable(["table", "strikethrough"])
    parser.use(footnote_plugin, inline=False, move_to_end=False, always_match_refs=True)
    for name, html in _NOTE_HTML.items():
        parser.add_render_rule(name, lambda *_, html=html: html)
    interrupts = {"alt": ["paragraph", "reference", "blockquote"]}
    parser.block.ruler.at("html_block", _block_unless_mentioned, interrupts)  # type: ignore[arg-type]
    parser.parse("a")  # It compiles its rules at first use, which is not safe among threads.
    return parser


def _block_unless_mentioned(state: Any, line: int, end_line: int, silent: bool) -> bool:
    """CommonMark takes "<script> is a tag" for a script, which hides all that follows."""
    start = state.bMarks[line] + state.tShift[line]
    if not state.src.startswith("<", start):
        return False
    text = state.src[start : state.eMarks[line]]
    tag = _TAG.match(text)
    if _UNENDED_TAG.fullmatch(text) or (tag and tag[0].endswith("/>") and f"<{tag[2]}" in _ENDS):
        return False
    if tag and tag[2].lower() in _TAKES_TEXT and text[tag.end() :].strip():
        is_code = re.search("[{=(]", text[tag.end() :]) and tag[2].lower() in ("script", "style")
        if _AFTER_MENTION.match(text, tag.end()) and not is_code:
            return False
    if "last_ends" not in state.env:
        state.env["last_ends"] = {end: state.src.lower().rfind(end) for end in _ENDS.values()}
    for opener, end in _ENDS.items():
        is_unclosed = state.env["last_ends"][end] < start
        if text.lower().startswith(opener) and is_unclosed:
            return False
    return html_block(state, line, end_line, silent)


def _drop_box_marks(tokens: list[Any]) -> None:
    """GitHub and the makers of manuals open a box of advice with a line such as "[!NOTE]"."""
    for token in (tokens[0], tokens[-1]):
        if token.type == "text" and _BOX_MARK.fullmatch(token.content):
            token.content = ""


def _keep_mentions(tokens: list[Any]) -> None:
    """Turn into text the tags of a paragraph that it only mentions, as in "the <b> tag"."""
    opened: dict[str, list[int]] = {}

    def reads_as_word(index: int) -> bool:
        before, after = _look(tokens[index - 1 : index]), _look(tokens[index + 1 : index + 3])
        return not before[-1:].strip(" (\"'“‘") and bool(_AFTER_MENTION.match(after))

    mentions: list[int] = []
    for index, token in enumerate(tokens):
        if token.type != "html_inline" or token.content.startswith(("<!--", "<![")):
            continue
        if not (tag := _TAG.match(token.content)):
            mentions.append(index)
        elif (name := tag[2].lower()) in _VOID or token.content.endswith("/>"):
            continue
        elif not tag[1]:
            opened.setdefault(name, []).append(index)
        elif opened.get(name):
            pair = opened[name].pop(), index
            mentions += pair if name in _TAKES_TEXT and all(map(reads_as_word, pair)) else ()
        elif reads_as_word(index) and index + 1 < len(tokens):
            mentions.append(index)
    for name, indexes in opened.items():
        for index in indexes:
            has_values = "=" in tokens[index].content
            is_type = name not in names("a b em font i p li rp rt small span strong sub sup u")
            if name in _TAKES_TEXT or (not has_values and (is_type or reads_as_word(index))):
                mentions.append(index)
    for index in mentions:
        tokens[index].type = "text"


def _look(tokens: list[Any]) -> str:
    """How tokens read in their sentence. Emphasis, links and code stand for a word."""
    spelt = ("text", "html_inline")
    return "".join(
        each.content if each.type in spelt else " " if each.type == "softbreak" else "word"
        for each in tokens
    )
