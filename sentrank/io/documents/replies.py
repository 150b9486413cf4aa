"""What in a mail's body its sender wrote, what it quotes, and what is a signature.

Text is cut only where the mail shows that it is a quoted reply. When in doubt, it stays.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby, takewhile
from typing import NamedTuple

from sentrank.io.documents.document import Block
from sentrank.io.documents.runs import joined

_REPLY = "re|aw|sv|antw|odp|res|rif|r|ynt|vá|ответ|отв|回复|答复|回覆|返信|답장"
_FORWARD = "fwd?|wg|tr|rv|enc|doorst|vb|vl|pd|i|ilt|пересл|转发|轉寄|転送|전달"
# "VS" is a reply in Finnish and a forward in Danish, so it is taken for the safer of the two.
_PREFIX = re.compile(
    rf"\s*+(?:\[[^\]]*+\]\s*+)?(?:({_REPLY})|{_FORWARD}|vs)(?:\[\d+\])?\s?[:：]", re.IGNORECASE
)
_FORWARD_MARK = re.compile(
    r"^(?:-{2,} ?|begin |anfang der |début du |inicio del )[^\n]{0,20}"
    r"(?:forward|weitergeleitet|transféré|réexpédié|reenviado|inoltrato|doorgestuurd|encaminhad"
    r"|videresendt|vidarebefordra|пересылаем|转发|転送)[^\n]{0,30}(?:--|:)$",
    re.IGNORECASE | re.MULTILINE,
)
_RULE = re.compile(r"[-_=]{4,}|-{2,}[^-\n]{1,60}-{2,}")
_FIELD = re.compile(r"\*?([^\W\d][\w -]{0,20}?) ?\*?[:：]\*?(.*)")
_ORIGINAL = re.compile("origin|ursprüng|oprindelig|oorspronkelijk|исходное|原始", re.IGNORECASE)
_FROM_LABEL = re.compile(
    "from|von|de|da|van|fra|från|od|lähettäjä|feladó|kimden"
    "|от|від|από|发件人|寄件者|差出人|보낸 ?사람",
    re.IGNORECASE,
)
_SUBJECT_LABEL = re.compile(
    "subject|betreff|objet|sujet|asunto|oggetto|onderwerp|assunto|emne|ämne|aihe|temat|předmět"
    "|tárgy|konu|тема|θέμα|主题|主旨|件名|제목",
    re.IGNORECASE,
)
_ADDRESS = re.compile(r"\w@[\w-]+\.\w")
_DATE = re.compile(r"\b(?:19|20)\d\d(?!\d)|\d:\d\d|\d/\d\d?/\d")
_MAIL_SIGN = re.compile(r"\w@\w|\d[:.]\d\d\b(?!\.)|^\W*(?:sent|cc)\b", re.IGNORECASE)
_WROTE = re.compile(
    r"wrote|writes|schrieb|écrit|escribió|scritto|schreef|escreveu|skrev|napisał|napsal|пишет|писал",
    re.IGNORECASE,
)
_SIGNATURE_MARK = re.compile(r"^(?:-- ?|__)$", re.MULTILINE)
_FAREWELL = re.compile(
    r"^(?:(?:(?:best|kind|warm|with) )*(?:regards|wishes)|(?:yours )?(?:sincerely|faithfully)"
    r"|cheers|best|(?:many )?thanks|thank you|(?:mit )?\w+ grü(?:ß|ss)en?|(?:bien )?cordialement"
    r"|saludos|atentamente|cordiali saluti|met vriendelijke groet(?:en)?|med v[eä]nlig h[iä]ls\w+)"
    r"[,.!]?$"
    r"|^(?:sent from my|get outlook for|von meinem .{1,20} gesendet|envoyé de mon)\b.{0,30}$",
    re.IGNORECASE | re.MULTILINE,
)
_SECRECY = re.compile(r"confiden|privileged|vertraulich|vertrouwelijk|riservat|fortrolig", re.I)
_THIS_MAIL = re.compile(
    r"\b(?:this|diese|ce|cet|este|questo|dit|denne) (?:\w+ )?(?:e-?mail|messag|communication"
    r"|transmission|nachricht|courriel|mensaje|correo|bericht)",
    re.IGNORECASE,
)
_RECIPIENT = re.compile(r"recipient|addressee|intended|in error|adressat|empfänger|destinat", re.I)
_SENTENCE = re.compile(r"(?:\w[,;]? ++[^\W\dA-Z]\S*+.*?){3}[.!?:]$|^P\.?S\b", re.MULTILINE)
_LONGEST_ATTRIBUTION, _LONGEST_SIGNATURE, _MOST_FIELDS = 300, 600, 40


class Part(NamedTuple):
    block: Block
    is_quoted: bool = False  # By ">" or as a quotation of HTML.


def topic_of(subject: str) -> str:
    """A subject without its "Re:" and "Fwd:"."""
    start = 0
    while prefix := _PREFIX.match(subject, start):
        start = prefix.end()
    return " ".join(subject[start:].split())


def own_blocks(parts: Sequence[Part], subject: str, has_parent: bool) -> list[Block]:
    """`has_parent` says whether the headers name a mail that this one follows."""
    prefix = _PREFIX.match(subject)
    is_forward = prefix is not None and not prefix[1]
    is_reply = not is_forward and (has_parent or prefix is not None)
    topic = topic_of(subject).casefold()
    letters: list[list[Block]] = [[]]  # The sender's, and each that is forwarded.
    is_attributed = is_cited = False
    parts = _with_fields_joined(parts)
    for index, (block, is_quoted) in enumerate(parts):
        if is_quoted and not is_forward and (is_attributed or (is_reply and not is_cited)):
            continue
        is_attributed, text = False, block.text
        is_cited = is_quoted or text.endswith((":", "："))  # As in "The report says:".
        header = _header_in(text, topic)
        if mark := _FORWARD_MARK.search(text):
            is_forward, header = True, (mark.start(), header[1] if header else mark.end())
        if header is not None:
            start, end = header
            letters[-1].append(_cut(block, 0, start))
            if is_reply and not is_forward and any(each.text for each in letters[0]):
                break
            letters.append([_cut(block, start, end)._replace(kind="aside", level=None)])
            block = _cut(block, end, len(text))
        elif not is_forward and (start := _attribution_in(text, is_reply)) >= 0:
            is_attributed = any(part.is_quoted for part in parts[index + 1 : index + 2])
            is_full = _ADDRESS.search(text, start) and _DATE.search(text, start)
            if is_attributed or (is_reply and is_full):
                block = _cut(block, 0, start)
                if not is_attributed:  # The quotation has no marks, so all the rest is quoted.
                    letters[-1].append(block)
                    break
        letters[-1].append(block)
    return [block for letter in letters for block in _with_signature(letter)]


def _with_fields_joined(parts: Sequence[Part]) -> list[Part]:
    """Mail in HTML may give each field of a header an element of its own."""
    result: list[Part] = []
    for is_field, same in groupby(parts, lambda part: bool(_FIELD.fullmatch(part.block.text))):
        run = list(same)
        if is_field and any(_is_sender(part.block.text) for part in run[:-2]):
            lines = [each for part in run for each in ("\n", part.block)]
            run = [Part(joined(lines[1:], "paragraph"), run[0].is_quoted)]
        result += run
    return result


def _is_sender(line: str) -> bool:
    field = _FIELD.fullmatch(line)
    return field is not None and bool(_FROM_LABEL.fullmatch(field[1]))


def _header_in(text: str, topic: str) -> tuple[int, int] | None:
    """Where the header of an earlier mail stands. A journey has a "From:" and a "To:" too."""
    lines = text.split("\n")
    starts = [0, *accumulate(len(line) + 1 for line in lines)]
    for first in (number for number, line in enumerate(lines) if _is_sender(line)):
        # A long list of recipients wraps.
        own = [
            *takewhile(lambda a: _FIELD.match(a) or "@" in a, lines[first : first + _MOST_FIELDS])
        ]
        fields = [*filter(None, map(_FIELD.match, own))]
        has_rule = first > 0 and bool(_RULE.fullmatch(lines[first - 1]))
        signs = (
            any(_SUBJECT_LABEL.fullmatch(field[1]) for field in fields)
            and (has_rule or any(map(_MAIL_SIGN.search, own))),
            bool(topic) and any(topic_of(field[2]).casefold() == topic for field in fields[1:]),
            bool(_ADDRESS.search(own[0])) and any(_DATE.search(field[2]) for field in fields[1:]),
        )
        if (len(fields) >= 3 and any(signs)) or (has_rule and _ORIGINAL.search(lines[first - 1])):
            return starts[first - has_rule], starts[first + len(own)] - 1
    return None


def _attribution_in(text: str, is_reply: bool) -> int:
    """Where a last line such as "On 2 March 2020, Ann wrote:" starts, or -1. It may wrap once."""
    if not text.endswith((":", "：")):
        return -1
    start = text.rfind("\n") + 1
    above = text.rfind("\n", 0, max(start - 1, 0)) + 1
    if not _DATE.search(text, start) and _DATE.search(text, above) and text[start - 2] not in ".!?":
        start = above
    line = text[start:]
    signs = sum(
        bool(sign.search(line[:_LONGEST_ATTRIBUTION])) for sign in (_ADDRESS, _DATE, _WROTE)
    )
    is_telling = signs >= 2 if not is_reply else signs >= 2 or bool(_WROTE.search(line))
    has_sender = is_reply or _ADDRESS.search(line) or re.search(r"\d:\d\d|^On \w+,? \d", line)
    return start if is_telling and has_sender and len(line) <= _LONGEST_ATTRIBUTION else -1


def _with_signature(blocks: list[Block]) -> Iterator[Block]:
    """The signature and any disclaimer become asides."""
    blocks = [block for block in blocks if block.text and not _RULE.fullmatch(block.text)]
    is_disclaimer = [index > 0 and _is_disclaimer(b.text) for index, b in enumerate(blocks)]
    first, cut, size = len(blocks), 0, 0
    for index in reversed(range(len(blocks))):  # After a farewell, only short lines may follow.
        if not is_disclaimer[index]:
            text = blocks[index].text[-_LONGEST_SIGNATURE:]
            farewell = _FAREWELL.search(text)
            rest = text[farewell.end() :] if farewell else text
            if (size := size + len(rest)) >= _LONGEST_SIGNATURE or _SENTENCE.search(rest):
                break
            is_greeted = index == 1 and blocks[0].text.endswith(",")  # "Hi Ann," and "Thanks!"
            if farewell and (farewell.start() or (index and not is_greeted)):
                first, cut = index, len(blocks[index].text) - len(text) + farewell.start()
    for index, block in enumerate(blocks):
        if mark := _SIGNATURE_MARK.search(block.text):  # Some write it between two topics.
            rest = block.text[mark.end() :] or "".join(
                b.text for b in blocks[index + 1 : index + 2]
            )
            if not _SENTENCE.search(rest.lstrip()[:_LONGEST_SIGNATURE].partition("\n")[0]):
                first, cut = min((first, cut), (index, mark.start()))
                break
    for index, block in enumerate(blocks):
        if index == first:
            yield _cut(block, 0, cut)
            block = _cut(block, cut, len(block.text))
        is_aside = index >= first or is_disclaimer[index]
        yield block._replace(kind="aside", level=None) if is_aside else block


def _is_disclaimer(text: str) -> bool:
    text = text.replace("\n", " ")
    return all(sign.search(text) for sign in (_SECRECY, _THIS_MAIL, _RECIPIENT))


def _cut(block: Block, start: int, end: int) -> Block:
    text = block.text[start:end]
    start, text = start + len(text) - len(text.lstrip()), text.strip()
    marks = [
        mark._replace(start=mark.start - start, end=mark.end - start)
        for mark in block.marks
        if start <= mark.start and mark.end <= start + len(text)
    ]
    return block._replace(text=text, marks=marks)
