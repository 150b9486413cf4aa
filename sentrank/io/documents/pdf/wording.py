"""What the words of a line say about its role, in the more common languages."""

import re
from collections.abc import Iterator
from operator import itemgetter

_STOP = r"[.!?…。！？؟।։።]"
_CLOSERS = r"[\"'”’»)\]」』）⁰¹²³⁴-⁹⁽⁾]*"
_FINISHED = re.compile(rf"(?:{_STOP}|[:：]){_CLOSERS}(?: ?\[[\d, –-]+\])?$")
_ABBREVIATED = re.compile(
    r"(?:\b(?:e\.g|i\.e|et al|cf|vs|Figs?|Eqs?|Dr|Mrs?|Prof|No|pp?)|(?<![^ .])[A-Z])\.$"
)
_STOPS = re.compile(rf"{_STOP}{_CLOSERS}(?: |(?<=[。！？]))")
# The vowel signs of Indic scripts are no letters to `re`.
_WORD = re.compile(r"[^\W\d_][\w\u0900-\u0963\u0981-\u0dff]+")
UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]"
)

BULLET = re.compile(r"(?:[•◦▪▫■□●○◆◇‣⁃►▶▸➢➤✓✔❖❑☐\ue000-\uf8ff] ?|[-–—*·∙] )(?=\S)")
NUMBERING = re.compile(
    r"(?:\(?(?:\d{1,3}|[a-z]|[ivx]{2,4})\)|(?:\d{1,3}|[a-z]|[ivx]{2,4})\.) (?=\S)"
)
LONE_MARK = re.compile(
    r"[^\w\s]|o|§ ?\d+|[\[(]?(?:\d{1,3}(?:\.\d+)*|[A-Za-z](?:\.\d+)*|[ivxIVX]{2,4})[.)\]]?"
)
SECTION_NUMBER = re.compile(
    r"(\d{1,2}(?:\.[1-9]\d?)*|[A-Z](?:\.\d{1,2})+|[IVX]+(?=\.)|[A-Z](?=\.))\.? (?=[^\W\d])"
)
CITATION_KEY = re.compile(r"\[[\w+ ]{1,12}\] ")
NOTE_MARK = re.compile(r"[⁰¹²³⁴-⁹*∗†‡§¶]|\d{1,3}[ .)]?[^\W\d]")
NOTE_CALL = re.compile(
    r"(?:(?<=[^\W\d_⁰¹²³⁴-⁹]{4})|(?<=\D[.,;:”])) ?⁽?[⁰¹²³⁴-⁹]+"
    r"(?:[,–⁻] ?[⁰¹²³⁴-⁹]+)*(?:⁾|(?![^\s.,;:)]))"
)
LEADER = re.compile(r"(?:[.·…_] ?){4}\s*(?:[A-Z]?-?\d+(?:[-–.]\d+)?|[ivxlc]+)$")
YEAR = re.compile(r"\b(?:1[89]|20)\d\d[a-z]?\b")
CAPTION = re.compile(
    r"(?i:fig(?:ure|ura|uur|ur)?|tab(?:le|leau|elle|ella|ela|la|el|ulka)?|abb(?:ildung)?|chart"
    r"|exhibit|listing|algorithm|scheme|plate|photo|box|gr[aá]fico|cuadro|rys(?:unek)?|şekil"
    r"|рис(?:унок)?|таблица|图|圖|図|表|그림|표|شكل|جدول)"
    r"\.? ?(?:[A-Z]?\d+(?:[-–.]\d+)*[a-z]?|[IVX]+)\b ?(?P<next>.?)"
)


def _heading(names: str) -> re.Pattern[str]:
    return re.compile(rf"(?i)(?:[\dIVX]+\.? )?(?:{names}) ?[:.：]?")


