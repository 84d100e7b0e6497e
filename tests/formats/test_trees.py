import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from selshift.data.painting import UNKNOWN, Painting
from selshift.formats.trees import TreeFile
from selshift.formats.writers import hyphy_text, newick_text, nhx_text, paml_text, plain_names
from selshift.runtime.errors import SelShiftError
from tests.support import ladder, random_painting, random_tree

seeds = st.integers(0, 2**32)
characters = st.characters(exclude_categories=["C", "Z"]) | st.sampled_from(" #$1{}[]'\"(),:;")
names = st.text(characters, min_size=1, max_size=8).filter(lambda name: name == name.strip())


def read(text, number=1):
    return TreeFile(text).read(number)


def paint(text):
    return read(text).painting.branches.tolist()


@given(seeds, st.lists(names, min_size=4, max_size=8, unique=True), names)
def test_nhx_keeps_names_lengths_and_paint(seed, tips, condition):
    rng = np.random.default_rng(seed)
    tree = random_tree(rng, len(tips), polytomies=True)
    labels = iter(tips)
    tree = replace(tree, labels=tuple(next(labels) if tip else "95/100" for tip in tree.is_tip))
    branches = random_painting(rng, tree, 3).painted(tree.tips[0], UNKNOWN).branches.copy()
    branches[tree.tips[1]] = 2
    painting = Painting.of(branches, ["", "", condition])
    back = read(nhx_text(tree, painting))
    assert back.tree.same_as(tree)
    assert back.painting.same_as(painting)
    assert back.painting.conditions == painting.conditions


@pytest.mark.parametrize("write", [paml_text, hyphy_text])
@given(seed=seeds)
def test_paml_and_hyphy_notation_is_read_back(write, seed):
    rng = np.random.default_rng(seed)
    tree = random_tree(rng, 12, polytomies=True)
    painting = random_painting(rng, tree, 3)
    back = read(write(tree, painting))
    assert back.tree.same_as(tree)
    assert back.painting.same_as(painting)


@given(seeds)
def test_agrees_with_ete3(seed):
    ete3 = pytest.importorskip("ete3")
    text = newick_text(random_tree(np.random.default_rng(seed), 9, polytomies=True))
    theirs, ours = list(ete3.Tree(text).traverse("preorder")), read(text).tree
    assert [node.name for node in theirs] == list(ours.labels)
    assert [len(node.children) for node in theirs] == ours.num_children.tolist()
    assert [node.dist for node in theirs] == ours.lengths.tolist()


def test_a_deep_ladder_needs_no_recursion():
    tree = ladder(20_000)
    assert read(newick_text(tree)).tree.same_as(tree)


@pytest.mark.parametrize(
    "text",
    [
        "((a #1,b #1) #1,c);",
        "((a#1:1e-2,b:0.2#1)#1 : 0.3,c:0.1)",
        "((a # 1,b '#1') '#1',c);",
        "(('a #1','b#1')95#1,c);",
        "3 1\n((a,b) $1,c #0);\n// notes",
        "((a{Test},b{Test})Node2{Test},c{Reference});",
        "((a:0.1{FG},b:0.2 {fg}){FG},c);",
        "((a[&&NHX:Trait=1],b[&&NHX:S=x:Trait=1.0])[&&NHX:Trait=1]:0.2,c[&&NHX:Trait=0]);",
        '[&R] ((a[&trait="sea"],b[&h={1,2},trait="sea"])[&trait=sea],c[&trait=land])[&trait=land];',
        "((a:1,b:1):1,c:0);",
        "My tree\n(\n  (a #1,\n   b #1\n  ) #1,\n  c\n);",
        "#NEXUS\nbegin trees; translate 1 'a ', 2 b, 3 c;\ntree * 'x=1' [&p=1] = [&U] ((1,2)$1,3);",
        "#NEXUS\nbegin taxa; taxlabels a b c; end; begin trees; tree t = ((1,2)$1,3); end;",
        "# STOCKHOLM 1.0\n#=GF NH ((a,b)$1,\n#=GF NH c);\na A\nb A\nc A\n//",
    ],
)
def test_notations_of_one_painting(text):
    assert read(text).tree.tip_names == ("a", "b", "c")
    assert paint(text) == [0, 1, 1, 1, 0]


