"""The words of subtitles and their speakers, without times and labels of sounds."""

import html
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby

from sentrank.errors import InputError
from sentrank.io.documents.document import Block, Document
from sentrank.io.documents.plain import text_of
from sentrank.schema import BlockKind

_TIME = r"\d+:\d\d?(?::\d\d?)?(?:[.,:]\d+)?"
# The cue's number is on the line before its times.
_SRT_CUE = re.compile(rf"^(?:[ \t]*+\d++[ \t]*+\n)?[ \t]*+{_TIME} *+--?> *+{_TIME}.*", re.MULTILINE)
_STYLING = re.compile(
    r"</?(?:[ibusc](?=[.>])|(?:font|lang|ruby|span|v)\b)[^<>]*+>|<rt>[^<]*+(?:</rt>)?"
    r"|<\d[\d:.]++>|\{\\[^{}]*+\}",
    re.IGNORECASE,
)
_VOICE = re.compile(r"<v(?:\.[^\s<>]*+)?\s++([^<>]++)>")
_SOUND = re.compile(r"(?<!\w)\[[^\[\]\d]{1,60}\](?!:)|[♪♫]+|\([A-Z][A-Z ,'-]{4,60}\)(?=\s*$)")
_SOUND_IN_ROUND_BRACKETS = re.compile(
    r"^\([^().!?\d]{1,40}\)$|\((?:laugh|applau|music|cheer|inaudible|sigh|crosstalk)[a-z ]{0,20}\)",
    re.IGNORECASE,
)
_TURN_MARK = re.compile(r"(?:>>+|[-–—](?![\d-]))\s*")
_LABEL = re.compile(  # Meetings also have "Li, Ann:" and "Ann Li (Sales):".
    r"\[?([^\W\d][\w.'’-]*(?:,? [\w.'’-]+){0,3})(?: \([^()]{1,40}\))?\]?:(?:\s+|$)"
)
_TIMING = re.compile(rf"^[ \t]*+{_TIME} *+--> *+{_TIME}", re.MULTILINE)

Line = tuple[str | None, str]  # A voice, and what it says.


def read_srt(content: bytes, place: str, encoding: str | None) -> Document:
    """Its libraries take a last line that is a number, or a backslash, for markup."""
    before, *cues = _SRT_CUE.split(text_of(content, place, encoding))
    if before.strip() and not cues:
        raise InputError("it has no cue, such as 00:00:01,000 --> 00:00:04,000 and a line of text")
    return _document(cues)


def read_vtt(content: bytes, place: str, encoding: str | None) -> Document:
    import webvtt

    # The library passes over a cue whose times it cannot read. Ours are never used.
    text = _TIMING.sub("00:00.000 --> 00:01.000", text_of(content, place, encoding).lstrip())
    try:
        cues = webvtt.from_string(text)
    except (webvtt.errors.MalformedFileError, webvtt.errors.MalformedCaptionError) as error:
        raise InputError(f"it is no WebVTT file ({error})") from None
    return _document(cue.raw_text for cue in cues.captions)


def _document(cues: Iterable[str]) -> Document:
    # In captions that roll, each cue starts with the last line of the one before.
    lines = [line for line, _ in groupby(line for cue in cues for line in _lines(cue))]
    turns = _turns(lines)
    kind: BlockKind = "turn" if any(speaker for speaker, _ in turns) else "paragraph"
    return Document.of(Block(" ".join(said), kind, speaker=who) for who, said in turns)


def _lines(cue: str) -> Iterator[Line]:
    parts = [None, *_VOICE.split(cue)]
    for voice, said in zip(parts[::2], parts[1::2], strict=True):
        text = _SOUND.sub(" ", _unescaped(_STYLING.sub("", said or "")))
        for line in text.split("\n"):
            if words := _SOUND_IN_ROUND_BRACKETS.sub("", line.strip()).split():
                yield voice and _unescaped(voice).strip(), " ".join(words)


def _unescaped(text: str) -> str:
    return re.sub(r"&#?\w{1,8};", lambda found: html.unescape(found[0]), text)


def _turns(lines: list[Line]) -> list[tuple[str | None, list[str]]]:
    """A label such as "Ann:" names a speaker if it is in capitals, or recurs, or is the rule."""
    parsed = []
    for voice, line in lines:
        mark = _TURN_MARK.match(line)
        line = line[mark.end() :] if mark else line
        label = None if voice else _LABEL.match(line)
        parsed.append((voice, bool(mark), label if label and _is_name(label[1]) else None, line))
    counts = Counter(label[1] for _, _, label, _ in parsed if label)
    is_labelled = len(counts) > 1 and 2 * counts.total() > len(parsed)
    turns: list[tuple[str | None, list[str]]] = []
    for speaker, is_new, label, line in parsed:
        if label and (is_labelled or is_new or label[1].isupper() or counts[label[1]] > 1):
            speaker, line = label[1], line[label.end() :]
        if not turns or (speaker != turns[-1][0] if speaker else is_new):
            turns.append((speaker, []))
        turns[-1][1].extend([line] if line else [])
    return turns


def _is_name(label: str) -> bool:
    words = label.split()
    return not (words[0][0].islower() or words[-1][0].islower())
