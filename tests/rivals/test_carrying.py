import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from selshift.analysis.inputs.carrying import carry
from selshift.data.painting import Painting
from selshift.data.tree_edits import ladderise, reroot
from selshift.phylogeny.clades import CladeMatch, rooted_like
from selshift.phylogeny.foreground import (
    conflicting_lengths,
    foreground_age,
    foreground_branches,
    foreground_length,
)
from selshift.phylogeny.splits import splits
from tests.rivals.samples import clades, painted, shuffled, tree_of
from tests.support import ladder, random_painting, random_tree

STEM = "((((A:1,B:1):1,C:2) #1:1,D:3):1,(E:2,F:2):2);"
CLADE = "(((((A:1,B:1):1,C:2):1,G:3) $1:1,D:4):1,(E:2,F:2):3);"
quick = settings(max_examples=40, deadline=None, derandomize=True)


def carried_to(old, new):
    (tree, painting), rival = painted(old), tree_of(new)
    carried = carry(tree, painting, rival)
    gained = conflicting_lengths(tree, painting, rival, carried.stand_ins)
    conflicts = {name: g for name, g in zip(tree.tip_names, gained, strict=True) if g}
    said = " ".join(notice.text for notice in carried.notices if notice.warning)
    return clades(rival, foreground_branches(carried.painting)), conflicts, said


@pytest.mark.parametrize(
    ("rival", "foreground", "conflicts", "said"),
    [
        ("((((A,C),B),D),(E,F));", "ABC", {}, ""),
        ("(((B,C),D),((A,E),F));", "BC", {"A": -1}, "without A"),
        ("(((((A,E),B),C),D),F);", "ABCE", {"E": 1}, "with E"),
    ],
)
def test_the_three_cases_of_the_papers_figure_4(rival, foreground, conflicts, said):
    found = carried_to(STEM, rival)
    assert found[:2] == ({foreground}, conflicts)
    assert said in found[2]
    assert bool(found[2]) == bool(said)


def test_a_change_inside_a_painted_clade_is_no_conflict():
    foreground, conflicts, said = carried_to(CLADE, "((((A,G),(B,C)),D),(E,F));")
    assert foreground == {*"ABCG", "AG", "BC", "ABCG"}
    assert (conflicts, said) == ({}, "")


def test_a_tip_that_leaves_a_painted_clade_loses_all_but_its_own_branch():
    foreground, conflicts, said = carried_to(CLADE, "((((B,C),G),D),((A,E),F));")
    assert foreground == {*"ABCG", "BC", "BCG"}
    assert conflicts == {"A": -3}
    assert "2 separate groups: (B, C and G) and (A)" in said


def test_painted_tips_that_become_sisters_are_reported():
    foreground, _, said = carried_to("(((A #1,B),(C #1,D)),E);", "(((A,C),(B,D)),E);")
    assert foreground == {"A", "C", "AC"}
    assert "(A and C)" in said


def test_paint_on_tips_alone_stays_on_tips():
    old = "((((A #1,B #1),C),(D #1,E)),F);"
    assert carried_to(old, "((((A,D),B),(C,E)),F);")[0] == {*"ABD"}


def test_length_and_age():
    tree, painting = painted(STEM)
    assert foreground_length(tree, painting) == 1
    assert foreground_age(tree, painting) == foreground_age(tree, painting, tree.tips[0]) == 2.5


@quick
@given(st.integers(0, 10**6), st.integers(4, 14), st.booleans())
def test_clades_are_matched_as_sets_of_names(seed, tips, polytomies):
    rng = np.random.default_rng(seed)
    old = random_tree(rng, tips, polytomies=polytomies)
    new = shuffled(rng, old, 2)
    before, after = ([set(t.tip_names[t.rows(n)]) for n in range(t.num_nodes)] for t in (old, new))
    match = CladeMatch(old, new)
    assert match.in_old.tolist() == [before.index(c) if c in before else -1 for c in after]
    for node, clade in enumerate(before):
        likeness = [len(clade & other) / len(clade | other) for other in after]
        assert likeness[match.nearest(node)] == max(likeness[1:])


@quick
@given(st.integers(0, 10**6), st.integers(4, 14), st.booleans())
def test_rooting_recovers_every_shared_clade(seed, tips, polytomies):
    rng = np.random.default_rng(seed)
    model = random_tree(rng, tips, polytomies=polytomies)
    same, exact = rooted_like(reroot(model, int(rng.integers(model.num_nodes))).tree, model)
    assert exact
    assert clades(same) == clades(model)
    assert same.total_length == pytest.approx(model.total_length)
    other = shuffled(rng, model, 2)
    assert splits(rooted_like(other, model)[0]) == splits(other)


@quick
@given(st.integers(0, 10**6), st.integers(6, 14), st.booleans())
def test_carrying_ignores_the_drawing_and_never_loses_a_clade_in_silence(seed, tips, stems):
    rng = np.random.default_rng(seed)
    old = random_tree(rng, tips)
    painting = random_painting(rng, old)
    if stems:
        painting = Painting.blank(old).painted(rng.integers(1, old.num_nodes, 2), 1)
    assert carry(old, painting, old).painting.same_as(painting)
    new = shuffled(rng, old, 2)
    carried, turned = carry(old, painting, new), ladderise(new, small_first=False)
    again = carry(old, painting, turned.tree).painting
    assert np.array_equal(again.branches, carried.painting.branches[turned.sources])
    assert carried.painting.branches.any()
    if not clades(old, painting.origins(old)) <= clades(new):
        assert carried.lacking
        assert carried.notices[0].warning


def test_a_deep_tree():
    old = ladder(3000)
    painting = Painting.blank(old).painted(old.clade(3000), 1)
    new = shuffled(np.random.default_rng(1), old, 1)
    carried = carry(old, painting, rooted_like(new, old)[0])
    assert (carried.painting.branches > 0).sum() >= 1500
