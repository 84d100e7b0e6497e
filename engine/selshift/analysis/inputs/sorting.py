"""Tell which of several files is which, when they come in no order."""

from collections.abc import Sequence
from pathlib import Path
from typing import get_args

from selshift.data.notice import listed
from selshift.formats.alignments import read_sequences
from selshift.formats.files import about, read_file
from selshift.formats.residues import is_aligned, is_nucleotide
from selshift.formats.roles import Role, roles_of
from selshift.runtime.errors import SelShiftError

_CONTENTS = {"alignment": "sequences", "tree": "a tree", "traits": "a table", "cds": "sequences"}


def sort_files(paths: Sequence[Path]) -> dict[Role, Path]:
    """The file for each role that any of them has. Two files for one role are refused."""
    found: dict[Role, list[Path]] = {role: [] for role in get_args(Role)}
    for path in dict.fromkeys(paths):
        for role in roles_of(path):
            found[role].append(path)
    # A tree in a file of its own is meant to replace one that follows the sequences.
    found["tree"] = [p for p in found["tree"] if p not in found["alignment"]] or found["tree"]
    if len(found["alignment"]) > 1:
        kinds = {path: _likeness_to_cds(path) for path in found["alignment"]}
        least = min(kinds.values())
        found["alignment"] = [path for path, kind in kinds.items() if kind == least]
        found["cds"] = [path for path, kind in kinds.items() if kind > least]
    for role, rivals in found.items():
        if len(rivals) > 1:
            names = listed(path.name for path in rivals)
            raise SelShiftError(f"{names} each hold {_CONTENTS[role]}. Open only one of them.")
    return {role: files[0] for role, files in found.items() if files}


def _likeness_to_cds(path: Path) -> int:
    """0 for proteins, 1 for aligned nucleotides, and 2 for unaligned ones."""
    file = read_file(path)
    with about(file.name):
        rows = read_sequences(file.text).rows
    return 2 - is_aligned(rows) if is_nucleotide(rows) else 0
