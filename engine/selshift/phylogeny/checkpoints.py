"""A search's state on disk, under a name that only the same search will ask for."""

import hashlib
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np

from selshift.phylogeny.climbing import Unsettled
from selshift.phylogeny.search import SearchState
from selshift.phylogeny.topology import Topology
from selshift.runtime.files import PathLike, write_file
from selshift.version import __version__

EVERY_SECONDS = 5.0

_PROGRESS = "lnl", "fitted_lnl", "stage", "unsettled", "trials", "failures", "successes"


@dataclass
class _Saved:
    links: list[list[int]]
    lengths: list[list[float]]
    values: list[float]
    lnl: float
    fitted_lnl: float
    stage: int
    unsettled: Unsettled
    trials: int
    failures: int
    successes: int


class Checkpoint:
    """With no folder, it keeps nothing.

    Args:
        identity: All that decides the search: the data, the model, the options and the seed.
    """

    def __init__(self, folder: PathLike | None, *identity: object) -> None:
        digest = hashlib.sha256(__version__.encode())
        for part in identity:
            digest.update(part.tobytes() if isinstance(part, np.ndarray) else repr(part).encode())
        name = f"search-{digest.hexdigest()[:16]}.checkpoint"
        self._path = None if folder is None else Path(folder) / name
        self._saved_at = time.monotonic()

    def load(self) -> SearchState | None:
        """None if there is none, or if it is not as it was written."""
        try:
            checksum, _, text = (self._path.read_bytes() if self._path else b"").partition(b"\n")
        except OSError:
            return None
        if checksum != _checksum(text):
            return None
        saved = msgspec.json.decode(text, type=_Saved)
        topology = Topology(np.array(saved.links), np.array(saved.lengths))
        progress = {name: getattr(saved, name) for name in _PROGRESS}
        return SearchState(topology, np.array(saved.values), **progress)

    def save(self, state: SearchState, now: bool = False) -> None:
        """Every few seconds, unless it must be `now`."""
        if not self._path or not (now or time.monotonic() - self._saved_at >= EVERY_SECONDS):
            return
        assert state.values is not None
        arrays = state.topology.links, state.topology.lengths, state.values
        links, lengths, values = (array.tolist() for array in arrays)
        progress = {name: getattr(state, name) for name in _PROGRESS}
        text = msgspec.json.encode(_Saved(links, lengths, values, **progress))
        write_file(self._path, _checksum(text) + b"\n" + text)
        self._saved_at = time.monotonic()

    def remove(self) -> None:
        with suppress(OSError):
            if self._path:
                self._path.unlink()


def _checksum(text: bytes) -> bytes:
    return hashlib.sha256(text).hexdigest().encode()
