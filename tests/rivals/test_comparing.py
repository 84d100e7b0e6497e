import csv
import json
import shlex
from dataclasses import replace

import numpy as np
import pytest
from python_calamine import CalamineWorkbook

import selshift
from selshift.analysis.rivals.comparison import Comparison
from selshift.cli.commands import run
from selshift.data.painting import Painting
from selshift.data.tree_edits import prune, reroot
from selshift.formats.writers import fasta_text, newick_text, nhx_text
from selshift.phylogeny.clades import CladeMatch
from selshift.phylogeny.rearrangements import spr
from selshift.phylogeny.sh_test import sh_p_values
from selshift.report import sketches
from selshift.report.methods_text import methods_text
from selshift.report.robustness import site_matrix, tree_records
from selshift.runtime.job import Job
from selshift.simulation import simulate_omega
from tests.rivals.samples import painted, shuffled

ONE = Job(threads=1)


@pytest.fixture(scope="module")
def gene():
    whole = selshift.example()
    small = whole.edited(prune(whole.tree, np.arange(whole.tree.num_tips) % 2 == 0))
    sites = np.r_[np.array(whole.true_shifts)[:15] - 1, 0:25]
    return replace(small, alignment=small.alignment.with_sites(sites), true_shifts=None)


@pytest.fixture(scope="module")
def rivals(gene):
    return [shuffled(np.random.default_rng(seed), gene.tree, 2) for seed in range(4)]


@pytest.fixture(scope="module")
def compared(gene, rivals):
    return selshift.compare_trees(gene, rivals, ["multinomial", "gemma"], fdr=0.2, job=Job(2))


def alone(dataset, each, method):
    rows = CladeMatch(dataset.tree, each.tree).rows
    on_it = selshift.Dataset(dataset.alignment.with_rows(rows), each.tree, each.painting)
    return selshift.detect(selshift.fit_branch_lengths(on_it), method, job=ONE)[method]


def rows_of(path):
    return list(csv.DictReader(path.read_text().splitlines(), delimiter="\t"))


def test_each_tree_gives_what_a_separate_run_gives(gene, compared):
    assert len(compared.comparison.trees) == 5
    for each in compared.comparison.trees:
        scores = alone(gene, each, "gemma").columns["score"]
        np.testing.assert_allclose(each.results["gemma"].columns["score"], scores, atol=1e-6)


def test_branch_site_fits_from_a_neighbour_are_those_from_scratch():
    tree, painting = painted(
        "((((A:.2,B:.2):.1,C:.3) #1:.5,D:.4):.1,((E:.2,F:.3):.1,G:.3):.1,H:.4);"
    )
    gene = simulate_omega(tree, painting, [60, 20, 20], [[0.1, 0.1], [1, 1], [0.1, 12]], job=ONE)
    moves = [("A", "C"), ("A", "E")]
    comparison = selshift.compare_trees(gene, (), "branch-site", moves=moves, job=ONE).comparison
    assert [each.cbl > 0 for each in comparison.trees] == [False, False, True]
    assert comparison.hits("branch-site", 0.05)[0].any()
    for each in comparison.trees[1:]:
        ours, cold = each.results["branch-site"], alone(gene, each, "branch-site")
        for key in "lnl_null", "lnl_alt":
            assert ours.gene[key] == pytest.approx(cold.gene[key], abs=0.01)
        np.testing.assert_allclose(ours.columns["posterior"], cold.columns["posterior"], atol=0.01)


def test_the_sh_test_agrees_with_a_plain_bootstrap():
    rng = np.random.default_rng(1)
    by_site = rng.normal(size=(4, 200)) - np.array([[0], [0.05], [0.15], [1]])
    totals = np.array([by_site[:, rng.integers(200, size=200)].sum(axis=1) for _ in range(2000)])
    totals -= totals.mean(axis=0)
    behind = by_site.sum(axis=1).max() - by_site.sum(axis=1)
    plain = (totals.max(axis=1, keepdims=True) - totals >= behind).mean(axis=0)
    found = sh_p_values(by_site, ONE)
    np.testing.assert_allclose(found, plain, atol=0.05)
    assert (found.max(), found[3] < 0.01) == (1, True)


