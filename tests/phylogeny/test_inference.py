import threading
from dataclasses import replace

import numpy as np
import pytest

from selshift.analysis.loading import load_alignment
from selshift.analysis.tree_inference import infer_tree, rank_models
from selshift.data.tree_edits import reroot
from selshift.formats.writers import newick_text
from selshift.models.named import named_model
from selshift.phylogeny import checkpoints, climbing
from selshift.phylogeny.gene_model import GeneModel
from selshift.phylogeny.options import STARTS
from selshift.phylogeny.splits import branch_splits, robinson_foulds
from selshift.runtime.errors import Cancelled, SelShiftError
from selshift.runtime.job import Job
from tests.support import random_dataset, random_tree
from tests.tree_support import quintets, simulated_gene

JOB = Job(1)
CLEAR = simulated_gene(7, 8, 300, mean_length=0.3)
MURKY = simulated_gene(2, 20, 25, mean_length=0.15)


def rows(data):
    return {name: data.alignment.sequence(i) for i, name in enumerate(data.alignment.names)}


def warnings(found):
    return " ".join(notice.text for notice in found.notices if notice.warning)


@pytest.mark.parametrize("start", STARTS)
def test_every_start_is_close_to_a_clear_tree(start):
    found = infer_tree(rows(CLEAR), "HKY", start=start, fixed_topology=True, job=JOB)
    assert robinson_foulds(found.tree, CLEAR.tree) <= 2


@pytest.mark.parametrize(
    "options", [{"search": "nni"}, {"search": "spr", "fixed_parameters": True}]
)
def test_the_search_mends_a_random_tree(options, tmp_path):
    wrong = random_tree(np.random.default_rng(1), 8)
    (tmp_path / "t").write_text(newick_text(wrong).replace("t0", "t8").replace("t", "sim"))
    found = infer_tree(rows(CLEAR), start=tmp_path / "t", job=JOB, **options)
    assert robinson_foulds(found.tree, CLEAR.tree) == 0
    assert found.parameters["kappa"] == pytest.approx(2, abs=0.4)
    assert found.parameters["omega"] == pytest.approx(0.3, abs=0.07)
    assert found.site_log_likelihoods.sum() == pytest.approx(found.lnl, abs=1e-6)


@pytest.mark.parametrize("seed", range(3))
def test_it_finds_the_best_of_all_fifteen_trees(seed):
    data = simulated_gene(seed, 5, 20)
    gene = GeneModel(data.alignment, named_model("K80", data.alignment))
    best = max(gene.fit(tree, JOB).lnl for tree in quintets(data.alignment.names))
    assert infer_tree(rows(data), "K80", job=JOB).lnl == pytest.approx(best, abs=0.02)


def test_the_quick_search_beats_iqtrees_and_codonphymls_on_lactamase(shared):
    found = infer_tree(
        shared / "data/lactamase/codons.fasta", search="spr", support="none", job=JOB
    )
    assert found.lnl > -4280


def test_neither_threads_nor_the_order_of_rows_matter(monkeypatch):
    usual = infer_tree(rows(MURKY), "JC", job=JOB)
    monkeypatch.setattr(climbing, "_THREADED_BYTES", 0)
    other = infer_tree(dict(reversed(rows(MURKY).items())), "JC", job=Job(3))
    assert other.tree.same_as(usual.tree) and other.lnl == usual.lnl


@pytest.mark.parametrize("steps", [1, 3, 15])
def test_a_resumed_search_ends_as_an_unbroken_one(steps, tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoints, "EVERY_SECONDS", 0)
    monkeypatch.setattr(checkpoints, "write_file", lambda path, content: path.write_bytes(content))
    whole, before, after, job = [], [], [], Job(1)

    def infer(seen, job, **options):
        def note(model, lnl):
            seen.append(lnl)
            if seen is before and len(seen) == steps:
                job.cancel()

        return infer_tree(rows(MURKY), "K80", on_likelihood=note, job=job, **options)

    unbroken = infer(whole, JOB)
    with pytest.raises(Cancelled):
        infer(before, job, checkpoints=tmp_path)
    another = infer_tree(rows(MURKY), "JC", search="nni", checkpoints=tmp_path, job=JOB)
    resumed = infer(after, JOB, checkpoints=tmp_path)
    assert "Resumed" in str(resumed.notices) and "Resumed" not in str(another.notices)
    assert before + after == whole and resumed.tree.same_as(unbroken.tree)
    assert (np.diff(whole) > -1e-3).all()
    assert not list(tmp_path.iterdir())


def test_stopping_keeps_the_best_tree_and_a_damaged_checkpoint_is_ignored(tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoints, "EVERY_SECONDS", 0)
    stop, seen = threading.Event(), []

    def note(model, lnl):
        seen.append(lnl)
        if len(seen) == 2:
            stop.set()

    options = {"search": "spr", "checkpoints": tmp_path, "job": JOB}
    found = infer_tree(rows(MURKY), "JC", on_likelihood=note, stop=stop, **options)
    assert found.stopped and "stopped early" in warnings(found) and found.lnl > seen[1] - 1e-3
    (saved,) = tmp_path.iterdir()
    saved.write_bytes(saved.read_bytes()[:-9])
    assert "Resumed" not in str(infer_tree(rows(MURKY), "JC", **options).notices)


