"""What becomes of a species that has several sequences in a gene."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from selshift.analysis.inputs.choices import Choices
from selshift.analysis.inputs.names import NameRule, name_key
from selshift.data.notice import Notice, listed
from selshift.formats.alignments import distinct
from selshift.formats.residues import standardise
from selshift.formats.rows import Row, Sequences
from selshift.scan.settings import Paralogues

_COPY_NUMBER = re.compile(r"_\d+$")


def one_for_each_species(
    sequences: Sequences, species: Sequence[str], choices: Choices, policy: Paralogues
) -> tuple[Sequences, list[str]]:
    """The sequences without paralogues, and the species that had them."""
    sequences = distinct(replace(sequences, rows=_numbered(sequences.rows)))
    # The user's own pairs choose among the copies.
    free = [name for name in sequences.names if name not in choices.pairs]
    species_of = _species_of(free, species)
    counts = Counter(species_of.values())
    if len(counts) == len(species_of):
        return sequences, []

    # First, since dots may stand for the residues of a sequence that is about to go.
    blanks = b"-!N" if standardise(sequences, threading=choices.cds is not None) else b"-!X"
    rows, copies = [], defaultdict(list)
    for name, residues in sequences.rows:
        if counts[species_of.get(name, "")] < 2:
            rows.append((name, residues))
        elif length := len(residues.translate(None, blanks)):
            copies[species_of[name]].append((length, residues))
    copied = [tip for tip, found in copies.items() if len(found) > 1]
    kept = [tip for tip in copies if policy == "longest" or len(copies[tip]) == 1]
    # Ties go by the residues, so that the order of the file does not matter.
    rows += [(tip, max(copies[tip])[1]) for tip in kept]
    action = "Kept only the longest" if policy == "longest" else "Left out all"
    notice = Notice("pruned", f"{action} of the sequences of {listed(copied)}.", warning=True)
    return Sequences(
        rows, sequences.format, {}, sequences.notices + [notice] * bool(copied)
    ), copied


def _numbered(rows: list[Row]) -> list[Row]:
    """Different sequences of one name are told apart as `name` and `name|2`."""
    if len({name for name, _ in rows}) == len(rows):
        return rows
    seen: Counter[str] = Counter()
    numbered = []
    for name, residues in dict.fromkeys(rows):
        seen[name] += 1
        numbered.append((name if seen[name] == 1 else f"{name}|{seen[name]}", residues))
    return numbered


def _species_of(names: Sequence[str], species: Sequence[str]) -> dict[str, str]:
    found = NameRule().paired(species, names, shared=True)[0]
    if spare := [name for name in names if name not in found]:
        by_key = {name_key(tip): tip for tip in species}
        for name in spare:
            if tip := by_key.get(_COPY_NUMBER.sub("", name_key(name))):
                found[name] = tip
    return found