def test_every_source_of_rivals(gene):
    names = gene.tree.tip_names
    other = spr(gene.tree, int(gene.tree.tips[0]), int(gene.tree.tips[3])).tree
    analysis = selshift.compare_trees(
        gene, (), "multinomial", infer=True, rearrange=3, moves=[(names[-1], names[1])],
        species_tree=other, weak=1, model="GTR+G4", job=ONE,
    )  # fmt: skip
    own, *others = analysis.comparison.trees
    origins = [each.origin for each in others]
    assert origins == ["moved", "inferred", "reconciled", *["rearranged"] * 3]
    assert others[1].lnl > own.lnl > others[0].lnl
    assert others[2].events < own.events
    assert [each.distance for each in others[3:]] == [2, 2, 2]


def test_sites_are_found_by_all_some_or_one_tree(compared):
    first = compared.comparison.trees[0]
    result = first.results["multinomial"]
    q = np.array([[0, 0, 0, 1], [0, 0, 1, 1], [0, 1, 1, 1]], float)
    trees = [
        replace(first, results={"multinomial": replace(result, columns={"q": row, "score": -row})})
        for row in q
    ]
    made = replace(compared, comparison=Comparison(tuple(trees), "", 1))
    assert made.comparison.found_by("multinomial", 0.05).tolist() == ["all", "some", "one", "none"]
    matrix = site_matrix(made)
    assert [sites for _, sites in matrix.overlaps] == [[1], [2], [3]]
    venn = sketches.overlap_plot(matrix, "abc", 400, sketches.Palette(*"1234"))
    assert sorted(text.text for text in venn.texts[3:]) == [*"0000111"]


def test_the_command_prunes_refuses_and_drops_by_name(gene, rivals, tmp_path, capsys):
    tree = gene.tree
    lacking = prune(rivals[1], np.array(rivals[1].tip_names) != tree.tip_names[0]).tree
    (tmp_path / "gene.fasta").write_text(fasta_text(gene.alignment))
    (tmp_path / "own.nhx").write_text(nhx_text(tree, gene.painting))
    (tmp_path / "boot.nwk").write_text(
        newick_text(reroot(rivals[0], 5).tree)
        + newick_text(reroot(tree, 7).tree)
        + newick_text(lacking)
        + "((a,b);\n"
        + f"({newick_text(rivals[2]).strip(';' + chr(10))},stranger);\n"
    )
    files = [str(tmp_path / name) for name in ("gene.fasta", "own.nhx", "boot.nwk")]
    assert run(["compare-trees", *files, "--method", "multinomial", "-o", str(tmp_path)]) == 0
    said = capsys.readouterr().err
    assert f"boot.nwk#3 was left out. It lacks {tree.tip_names[0]}" in said
    assert "boot.nwk#4 was left out" in said
    assert "boot.nwk#5: Pruned 1 tip with no sequence: stranger" in said
    assert "Dropped 1 repeated topology: boot.nwk#2 (as own.nhx)" in said
    rows = rows_of(tmp_path / "robustness.tsv")
    trees = ["own.nhx", "boot.nwk#1", "boot.nwk#5"]
    assert [(r["tree"], int(r["site"])) for r in rows] == [
        (t, s) for t in trees for s in range(1, 41)
    ]
    sites = rows_of(tmp_path / "sites.tsv")
    for header in "multinomial_score", "multinomial_found_by":
        assert [row[header] for row in rows[:40]] == [row[header] for row in sites]
    record = json.loads((tmp_path / "run.json").read_text())
    assert [each["tree"] for each in record["comparison"]["trees"]] == trees
    assert str(tmp_path) not in str(record)


def test_a_paml_file_of_numbered_trees(gene, tmp_path):
    five = gene.alignment.with_rows(range(5))
    (tmp_path / "gene.fasta").write_text(fasta_text(five))
    (tmp_path / "gene.trees").write_text("5 2\n(((5,2) $1,3),1,4);\n(((5,2) $1,4),1,3);\n")
    files = [str(tmp_path / name) for name in ("gene.fasta", "gene.trees")]
    assert run(["compare-trees", *files, "--method", "multinomial", "-o", str(tmp_path)]) == 0
    own, rival = rows_of(tmp_path / "rivals.tsv")
    assert (own["tree"], rival["robinson_foulds"]) == ("gene.trees#1", "2")