def test_identical_sequences_sit_together_and_change_nothing():
    original = rows(CLEAR)
    copied = original | {"x": original["sim1"], "y": original["sim1"]}
    plain, found = (infer_tree(s, "K80", search="spr", job=JOB) for s in (original, copied))
    tree = found.tree
    trio = tree.common_ancestor([tree.labels.index(name) for name in ("sim1", "x", "y")])
    assert tree.clade_sizes[trio] == 3 and not tree.lengths[tree.clade(trio)][1:].any()
    assert found.lnl == pytest.approx(plain.lnl, abs=1e-3)
    assert found.site_log_likelihoods.sum() == pytest.approx(found.lnl, abs=1e-4)


@pytest.mark.parametrize("count", [3, 4, 6])
def test_sequences_that_are_all_alike(count):
    found = infer_tree({f"s{i}": "ATGAAACCC" * 9 for i in range(count)}, job=JOB)
    assert found.tree.num_tips == count and "do not differ" in warnings(found)
    assert all(each.sh_alrt == each.alrt == 0 for each in found.support.values())


@pytest.mark.parametrize("count", [1, 2])
def test_too_few_sequences(count):
    with pytest.raises(SelShiftError, match=r"At least two sequences|from 3 to"):
        infer_tree(dict(list(rows(CLEAR).items())[:count]), job=JOB)


def test_an_unrelated_sequence_is_named():
    stranger = simulated_gene(99, 3, 300).alignment.sequence(0)
    found = infer_tree(rows(CLEAR) | {"odd": stranger}, search="spr", job=JOB)
    assert "saturated" in warnings(found) and "odd" in warnings(found)
    assert np.isfinite(found.lnl) and np.isfinite(found.tree.lengths).all()


def test_sequences_with_no_site_in_common():
    halves = rows(CLEAR)
    halves["sim1"] = halves["sim1"][:450] + "-" * 450
    halves["sim2"] = "-" * 450 + halves["sim2"][450:]
    found = infer_tree(halves, "HKY", job=JOB)
    assert "sim1 and sim2 are without a site in common" in warnings(found)
    assert robinson_foulds(found.tree, CLEAR.tree) <= 2


def test_a_fixed_tree_keeps_its_shape_root_and_paint():
    data = random_dataset(3, polytomies=True)
    found = infer_tree(data, start=data.tree, fixed_topology=True, job=JOB)
    np.testing.assert_array_equal(found.tree.parents, data.tree.parents)
    assert found.dataset.painting.same_as(data.painting) and found.model == "LG+G4"
    assert found.site_log_likelihoods.sum() == pytest.approx(found.lnl, abs=1e-6)


def test_a_search_carries_the_root_and_the_paint():
    rooted = CLEAR.edited(reroot(CLEAR.tree, CLEAR.tree.labels.index("sim3")))
    data = rooted.with_painting(rooted.painting.painted(rooted.tree.labels.index("sim1"), 1))
    found = infer_tree(data, "HKY", search="nni", job=JOB).dataset
    assert branch_splits(found.tree)[1] == branch_splits(data.tree)[1]
    assert [found.tree.labels[n] for n in np.flatnonzero(found.painting.branches)] == ["sim1"]


def test_an_outgroup_roots_the_tree_or_is_reported():
    found = infer_tree(rows(CLEAR), "JC", search="nni", outgroup="sim4", job=JOB)
    assert found.tree.parents[found.tree.labels.index("sim4")] == 0
    apart = infer_tree(rows(CLEAR), "JC", search="nni", outgroup="sim1,sim3,sim8", job=JOB)
    assert "not rooted" in warnings(apart)


def test_ranking_prefers_the_true_model_on_one_scale():
    ranking = rank_models(rows(CLEAR), ["LG", "HKY", "gy", "GY+FQ", "GY+F3X4"], job=JOB)
    assert [each.model for each in ranking.trees] == ["GY+FQ", "GY+F3X4", "HKY", "LG"]
    best, protein = ranking.trees[0].criteria, ranking.trees[-1]
    assert best.num_parameters == 13 + 2 and protein.criteria.num_parameters == 13 + 41
    assert best.aicc == pytest.approx(30 - 2 * best.lnl + 30 * 16 / 284)
    assert best.bic == pytest.approx(15 * np.log(300) - 2 * best.lnl)
    alignment = CLEAR.alignment
    codons = alignment.alphabet.codons[alignment.tokens].ravel()
    residues = alignment.code.amino_acids[codons]
    choices = np.log(np.bincount(codons)[codons] / np.bincount(residues)[residues]).sum()
    assert protein.criteria.lnl == pytest.approx(protein.lnl + choices, abs=1e-3)
    assert ranking.distances[0, 1] == 0 and ranking.distances.shape == (4, 4)


def test_short_genes_are_ranked_by_bic():
    ranking = rank_models(rows(MURKY), ["JC", "K80"], search="nni", job=JOB)
    assert ranking.criterion == "bic" and "ranked by BIC" in str(ranking.trees[0].notices)


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"search": "tbr"}, "no search 'tbr'"),
        ({"start": "upgma"}, "no file"),
        ({"code": 2}, "no use for code"),
        ({"outgroup": "nobody"}, "nobody"),
        ({"model": "GY"}, "needs coding sequences"),
        ({"start": "bionj-n61"}, "needs coding sequences"),
    ],
)
def test_bad_options(options, reason):
    data = load_alignment(rows(replace(CLEAR, alignment=CLEAR.alignment.translated())))
    with pytest.raises(SelShiftError, match=reason):
        infer_tree(data, job=JOB, **options)
