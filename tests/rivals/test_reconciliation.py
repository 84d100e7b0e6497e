from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from selshift.analysis.rivals.species import read_species
from selshift.analysis.rivals.weakness import labelled_supports
from selshift.formats.writers import newick_text
from selshift.phylogeny.reconciliation import Species
from selshift.runtime.errors import SelShiftError
from selshift.runtime.job import Job
from tests.rivals.samples import clades, tree_of
from tests.support import ladder, random_tree

YEASTS = tree_of("(((S_cer,S_par),S_bay),K_lac);")
quick = settings(max_examples=30, deadline=None, derandomize=True)


def family(seed, genes):
    rng = np.random.default_rng(seed)
    tree = random_tree(rng, genes)
    species = rng.permutation(np.r_[0:4, rng.integers(4, size=genes - 4)])
    of_gene = {name: f"t{s}" for name, s in zip(tree.tip_names, species, strict=True)}
    return rng, tree, Species(random_tree(rng, 4), of_gene)


@quick
@given(st.integers(0, 10**6), st.integers(4, 12))
def test_events_agree_with_the_textbook(seed, genes):
    _, tree, species = family(seed, genes)
    taxa = species.tree
    sets = [set(taxa.tip_names[taxa.rows(n)]) for n in range(taxa.num_nodes)]

    def above(node):
        present = {species.of_gene[name] for name in tree.tip_names[tree.rows(node)]}
        return sum(present <= clade for clade in sets)

    duplications, losses = [], 0
    for node in np.flatnonzero(~tree.is_tip):
        steps = [above(child) - above(node) for child in tree.children(node)]
        duplications += [node] * (0 in steps)
        losses += sum(steps) - 2 * (0 not in steps)
    events = species.events(tree)
    assert (events.duplications.tolist(), events.losses) == (duplications, losses)


def test_duplications_agree_with_ete3():
    from ete3 import PhyloTree

    for seed in range(5):
        _, tree, species = family(seed, 8)
        genes = PhyloTree(newick_text(tree), sp_naming_function=species.of_gene.get)
        taxa = PhyloTree(newick_text(species.tree), sp_naming_function=str)
        theirs = [e for e in genes.reconcile(taxa)[1] if e.etype == "D"]
        assert len(species.events(tree).duplications) == len(theirs)


@quick
@given(st.integers(0, 10**6), st.integers(5, 12))
def test_rearranging_keeps_strong_clades_and_never_costs_more(seed, genes):
    rng, tree, species = family(seed, genes)
    weak = np.flatnonzero(rng.random(tree.num_nodes) < 0.6).tolist()
    reconciled = species.reconciled(tree, weak, Job())
    assert clades(tree, set(range(tree.num_nodes)) - set(weak)) <= clades(reconciled)
    saved = species.events(tree).cost - species.events(reconciled).cost
    assert saved >= 0
    assert (saved > 0) == (clades(tree) != clades(reconciled))


def test_only_the_weak_paralogue_clade_is_mended():
    tree = tree_of(
        "((((S_cer_1,S_bay_1)40,S_par_1)99,((S_cer_2,S_bay_2)95,S_par_2)99)100,K_lac_0);"
    )
    species = read_species(tree.tip_names, YEASTS)
    weak = [node for node, support in labelled_supports(tree).items() if support < 0.8]
    reconciled = species.reconciled(tree, weak, Job())
    assert {"S_cer_1S_par_1", "S_bay_2S_cer_2"} <= clades(reconciled)
    counts = [(len(e.duplications), e.losses) for e in map(species.events, (tree, reconciled))]
    assert counts == [(3, 6), (2, 3)]


def test_doubt_in_the_species_tree_needs_no_duplication():
    species = Species(tree_of("((A,B,C),D);"), {name: name for name in "ABCD"})
    assert species.events(tree_of("(((A,C),B),D);")).cost == 0


def test_a_deep_tree():
    tree = ladder(1500)
    assert Species(tree, {name: name for name in tree.tip_names}).events(tree).cost == 0


def test_species_are_found_in_names_or_in_a_table(tmp_path):
    genes = ["MAL12|S cer", "s_par-b", "ScIMA1"]
    with pytest.raises(SelShiftError, match="in the name of ScIMA1"):
        read_species(genes, YEASTS)
    (tmp_path / "species.csv").write_text("gene,species\nScIMA1,S cer\n")
    found = read_species(genes, YEASTS, tmp_path / "species.csv").of_gene
    assert list(found.values()) == ["S_cer", "S_par", "S_cer"]
    with pytest.raises(SelShiftError, match="no 'S_kud'"):
        read_species(genes, YEASTS, {"ScIMA1": "S_kud"})


@pytest.mark.parametrize(
    ("labels", "supports"),
    [
        (("95", "1", "100"), [0.95, 0.01, 1]),
        (("0.5", "1", ""), [0.5, 1]),
        (("0.9/40", "0.2/100", "1/100"), [0.4, 0.2, 1]),
        (("98", "99", "100"), [0.98, 0.99, 1]),
        (("7", "8", "9"), []),
        (("Primates", "", "N3"), []),
    ],
)
def test_support_labels(labels, supports):
    tree = tree_of("((((A,B),C),D),E);")
    tree = replace(tree, labels=("", *labels, *"ABCDE"))
    assert list(labelled_supports(tree).values()) == pytest.approx(supports)
