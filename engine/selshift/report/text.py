"""Users' names as they are shown."""

import re

_UNPRINTABLE = re.compile("[\x00-\x20\x7f-\x9f\ud800-\udfff\ufffe\uffff\u2028\u2029]+")
_SPECIES = re.compile(r"[A-Z][a-z]+[ _][a-z]{3,}([ _][a-z]{3,})?")


def one_line(text: str, most: int | None = None) -> str:
    """Text without line breaks or control characters, cut in the middle if longer than `most`."""
    line = _UNPRINTABLE.sub(" ", text).strip()
    if most is None or len(line) <= most:
        return line
    return f"{line[: most - 1 - most // 3]}…{line[len(line) - most // 3 :]}"


def is_species(name: str) -> bool:
    """Whether a name looks like Genus_species, and so is set in italics."""
    return bool(_SPECIES.fullmatch(name))
