"""The words that people use for the states of a trait."""

import re
from collections.abc import Iterable

_UNKNOWN = {"", "?", "-", "–", "—", ".", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null"}
_UNKNOWN |= {"nd", "n.d.", "unknown", "missing", "no data", "not known", "uncertain"}
_ABSENT = {"0", "no", "false", "absent", "none", "background", "bg", "reference", "control"}
_ABSENT |= {"ancestral", "negative", "non", "nein", "faux", "falsch", "falso"}
_NUMBER = re.compile(r"[+-]?\d{1,15}(?:[.,]\d+)?(?:e[+-]?\d{1,2})?")


def state_key(text: str) -> str | None:
    """One spelling for `Yes` and ` YES`, or `1` and `1.0`; None for an unknown state."""
    key = " ".join(text.split()).casefold()
    if _NUMBER.fullmatch(key):
        return f"{float(key.replace(',', '.')) + 0:.15g}"
    return None if key in _UNKNOWN else key.replace("_", " ")


def is_measurement(key: str) -> bool:
    return bool(_NUMBER.fullmatch(key)) and not float(key).is_integer()


def absent_state(keys: Iterable[str]) -> str | None:
    """The state whose spelling says that it is the background, if there is one."""
    keys = set(keys)
    for absent, present in ("n", "y"), ("f", "t"):
        if keys == {absent, present}:
            return absent
    negated = {k for k in keys if re.sub(r"^no[nt]?[ -]?", "", k) in keys - {k}}
    return min(keys & _ABSENT or negated, default=None)
