"""What SelShift did to the user's data, as values."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

Topic = Literal["read", "matched", "masked", "pruned", "painted", "refitted", "method"]


@dataclass(frozen=True)
class Notice:
    """One line of the input report. A warning is one that may change the user's conclusion."""

    topic: Topic
    text: str
    warning: bool = False


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """'1 tip', '2,000 tips'."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listed(items: Iterable[object], most: int = 8) -> str:
    """'a, b and c', or 'a, b and 5 more'."""
    words = [str(item) for item in items]
    if len(words) > most:
        words[most:] = [f"{len(words) - most:,} more"]
    return f"{', '.join(words[:-1])} and {words[-1]}" if len(words) > 1 else "".join(words)
