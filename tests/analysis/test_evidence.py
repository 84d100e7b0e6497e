from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from selshift.analysis.analysis import Analysis
from selshift.analysis.detection import detect
from selshift.analysis.evidence import site_evidence
from selshift.analysis.evidence.history import reconstruct
from selshift.analysis.evidence.leave_out import leave_origins_out
from selshift.analysis.evidence.origins import stretch_starts
from selshift.data.dataset import Dataset
from selshift.data.painting import UNKNOWN, Painting
from selshift.data.tree_edits import prune
from selshift.runtime.errors import Cancelled, SelShiftError
from selshift.runtime.job import Job
from tests.report.samples import small_analysis, small_dataset
from tests.support import ladder, random_dataset, random_proteins

seeds = st.integers(0, 10_000)


@pytest.mark.parametrize("length", [0, np.nan, 1e-9, 1e7])
def test_the_unit_and_lack_of_lengths_do_not_matter(length):
    dataset = small_dataset(["AAAAAASSAAAA"])
    ancestors = reconstruct(replace(dataset, tree=dataset.tree.with_lengths([length] * 22)), 1)
    assert [(node, ancestors.change(node)) for node in ancestors.substitutions] == [(12, "A→S")]


def test_a_deep_tree_does_not_underflow():
    tree = ladder(5000)
    alignment = random_proteins(np.random.default_rng(1), tree, 1)
    ancestors = reconstruct(Dataset(alignment, tree, Painting.blank(tree)), 1)
    assert np.median(ancestors.confidence) > 0.9


@given(seeds)
def test_stretches_agree_with_climbing(seed):
    dataset = random_dataset(seed, 30, 1, num_conditions=3)
    parents, branches = dataset.tree.parents, dataset.painting.branches
    for node, start in enumerate(stretch_starts(dataset)):
        while node and branches[parents[node]] == branches[node]:
            node = parents[node]
        assert start == node


@given(seeds)
def test_any_site_has_evidence_in_words(seed):
    dataset = random_dataset(seed, 8, 3, num_conditions=3, gaps=0.5, polytomies=True)
    dataset = dataset.with_painting(dataset.painting.painted(dataset.tree.tips[0], UNKNOWN))
    evidence = site_evidence(Analysis(dataset), 2)
    assert sum(coverage.tips for coverage in evidence.coverage) == 7
    assert evidence.sentences
    assert "nan" not in " ".join(evidence.sentences)


def test_origins_codons_and_profiles_of_a_convergent_site():
    column = "GCT GCT TCT TCC  GCT GCC TCT TCT  GCT GCT --- GCT"
    evidence = site_evidence(Analysis(small_dataset([column])), 1)
    assert (evidence.name, evidence.gained, evidence.flags) == ("A1S", "S", ())
    counts = [(o.tips, o.covered, o.with_residue, o.gains) for o in evidence.origins]
    assert counts == [(2, 2, 2, 1), (2, 2, 2, 1), (2, 1, 0, 0)]
    assert evidence.coverage[1].codons == (("TCT", "S", 3), ("GCT", "A", 1), ("TCC", "S", 1))
    assert (evidence.coverage[1].covered, evidence.coverage[1].tips) == (5, 6)
    assert evidence.profiles.entropies == pytest.approx([0, 0.7219], abs=1e-4)
    assert evidence.sentences[:2] == (
        "S is found in 2 of 3 origins.",
        "Gains of S: 2 on foreground branches, 0 on background ones.",
    )


@pytest.mark.parametrize(
    ("column", "kinds"),
    [
        ("AASSAASSAASS", set()),
        ("AAS-AA--AAS-", {"empty"}),
        ("AASSAAAAAAAA", {"one_origin"}),
        ("SSSSSSSSAASS", {"inherited"}),
        ("AASSAATTAAVV", set()),
        ("SSAASSAASSAA", {"gc"}),
        ("AAA AAA AGA AGA " * 3, {"gc"}),
        ("AGA AGA AAA AAA " * 3, set()),
        ("GCT GCT AAT AAT " * 3, {"several_bases"}),
        ("TCT TCT AGT AGT " * 3, {"serine"}),
        ("ACDEDEACFGFG", {"diverse"}),
    ],
)
def test_each_trap_raises_its_own_flag(column, kinds):
    flags = site_evidence(Analysis(small_dataset([column])), 1).flags
    assert {flag.kind for flag in flags} == kinds


def test_a_wrong_exon_is_traced_to_its_sequence():
    columns = ["A" * 12] * 10 + ["AAAAAAAAAAAD"] * 8 + ["A" * 12] * 10
    analysis = Analysis(small_dataset(columns))
    flags = {flag.kind: flag.text for flag in site_evidence(analysis, 12).flags}
    assert flags["run"].startswith("Genus_lll has a residue that no other sequence has at 8 of")
    assert not site_evidence(analysis, 10).flags
    with pytest.raises(SelShiftError, match="no site 29"):
        site_evidence(analysis, 29)


def test_leaving_an_origin_out_equals_pruning_it():
    dataset = small_dataset(["AASS" * 3, "AASSAASSAAAA"])
    analysis = replace(detect(dataset, "multinomial"), fdr=0.01)
    firm, frail = (leave_origins_out(analysis, "multinomial", site) for site in (1, 2))
    assert firm.summary == "The site stays a hit whichever of the 3 origins is left out."
    assert [omission.hit for omission in frail.omissions] == [False, False, True]
    assert "no longer a hit" in frail.summary
    pruned = dataset.edited(prune(dataset.tree, ~np.isin(np.arange(12), [2, 3])))
    scores = detect(pruned, "multinomial")["multinomial"].columns["score"]
    assert frail.omissions[0].score == scores[1]
    assert "2 origins (of 3)" in leave_origins_out(analysis, "multinomial", 1, most=2).summary


def test_leaving_out_can_be_cancelled_and_refuses_stale_runs():
    analysis, job = small_analysis(), Job()
    job.cancel()
    with pytest.raises(Cancelled):
        leave_origins_out(analysis, "multinomial", 2, job=job)
    assert all(o.hit for o in leave_origins_out(analysis, "multinomial", 2).omissions)
    repainted = analysis.dataset.with_painting(analysis.dataset.painting.painted(3, 1))
    with pytest.raises(SelShiftError, match="painting has changed"):
        leave_origins_out(replace(analysis, dataset=repainted), "multinomial", 2)
