"""JSON that every language can read."""

import json
import math
from collections.abc import Mapping
from dataclasses import is_dataclass
from typing import Any

import numpy as np


def json_bytes(record: Any, indent: int | None = 2) -> bytes:
    """UTF-8 JSON from mappings, sequences, dataclasses and arrays. NaN and infinity are null."""
    text = json.dumps(_plain(record), indent=indent, ensure_ascii=False, allow_nan=False)
    return (text + "\n").encode(errors="replace")  # A file's name need not be valid Unicode.


def _plain(value: Any) -> Any:
    if isinstance(value, str):
        return value
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if is_dataclass(value):
        value = vars(value)
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
