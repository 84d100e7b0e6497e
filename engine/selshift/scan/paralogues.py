"""What becomes of a species that has several sequences in a gene."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from selshift.analysis.inputs.names import NameRule, name_key
from selshift.data.notice import Notice, listed
from selshift.formats.alignments import distinct
from selshift.formats.rows import Row, Sequences
from selshift.scan.settings import Paralogues

_COPY_NUMBER = re.compile(r"_\d+$")


def one_for_each_species(
    sequences: Sequences, species: Sequence[str], rule: NameRule, policy: Paralogues
) -> tuple[Sequences, list[str]]:
    """The sequences without paralogues, and the species that had them."""
    sequences = distinct(replace(sequences, rows=_numbered(sequences.rows)))
    # The user's own pairs choose among the copies.
    free = [name for name in sequences.names if name not in rule.pairs]
    species_of = _species_of(free, species)
    groups = defaultdict(list)
    for row in sequences.rows:
        if row[0] in species_of:
            groups[species_of[row[0]]].append(row)
    copies = {tip: rows for tip, rows in groups.items() if len(rows) > 1}
    if not copies:
        return sequences, []

    rows = []
    for row in sequences.rows:
        tip = species_of.get(row[0], "")
        if tip not in copies:
            rows.append(row)
        elif policy == "longest" and row == max(copies[tip], key=_completeness):
            rows.append((tip, row[1]))
    action = "Kept only the longest" if policy == "longest" else "Left out all"
    text = f"{action} of the several sequences of {listed(copies)}."
    notices = [*sequences.notices, Notice("pruned", text, warning=True)]
    return replace(sequences, rows=rows, notices=notices), list(copies)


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


def _completeness(row: Row) -> tuple[int, bytes]:
    """Ties go by the residues, so that the order of the file does not matter."""
    residues = row[1].translate(None, b"-?X!")
    is_nucleotide = not residues.translate(None, b"ACGTUNRYSWKMBDHV.*")
    return len(residues) - residues.count(b"N") * is_nucleotide, row[1]