def test_inner_marks_override_a_clade_mark():
    assert paint("((((a,b)$2,c #0),d)$1,e);") == [0, 1, 1, 2, 2, 2, 0, 1, 0]


@pytest.mark.parametrize(
    "tips",
    [
        ("1234_5#67", "1234_5#1", "c"),
        ("Grevy's zebra", "Przewalski's horse", "c"),
        ("x#1", "x#2", "c"),
        ("A/Ohio/1 2009|H1", "é-β", "c.1"),
    ],
)
def test_names_stay_whole(tips):
    found = read("(({},{}),{});".format(*tips))
    assert found.tree.tip_names == tips
    assert not found.painting.branches.any()


@pytest.mark.parametrize(
    "text",
    [
        "((a #0.25,b #999.0) #1.5e-3,c);",
        "((a[&!color=#1f77b4],b[it's #1]),c);",
        "((a[&&NHX:Trait=0.25],b[&&NHX:Trait=3.5]),c);",
        "((a:2,b:0):1,c:3);",
    ],
)
def test_other_annotations_are_not_paint(text):
    assert read(text).tree.tip_names == ("a", "b", "c")
    assert not any(paint(text))


@pytest.mark.parametrize(
    ("node", "support"),
    [
        ("95/100:0.5", "95/100"),
        (":0.5[87]", "87"),
        ('[&prob=9.90000000e-01,prob_stddev=0,prob(percent)="99"]:5.0e-01[&length_mean=1]', "0.99"),
        ("[&height=1,posterior=0.5]:[&rate=2]0.5", "0.5"),
        (":0.5[&&NHX:B=70]", "70"),
    ],
)
def test_support_values(node, support):
    tree = read(f"((a,b){node},c);").tree
    assert (tree.labels[1], tree.lengths[1]) == (support, 0.5)
    assert math.isnan(tree.lengths[2])


def test_each_of_several_trees():
    trees = TreeFile("((a,b),c);\n[a; comment]\n(('x;y',c),b);((b,c),a)")
    assert [trees.read(n).tree.tip_names[0] for n in range(1, len(trees) + 1)] == ["a", "x;y", "b"]
    with pytest.raises(SelShiftError, match="no tree 4"):
        trees.read(4)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("((a,b),(c,", "cut short"),
        ("((a,b),c[&&NHX:Cond", "cut short"),
        ("((a,b),c));", "more closing"),
        ("(a,b),c;", "more closing"),
        ("((a,b)(c,d));", "no comma"),
        ("((a:0.1 b:0.2),c);", "'0.1 b:0.2' where a branch length"),
        ("((a:0,1,b:0,2):0,3,c:1,5);", "decimal commas"),
        ("((a:0,1,b:0,1):0,1,c:0,1);", "decimal commas"),
        ("((a,,b),c);", "without a name"),
        ("((a,b),a);", "more than one tip named a"),
        ("(a);", "two tips"),
        (">a\nATG", "holds no tree"),
        ("species,trait", "no Newick"),
    ],
)
def test_refusals_name_the_cause(text, cause):
    with pytest.raises(SelShiftError, match=cause):
        read(text)


def test_plain_names_stay_distinct():
    assert plain_names(["a b", "a_b", "a.b", "é"]) == ["a_b_2", "a_b", "a_b_3", "_"]


@pytest.mark.parametrize("name", ["$0e0", "Isolate #3.1"])
def test_a_quoted_name_that_looks_like_an_omega_is_kept(name):
    assert read(f"('{name}':1,b:1,c:1);").tree.tip_names == (name, "b", "c")


@pytest.mark.parametrize("name", ["x{}a", "x{}", "x{y}a", "isolate #1 b"])
def test_only_the_end_of_a_quoted_name_can_be_a_mark(name):
    read = TreeFile(f"('{name}':0.1,'b{{Test}}':0.2,c:0.3);").read()
    assert read.tree.tip_names == (name, "b", "c")
    assert read.painting.branches.tolist() == [0, 0, 1, 0]