def test_a_continuous_trait_has_no_foreground_to_measure(gene, rivals, tmp_path, monkeypatch):
    values = dict(zip(gene.tree.tip_names, np.linspace(1.5, 9.1, 20).tolist(), strict=True))
    graded = selshift.load(gene.alignment, gene.tree, values)
    analysis = selshift.compare_trees(graded, rivals[0], "gemma", job=ONE)
    assert "cbl" not in tree_records(analysis)[1]
    monkeypatch.chdir(tmp_path)
    selshift.save(analysis, "analysis.selshift")
    assert selshift.export(analysis, "robustness.svg") == []
    for command in methods_text(analysis).commands:
        assert run(shlex.split(command)[1:]) == 0
    again = selshift.open_analysis("compared/analysis.selshift").comparison
    scores = [c.trees[1].results["gemma"].columns["score"] for c in (analysis.comparison, again)]
    np.testing.assert_allclose(*scores, atol=1e-5)


def test_a_sample_is_thinned_after_its_burn_in(gene, rivals, tmp_path):
    (tmp_path / "run.t").write_text("".join(map(newick_text, [gene.tree, gene.tree, *rivals])))
    found = selshift.compare_trees(gene, tmp_path / "run.t", "multinomial", burn_in=0.34, sample=2)
    assert [each.name for each in found.comparison.trees[1:]] == ["run.t#4", "run.t#6"]


def test_it_is_saved_exported_and_repeated(compared, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    selshift.save(compared, "analysis.selshift")
    opened = selshift.open_analysis("analysis.selshift")
    assert tree_records(opened) == tree_records(compared)
    for name in "robustness.svg", "report.html", "table.xlsx", "cbl.tsv":
        assert selshift.export(opened, name) == []
    assert "tree 3" in (tmp_path / "robustness.svg").read_text()
    assert "Multinomial under each tree" in (tmp_path / "report.html").read_text("utf-8")
    assert (
        CalamineWorkbook.from_path("table.xlsx")
        .get_sheet_by_name("Trees", load_merged_cells=False)
        .to_python()[2][0]
        == "tree 1"
    )
    total = sum(float(row["cbl"]) for row in rows_of(tmp_path / "cbl.tsv"))
    assert total == pytest.approx(sum(each.cbl for each in opened.comparison.trees))

    text = methods_text(opened)
    assert "4 other topologies (4 supplied)" in text.paragraph
    for command in text.commands:
        assert run(shlex.split(command)[1:]) == 0
    again = selshift.open_analysis("compared/analysis.selshift").comparison
    for ours, theirs in zip(opened.comparison.trees, again.trees, strict=True):
        scores = [each.results["gemma"].columns["score"] for each in (ours, theirs)]
        np.testing.assert_allclose(*scores, atol=1e-6)


def test_a_comparison_with_another_painting_is_not_exported_as_current(compared, tmp_path):
    repainted = compared.dataset.with_painting(Painting.blank(compared.dataset.tree).painted(3, 1))
    later = replace(selshift.detect(repainted, "multinomial"), comparison=compared.comparison)
    assert "multinomial_found_by" not in selshift.site_table(later)
    assert "topologies" not in methods_text(later).paragraph
    assert "has changed" in selshift.export(later, tmp_path / "robustness.tsv")[0].text


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"moves": [("nobody", "else")]}, "no tip 'nobody'"),
        ({"burn_in": 25}, "share from 0"),
        ({"weak": 80}, "share from 0"),
        ({"species": {}}, "needs the species tree"),
        ({"trees": "absent.nwk"}, "absent.nwk"),
    ],
)
def test_mistakes_are_refused(gene, keywords, message):
    with pytest.raises(selshift.SelShiftError, match=message):
        selshift.compare_trees(gene, methods="multinomial", **keywords)
