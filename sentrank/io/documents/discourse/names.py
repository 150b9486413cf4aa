"""Which files hold discourse structure. Every run asks, so this imports none of the readers."""

_GRAPHBANK = ("-annotation", "-annotation.txt")
# In order of preference.
ENDINGS = (".rs4", ".rs3", ".dis", ".rsd", ".edu.txt.dep", ".dep", *_GRAPHBANK)


def is_discourse_file(name: str) -> bool:
    return name.lower().endswith(ENDINGS)


def companions(location: str) -> tuple[str, ...]:
    """Where a GraphBank annotation's text may be. That file is no document of its own."""
    if not is_discourse_file(location):
        return ()
    stem, ending = split_ending(location)
    return (stem, f"{stem}.txt") if ending in _GRAPHBANK else ()


def split_ending(location: str) -> tuple[str, str]:
    ending = next(ending for ending in ENDINGS if location.lower().endswith(ending))
    return location[: -len(ending)], ending
