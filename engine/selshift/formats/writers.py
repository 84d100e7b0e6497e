"""Alignments and painted trees as text, for SelShift and for other programs."""

import math
import re
from collections.abc import Sequence
from urllib.parse import quote

from selshift.data.alignment import Alignment
from selshift.data.painting import BACKGROUND, UNKNOWN, Painting, default_condition
from selshift.data.trait import Trait
from selshift.data.tree import Tree


def fasta_text(alignment: Alignment) -> str:
    return "".join(f">{n}\n{alignment.sequence(row)}\n" for row, n in enumerate(alignment.names))


def phylip_text(alignment: Alignment) -> str:
    """Sequential PHYLIP with `plain_names`, as PAML, HyPhy and IQ-TREE read it."""
    names = plain_names(alignment.names)
    width = max(10, *map(len, names))
    rows = (f"{name:{width}}  {alignment.sequence(row)}\n" for row, name in enumerate(names))
    return f"{len(names)} {alignment.num_sites * alignment.alphabet.width}\n{''.join(rows)}"


def newick_text(tree: Tree) -> str:
    return _newick(tree, [_quoted(label) for label in tree.labels])


def nhx_text(tree: Tree, painting: Painting) -> str:
    """Newick with `Condition=` on every node, which keeps names, support, lengths and paint."""
    if painting.trait:
        return _measured_text(tree, painting.trait)
    tags = {UNKNOWN: "[&&NHX:Condition=NA]"}
    for index, condition in enumerate(painting.conditions):
        named = condition.name != default_condition(index).name
        name = f":ConditionName={quote(condition.name, safe='')}" if named else ""
        tags[index] = f"[&&NHX:Condition={index}{name}]"
    labels = [_quoted(label) for label in tree.labels]
    return _newick(tree, labels, [tags[index] for index in painting.branches.tolist()])


def _measured_text(tree: Tree, trait: Trait) -> str:
    """`Trait=` on each tip. The first also has the trait's name and scale."""
    comments, about = [""] * tree.num_nodes, f":TraitName={quote(trait.name, safe='')}"
    about += f":TraitScale={trait.scale}"
    for tip, name in zip(tree.tips.tolist(), tree.tip_names, strict=True):
        comments[tip], about = f"[&&NHX:Trait={trait.values.get(name, 'NA')}{about}]", ""
    return _newick(tree, [_quoted(label) for label in tree.labels], comments)


def paml_text(tree: Tree, painting: Painting) -> str:
    """A tree file for codeml. It allows no gap in the marks, so unused conditions are skipped."""
    painting.require_conditions("A tree for codeml")
    used = sorted({index for index in painting.branches[1:].tolist() if index > BACKGROUND})
    marks = {index: f" #{number}" for number, index in enumerate(used, 1)}
    return f"{tree.num_tips} 1\n{_newick(tree, _marked_labels(tree, painting, marks))}"


def hyphy_text(tree: Tree, painting: Painting) -> str:
    """Newick with the condition's name in braces after each foreground branch."""
    painting.require_conditions("A tree for HyPhy")
    names = plain_names([condition.name for condition in painting.conditions])
    marks = {index: f"{{{name}}}" for index, name in enumerate(names) if index > BACKGROUND}
    return _newick(tree, _marked_labels(tree, painting, marks))


def plain_names(names: Sequence[str]) -> list[str]:
    """Distinct names of letters, digits and underscores, which every program accepts."""
    plain = {name: re.sub(r"\W", "_", name, flags=re.ASCII) for name in names}
    taken = {name for name in names if plain[name] == name}
    repeats: dict[str, int] = {}
    for name in sorted(plain.keys() - taken):
        stem = plain[name]
        while plain[name] in taken:
            repeats[stem] = repeats.get(stem, 1) + 1
            plain[name] = f"{stem}_{repeats[stem]}"
        taken.add(plain[name])
    return [plain[name] for name in names]


def _marked_labels(tree: Tree, painting: Painting, marks: dict[int, str]) -> list[str]:
    """Plain tip names and marks. Support is left out, since HyPhy takes it for a node's name."""
    labels = [marks.get(index, "") for index in painting.branches.tolist()]
    labels[0] = ""
    for tip, name in zip(tree.tips.tolist(), plain_names(tree.tip_names), strict=True):
        labels[tip] = name + labels[tip]
    return labels


def _quoted(label: str) -> str:
    if re.search(r"""[\s()\[\]{}:;,'"‘“#$=]""", label):
        return "'" + label.replace("'", "''") + "'"
    return label


def _newick(tree: Tree, labels: Sequence[str], comments: Sequence[str] | None = None) -> str:
    parents, is_tip = tree.parents.tolist(), tree.is_tip.tolist()
    lengths = ["" if math.isnan(length) else f":{length!r}" for length in tree.lengths.tolist()]
    lengths[0] = ""
    ends = list(map("".join, zip(labels, lengths, comments or [""] * len(labels), strict=True)))
    pieces = []
    for node, next_parent in enumerate([*parents[1:], -1]):
        if not is_tip[node]:
            pieces.append("(")
            continue
        pieces.append(ends[node])
        above = parents[node]
        while above != next_parent:
            pieces.append(")" + ends[above])
            above = parents[above]
        pieces.append("," if above >= 0 else ";\n")
    return "".join(pieces)
