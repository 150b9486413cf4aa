"""Tags that Markdown only mentions, as in "use the <script> tag", stay text.

CommonMark takes them all for HTML, which hides the mention and often everything after it.
"""

import re
from collections import Counter, defaultdict
from typing import Any

from sentrank.io.documents.html_outline import (
    BLOCKS,
    NO_PROSE,
    READINGS,
    VOID,
    Lookahead,
    is_hidden,
    names,
)

_CONCEALING = NO_PROSE | {"pre", "table"}
_PAST_BLANK_LINES = names("pre script style textarea")
_OFTEN_UNCLOSED = (
    BLOCKS | READINGS | names("a b big code em font i kbd rb s small span strong sub sup tt u")
)
_TAG = re.compile(r"<(/?)([A-Za-z][A-Za-z0-9-]*+)([^<>]*+)(>?)")
_DECLARATION_ENDS = {"<!--": "-->", "<?": "?>", "<![CDATA[": "]]>", "<!": ">"}
# A mention stands in its sentence like a word, where a tag in use touches its content.
_AFTER_MENTION = re.compile(r"""[-,.;:!?)"'”’]|[ \t]++[^\s<]""")
_BEFORE_MENTION = re.compile(r"""(?:[^\W\d][,.:!?]? |[`("'“‘])\Z""")


def keep_mentions(parser: Any) -> None:
    """A plugin for markdown-it."""
    from markdown_it.rules_block import html_block

    def block_unless_mentioned(state: Any, line: int, end_line: int, silent: bool) -> bool:
        start = state.bMarks[line] + state.tShift[line]
        if not state.src.startswith("<", start):
            return False
        ahead = state.env.setdefault("lookahead", Lookahead(state.src))
        return _may_start_block(state.src, start, ahead) and html_block(
            state, line, end_line, silent
        )

    interrupts = ["paragraph", "reference", "blockquote"]
    parser.block.ruler.at("html_block", block_unless_mentioned, {"alt": interrupts})
    parser.core.ruler.push("mentions", _mentions_to_text)


def _may_start_block(text: str, start: int, ahead: Lookahead) -> bool:
    for opener, closer in _DECLARATION_ENDS.items():
        if text.startswith(opener, start):
            return bool(ahead.search(re.compile(re.escape(closer)), start))
    if not (tag := _TAG.match(text, start)):
        return False
    if not tag[4] and "=" not in tag[3]:  # It never ends, and has words for attributes.
        return False
    name = tag[2].lower()
    if name not in _CONCEALING:
        return True
    reads_as_word = _AFTER_MENTION.match(text, tag.end())
    if tag[1]:
        return not reads_as_word
    if not (reads_as_word or name in _PAST_BLANK_LINES):
        return True
    if not (end := ahead.end_tag(name, tag.end())):
        return False
    return not (reads_as_word and _ends_before_mention(text[max(end.start() - 3, 0) : end.start()]))


def _ends_before_mention(text: str) -> bool:
    return bool(_BEFORE_MENTION.search(text[-3:]))


def _mentions_to_text(state: Any) -> None:
    left_open: Counter[str] = Counter()  # Their end tags may come in a later paragraph.
    for token in state.tokens:
        if token.type == "html_block":
            for tag in _TAG.finditer(token.content):
                name = tag[2].lower()
                left_open[name] = max(left_open[name] + (-1 if tag[1] else 1), 0)
        elif token.type == "inline" and "<" in token.content:
            for index in _mentions(token.children, left_open):
                token.children[index].type = "text"


def _mentions(tokens: list[Any], left_open: Counter[str]) -> list[int]:
    """Which tokens of a paragraph are tags that it only mentions."""
    mentions: list[int] = []
    opened: defaultdict[str, list[int]] = defaultdict(list)
    for index, token in enumerate(tokens):
        if token.type != "html_inline" or token.content.startswith(("<!--", "<![")):
            continue
        if not (tag := _TAG.match(token.content)):
            mentions.append(index)
        elif (name := tag[2].lower()) in VOID or token.content.endswith("/>"):
            continue
        elif not tag[1]:
            opened[name].append(index)
        elif opened[name]:
            start = opened[name].pop()
            if _AFTER_MENTION.match(_after(tokens, start)) and name in _CONCEALING:
                mentions += [start, index] if _ends_before_mention(_before(tokens, index)) else []
        elif left_open[name]:
            left_open[name] -= 1
        elif name not in _OFTEN_UNCLOSED or _ends_before_mention(_before(tokens, index)):
            mentions.append(index)
    for name, indices in opened.items():
        for index in indices:
            if _is_in_use(name, tokens[index].content[len(name) + 1 : -1], _after(tokens, index)):
                left_open[name] += 1
            else:
                mentions.append(index)
    return mentions


def _before(tokens: list[Any], index: int) -> str:
    return "".join(map(_look, tokens[max(index - 2, 0) : index]))


def _after(tokens: list[Any], index: int) -> str:
    return "".join(map(_look, tokens[index + 1 : index + 3]))


def _look(token: Any) -> str:
    """How a token reads in its sentence. Emphasis, links and code stand for a word."""
    if token.type in ("text", "html_inline"):
        return token.content
    return " " if token.type == "softbreak" else "word"


def _is_in_use(name: str, attributes: str, following: str) -> bool:
    """Whether a start tag that its paragraph does not close is markup all the same."""
    if name in _CONCEALING or is_hidden(attributes):
        return False
    if attributes.strip():
        return "=" in attributes  # Not so in "<your name here>".
    return name in _OFTEN_UNCLOSED and not _AFTER_MENTION.match(following)
