import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chi2

from selshift.analysis.detection import detect
from selshift.analysis.examples import example
from selshift.analysis.loading import load
from selshift.analysis.storage import open_analysis
from selshift.cli.main import main
from selshift.data.painting import Painting
from selshift.detectors.branch_site import fitting
from selshift.detectors.statistics import holm
from selshift.formats.writers import fasta_text, nhx_text
from selshift.likelihood import ascent
from selshift.runtime.errors import Cancelled, SelShiftError
from selshift.runtime.job import Job
from tests.gene_support import branch_site_gene
from tests.support import random_dataset


def run(dataset, job=None, **options):
    return detect(dataset, "branch-site", options={"branch-site": options}, job=job or Job(1))


def result(dataset, job=None, **options):
    return run(dataset, job, **options)["branch-site"]


@pytest.fixture(scope="module")
def selected():
    return branch_site_gene(4, 7, 120, omega2=30)


def test_lysozyme_has_codemls_values():
    gene = result(example("lysozyme")).gene
    assert (gene["lnl_null"], gene["lnl_alt"]) == pytest.approx((-902.3015, -901.5628), abs=2e-3)
    assert gene["p"] == pytest.approx(chi2.sf(gene["statistic"], 1))
    assert gene["p_mixture"] == gene["p"] / 2


def test_pepc_has_codemls_likelihood_and_no_hits_despite_high_posteriors(shared):
    folder = shared / "data" / "cyperaceae"
    analysis = run(load(folder / "codons.fasta", folder / "tree.nhx"))
    found = analysis["branch-site"]
    assert found.gene["lnl_null"] == found.gene["lnl_alt"] == pytest.approx(-17549.477, abs=2e-3)
    assert found.gene["p_mixture"] == 1
    assert found.columns["score"].max() > 0.99
    assert not len(analysis.hits("branch-site"))
    assert set(found.columns["call"]) == {""}


def test_sites_are_called_only_when_the_test_is_significant(selected):
    analysis = run(selected)
    found, hits = analysis["branch-site"], sorted(analysis.hits("branch-site"))
    beb, calls = found.columns["score"], found.columns["call"]
    assert hits and hits == found.gene["sites"] == list(np.flatnonzero(beb > 0.95) + 1)
    assert np.array_equal(calls == "BEB > 0.99", beb > 0.99)
    assert np.array_equal(calls != "", beb > 0.95)
    assert not len(replace(analysis, fdr=found.gene["p"] / 2).hits("branch-site"))


def test_every_branch_needs_no_painting_and_finds_the_selected_one(selected):
    unpainted = selected.with_painting(Painting.blank(selected.tree))
    found, painted = result(unpainted, foreground="every-branch"), result(selected)
    tests = found.gene["tests"]
    assert len({test["foreground"] for test in tests}) == 2 * 7 - 3
    assert found.gene["lnl_alt"] == pytest.approx(painted.gene["lnl_alt"], abs=2e-3)
    assert found.gene["p_adjusted"] == pytest.approx(found.gene["p"] * len(tests))
    assert found.gene["sites"] == painted.gene["sites"]


def test_groups_are_tested_in_turn_or_together(selected):
    branches = selected.painting.branches.copy()
    branches[selected.tree.tips[-1]] = 2
    two = selected.with_painting(Painting.of(branches, ["", "Fast", "Usual"]))
    in_turn = result(two, Job(threads=1))
    assert [test["foreground"] for test in in_turn.gene["tests"]] == ["Fast", "Usual"]
    assert in_turn.gene == result(two, Job(threads=3)).gene
    merged = selected.with_painting(Painting.of(np.minimum(branches, 1)))
    assert result(two, foreground="all-groups").gene["lnl_alt"] == result(merged).gene["lnl_alt"]


def test_the_grid_in_pieces_gives_the_same_posteriors(monkeypatch):
    gene = branch_site_gene(1, 4, 20, 5)
    whole = result(gene).columns["score"]
    monkeypatch.setattr(fitting, "_NODES_FOR_WHOLE_GRID", 3)
    np.testing.assert_allclose(result(gene).columns["score"], whole)


def test_the_nearest_part_of_the_grid_gives_the_whole_grids_posteriors(selected, monkeypatch):
    usual = result(selected).columns["score"]
    monkeypatch.setattr(fitting, "_NO_WEIGHT", -1)
    np.testing.assert_allclose(result(selected).columns["score"], usual, atol=1e-5)


