"""The formulas of Word and PowerPoint, each on one line."""

from typing import Any

from sentrank.io.documents.packages import attribute, local_name
from sentrank.io.documents.runs import operand, power

# The Symbol font has its own signs in place of these characters.
_IN_SYMBOL_FONT = str.maketrans(
    "abcdefghijklmnopqrstuvwxyzDFGLPQSWXY\xa3\xa5\xac\xae\xb3\xb4\xb7\xb8\xb9\xbb\xd6\xe5-",
    "αβχδεφγηιϕκλμνοπθρστυϖωξψζΔΦΓΛΠΘΣΩΞΨ≤∞←→≥×•÷≠≈√∑−",
)


def formula_text(element: Any) -> str:
    name = local_name(element.tag)
    if name == "t":
        return element.text or ""
    if name == "del" or name.endswith("Pr"):
        return ""
    parts = [(local_name(child.tag), formula_text(child)) for child in element]
    part, terms = dict(parts), [text for kind, text in parts if kind == "e"]

    def sign(key: str, default: str) -> str:
        return attribute(element.find(f"{{*}}{name}Pr/{{*}}{key}"), "val", default)

    below, above = part.get("sub", ""), part.get("sup", "")
    scripts = (below and f"_{operand(below)}") + (above and power(above))
    match name:
        case "f":
            return f"{operand(part.get('num', ''))}/{operand(part.get('den', ''))}"
        case "sSub" | "sSup" | "sSubSup":
            return "".join(terms) + scripts
        case "rad":
            return f"{power(part.get('deg', ''))}√{operand(''.join(terms))}"
        case "nary":
            return f"{sign('chr', '∫')}{scripts} {''.join(terms)}"
        case "d":
            return sign("begChr", "(") + sign("sepChr", "|").join(terms) + sign("endChr", ")")
        case "func" | "limLow" | "limUpp" | "eqArr" | "m" | "mr" | "oMathPara":
            return " ".join(text for _, text in parts if text)
    return "".join(text for _, text in parts)


def symbol_text(font: str, code: str) -> str:
    """A character that was inserted from a font. Those of Wingdings and the like are pictures."""
    number = int(code or "20", 16)
    if font == "Symbol":
        return chr(number & 0xFF).translate(_IN_SYMBOL_FONT)
    return " " if 0xD800 <= number <= 0xF8FF or "dings" in font else chr(number)
