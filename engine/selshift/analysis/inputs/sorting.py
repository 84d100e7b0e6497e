"""Tell which of several files is which, when they come in no order."""

from collections.abc import Sequence
from pathlib import Path
from typing import get_args

from selshift.data.notice import listed
from selshift.formats.alignments import read_sequences
from selshift.formats.files import read_file
from selshift.formats.residues import is_nucleotide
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
        coding = [path for path in found["alignment"] if _is_nucleotide(path)]
        if proteins := [path for path in found["alignment"] if path not in coding]:
            found["alignment"], found["cds"] = proteins, found["cds"] + coding
    if not found["alignment"]:  # Loading them explains why they are no alignment.
        found["alignment"], found["cds"] = found["cds"], []
    for role, rivals in found.items():
        if len(rivals) > 1:
            names = listed(path.name for path in rivals)
            raise SelShiftError(f"{names} each hold {_CONTENTS[role]}. Open only one of them.")
    return {role: files[0] for role, files in found.items() if files}


def _is_nucleotide(path: Path) -> bool:
    return is_nucleotide(read_sequences(read_file(path).text).rows)