def test_holm():
    np.testing.assert_allclose(holm(np.array([0.04, 0.01, 0.03, 0.9])), [0.09, 0.04, 0.09, 0.9])


@pytest.mark.parametrize("lengths", ["refit", "proportional"])
def test_the_unit_of_lengths_does_not_matter(selected, lengths):
    in_years = replace(selected, tree=selected.tree.with_lengths(selected.tree.lengths * 1e7))
    usual, other = (result(gene, lengths=lengths).gene["lnl_alt"] for gene in (selected, in_years))
    assert other == pytest.approx(usual, abs=1e-3)


@settings(max_examples=12)
@given(
    st.integers(0, 999),
    st.integers(2, 6),
    st.integers(1, 25),
    st.sampled_from([0, 0.1, 5]),
    st.sampled_from(["F3x4", "F61", "F1x4MG"]),
    st.sampled_from(["refit", "proportional"]),
)
def test_any_small_gene_gives_a_sound_result(seed, tips, sites, length, frequencies, lengths):
    gene = branch_site_gene(seed, tips, sites + 1, 5, length)
    tokens = gene.alignment.tokens.copy()
    tokens[:, 0] = 0
    gene = replace(gene, alignment=gene.alignment.with_tokens(tokens))
    gene = gene.with_painting(Painting.blank(gene.tree).painted(gene.tree.tips[0], 1))
    found = result(gene, frequencies=frequencies, lengths=lengths)
    assert found.gene["statistic"] >= 0
    assert found.gene["converged"]
    assert list(found.untested) == ["no residues"] + [""] * sites
    assert np.isnan(found.columns["score"][0])
    assert (np.abs(found.columns["score"][1:] - 0.5) <= 0.5).all()


def test_omega_at_its_bound_is_shown_as_that():
    found = result(branch_site_gene(1, 5, 80, omega2=1e5))
    assert found.gene["omega2_at_limit"]
    assert found.tables[2].rows[2][3] == "999 (upper bound)"
    assert any("upper bound" in notice.text for notice in found.notices)


def test_a_fit_that_did_not_converge_says_so(selected, monkeypatch):
    monkeypatch.setattr(ascent, "_MOST_ITERATIONS", 2)
    found = result(selected)
    assert not found.gene["converged"]
    assert "not converged" in found.tables[0].rows[0][1]
    assert any(notice.warning and "converge" in notice.text for notice in found.notices)


def test_a_foreground_on_one_side_of_the_root_is_pointed_out(selected):
    found = result(selected.with_painting(Painting.blank(selected.tree).painted(1, 1)))
    assert any("root" in notice.text for notice in found.notices)


def test_protein_and_unpainted_trees_are_refused(selected):
    with pytest.raises(SelShiftError, match="protein"):
        run(random_dataset(1))
    with pytest.raises(SelShiftError, match="foreground"):
        run(selected.with_painting(Painting.blank(selected.tree)))


def test_progress_rises_and_can_be_cancelled(selected):
    seen = []
    result(selected, Job(on_progress=lambda stage, done: seen.append(done)))
    assert len(seen) > 20 and (np.diff(seen) > -1e-9).all()
    job = Job(on_progress=lambda stage, done: done > 0.3 and job.cancel())
    with pytest.raises(Cancelled):
        run(selected, job)


def test_the_commands_write_lengths_and_results(selected, tmp_path):
    alignment, tree, fitted = (str(tmp_path / name) for name in ("a.fasta", "t.nhx", "fitted.nhx"))
    (tmp_path / "a.fasta").write_text(fasta_text(selected.alignment))
    (tmp_path / "t.nhx").write_text(nhx_text(selected.tree, selected.painting))
    assert main(["fit-lengths", alignment, tree, "-o", tree]) == 1
    assert main(["fit-lengths", alignment, tree, "--model", "GY+F3X4", "-o", fitted]) == 0
    assert load(alignment, fitted).painting.same_as(selected.painting)
    assert main(["detect", alignment, fitted, "--method", "branch-site", "-o", str(tmp_path)]) == 0
    record = json.loads((tmp_path / "run.json").read_text())["methods"]["branch_site"]
    assert record["lnl_alt"] > record["lnl_null"] and record["p"] < 0.01
    assert "branch_site_score" in (tmp_path / "sites.tsv").read_text()
    reopened = open_analysis(tmp_path / "analysis.selshift")
    assert sorted(reopened.hits("branch-site")) == record["sites"]
