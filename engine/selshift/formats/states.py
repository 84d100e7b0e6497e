"""The words that people use for the states of a trait."""

import math
import re
import unicodedata
from collections.abc import Iterable

_UNKNOWN = {"", "?", "-", "–", "—", "na", "n/a", "n.a", "#n/a", "<na>", "nan", "null"}
_UNKNOWN |= {"nd", "n.d", "unknown", "missing", "no data", "not known", "uncertain"}
_ABSENT = {"0", "no", "false", "absent", "none", "background", "bg", "reference", "control"}
_ABSENT |= {"ancestral", "negative", "non", "nein", "faux", "falsch", "falso"}
_NO, _YES = {"no", "n", "false", "f", "absent"}, {"yes", "y", "true", "t", "present"}
_MOST_NUMBERED_STATES = 12
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060]")
_JOINER = re.compile(r"(?<=\w)[_–-](?=\w)")
_SPACED_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(?: \d{3})+(?:[.,]\d+)?")
_NUMBER = re.compile(r"[+-]?\d{1,15}(?:[.,]\d+)?(?:e[+-]?\d{1,2})?")


def state_key(text: str) -> str | None:
    """One spelling for `Yes` and ` YES`, or `1` and `1.0`; None for an unknown state."""
    plain = _INVISIBLE.sub("", unicodedata.normalize("NFKC", text))
    key = " ".join(plain.split()).casefold().rstrip(".,;").strip("'\"‘’“”")
    if _SPACED_THOUSANDS.fullmatch(key):
        key = key.replace(" ", "")
    if _NUMBER.fullmatch(key):
        return f"{float(key.replace(',', '.')) + 0:.15g}"
    return None if key in _UNKNOWN else _JOINER.sub(" ", key)


def as_digit(key: str) -> str:
    """`0` for any way of saying no, `1` for any way of saying yes, and otherwise the key."""
    return "0" if key in _NO else "1" if key in _YES else key


def is_measurement(key: str) -> bool:
    return bool(_NUMBER.fullmatch(key)) and not float(key).is_integer()


def as_number(text: str) -> float:
    """A measurement, with a decimal point or comma; NaN if it is none."""
    try:
        number = float((state_key(text) or "").replace("−", "-").replace(",", "."))
    except ValueError:
        return math.nan
    return number if abs(number) < 1e100 else math.nan


def are_measurements(words: Iterable[str]) -> bool:
    """Whether words are mostly numbers, with fractions or too many values to be states."""
    known = [as_number(word) for word in words if state_key(word)]
    numbers = [number for number in known if not math.isnan(number)]
    distinct = set(numbers)
    many = len(distinct) > _MOST_NUMBERED_STATES or len(distinct) > max(4, 0.75 * len(numbers))
    fractions = len(distinct) > 2 and not all(number.is_integer() for number in distinct)
    return 2 * len(numbers) > len(known) and (many or fractions)


def absent_state(keys: Iterable[str]) -> str | None:
    """The state whose spelling says that it is the background, if there is one."""
    keys = set(keys)
    for absent, present in ("n", "y"), ("f", "t"):
        if keys == {absent, present}:
            return absent
    negated = {k for k in keys if re.sub(r"^no[nt]? ?", "", k) in keys - {k}}
    return min(keys & _ABSENT or negated, default=None)
