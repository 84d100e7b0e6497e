"""Read a species tree, and find each gene's species."""

from collections.abc import Sequence
from typing import Any

from selshift.analysis.inputs.names import NameRule, name_key
from selshift.analysis.inputs.reading import Reader
from selshift.data.notice import Notice, counted, listed
from selshift.data.tree import Tree
from selshift.phylogeny.reconciliation import Species
from selshift.runtime.errors import SelShiftError

_MOST_WORDS = 24


def read_species(genes: Sequence[str], species_tree: Any, table: Any = None) -> Species:
    """A gene's species is the one in its name, unless a table of gene and species says otherwise.

    Args:
        species_tree: A file's path or an ete3 tree.
        table: A file's path, or a mapping.
    """
    reader = Reader()
    tree = reader.tree(species_tree, None).tree
    species = {name_key(name): name for name in tree.tip_names}
    of_gene = {gene: found for gene in genes if (found := _named_in(gene, species))}
    if table is not None:
        rows = [row for sheet in reader.tables(table).values() for row in sheet if len(row) > 1]
        said = {row[0]: row[1] for row in rows}
        for gene, name in NameRule().paired(list(said), genes, shared=False)[0].items():
            if name_key(said[name]) not in species:
                raise SelShiftError(
                    f"The species tree has no {said[name]!r}, the species of {gene}."
                )
            of_gene[gene] = species[name_key(said[name])]
    if unplaced := [gene for gene in genes if gene not in of_gene]:
        raise SelShiftError(
            f"No single species of the species tree is in the name of {listed(unplaced, 4)}. "
            "Give a table with a gene and its species on each line (--species FILE)."
        )
    return Species(tree, of_gene)


def events_notice(species: Species, genes: Tree) -> Notice:
    events = species.events(genes)
    text = (
        "Against the species tree, the gene tree needs "
        f"{counted(len(events.duplications), 'duplication')} and "
        f"{counted(events.losses, 'loss', 'losses')}."
    )
    trees = {"gene tree": genes, "species tree": species.tree}
    if unrooted := [kind for kind, tree in trees.items() if tree.num_children[0] > 2]:
        text += f" These depend on the roots, and the {' and the '.join(unrooted)} may be unrooted."
    return Notice("method", text, warning=bool(unrooted))


def _named_in(gene: str, species: dict[str, str]) -> str | None:
    """The species whose name is the longest run of the gene's words, if there is just one."""
    words = name_key(gene).split("_")[:_MOST_WORDS]
    for count in range(len(words), 0, -1):
        runs = {"_".join(words[start : start + count]) for start in range(len(words) - count + 1)}
        if found := runs & species.keys():
            return species[found.pop()] if len(found) == 1 else None
    return None