ABSTRACT = _heading(
    "abstract|(?:executive )?summary|résumé|zusammenfassung|kurzfassung|resumen|resumo|riassunto"
    "|sommario|samenvatting|streszczenie|özet|аннотация|摘 ?要|概要|요약|초록|ملخص"
)
CONTENTS = _heading(
    "(?:table of )?contents|list of (?:figures|tables)|index|sommaire|table des matières|inhalt"
    "|(?:inhalts|stichwort|symbol|abbildungs|tabellen)verzeichnis|[ií]ndice|contenido|sumário"
    "|inhoud(?:sopgave)?|spis treści|içindekiler|содержание|оглавление|目 ?[录錄次]|목차"
)
REFERENCES = _heading(
    r"(?:selected )?(?:references?(?: and notes| cited| list)?|bibliogra\w+)|literatur[ae]?"
    r"|(?:works|literature) cited|(?:literatur|quellen)verzeichnis|quellen"
    r"|r[ée]f[eé]r[eê]n[cz]\w+(?: bibliogr\w+)?"
    r"|riferimenti\w*|kaynak(?:ça|lar)|(?:список )?литератур[аы]|参考文献|參考文獻|참고 ?문헌"
    "|المراجع"
)
_THANKS = "acknowledge?ments?|remerciements|danksagung(?:en)?|agradecimi?entos|ringraziamenti"
CREDITS = _heading(
    rf"{_THANKS}|致谢|謝辞|(?:competing|conflicts? of) interests?|about the authors?"
    r"|authors?['’s]* (?:contributions?|details|information)|disclaimer"
)
IMPRINT = re.compile(
    r"(?i)©|\bcopyright (?:\(?c\)? ?)?\d|all rights reserved|creative ?commons|\bis[bs]n\b"
    r"|permission to (?:make|copy)|\bdoi[:.]|correspond(?:ing author|ence(?: should|:))"
    r"|^(?:key ?words?|index terms|mots[- ]cl[ée]s|schlüsselwörter|palabras clave|citation|editor"
    r"|received|accepted|published|categories and subject descriptors|general terms|ccs concepts"
    rf"|funding|competing interests|{_THANKS})\b ?[:.—–\d]"
)
ADDRESS = re.compile(r"[\w}]@\w|(?i:universi|institut|department|laborator|college|school of)")


def is_address(text: str) -> bool:
    """Of an author: mostly names, among them an institution's, or with an e-mail address."""
    words = text.split()
    is_named = sum(not word[0].islower() or "@" in word for word in words) > 0.6 * len(words)
    return is_named and bool(ADDRESS.search(text))


def is_finished(text: str) -> bool:
    """Whether it ends as a sentence does."""
    if text[-1:].isalpha():
        return False
    return bool(_FINISHED.search(text[-30:])) and not _ABBREVIATED.search(text[-8:])


def _sentence_ends(text: str) -> Iterator[int]:
    for stop in _STOPS.finditer(text):
        end, following = stop.start() + len(stop[0].rstrip()), text[stop.end() : stop.end() + 1]
        if is_finished(text[max(0, end - 30) : end]) and not following.islower():
            yield end


def first_sentence_end(text: str) -> int:
    return next(_sentence_ends(text), len(text))


def last_sentence_end(text: str) -> int:
    """Before the end of the text, or else 0."""
    return max(_sentence_ends(text), default=0)


def count_words(text: str) -> int:
    """In a script without spaces, two characters count as a word."""
    return len(_WORD.findall(text)) + _count_unspaced(text) // 2


def _count_unspaced(text: str) -> int:
    return 0 if text.isascii() else len(UNSPACED.findall(text))


def reads_as_prose(text: str) -> bool:
    """It is made of words, which are not mostly names, and it holds a sentence or is long."""
    opening = text[:400]
    words = _WORD.findall(opening)
    count = len(words) + _count_unspaced(opening) // 2
    if count < 4 or len("".join(words)) < 0.4 * len(opening):
        return False
    if sum(map(str.isupper, map(itemgetter(0), words))) > 0.65 * len(words):
        return False
    return count >= 25 or is_finished(text) or (count >= 10 and bool(_STOPS.search(opening)))
