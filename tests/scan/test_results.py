import json
import shlex

import numpy as np
import pytest
from scipy.stats import false_discovery_control

from selshift import Job, SelShiftError, detect, load, open_scan, write_results
from selshift.cli.main import main
from selshift.detectors.registry import DETECTORS
from selshift.scan import merge, sharing
from selshift.scan.columns import as_floats
from selshift.scan.overview import overview
from selshift.scan.results import InputMoved, Note
from tests.scan.genomes import Genome, digests


def alone(genome, gene, methods, **more):
    return detect(load(genome.folder / f"{gene}.fasta", genome.tree), methods, job=Job(1), **more)


def test_a_small_scan_gives_each_gene_what_detect_does(genome):
    methods = ["profile-bayes", "pelican"]
    results, single = genome.scan(methods), alone(genome, "g01", methods)
    sites = results.sites("g01")
    for method, key in [
        ("profile-bayes", "score"),
        ("profile-bayes", "p"),
        ("pelican", "p"),
        ("pelican", "p_calibrated"),
    ]:
        found = as_floats(sites[f"{DETECTORS[method].key}_{key}"])
        np.testing.assert_allclose(found, single[method].columns[key], rtol=1e-9)
    gene_p = float(genome.genes()["g01"]["profile_bayes_p"])
    assert gene_p == pytest.approx(single["profile-bayes"].gene["p"])


def test_genes_of_a_stratum_share_their_donors_simulations(genome, monkeypatch):
    monkeypatch.setattr(sharing, "STRATA", 1)
    monkeypatch.setattr(sharing, "DONORS_EACH", 2)
    results = genome.scan("pelican", calibrate=True)
    assert results.record["simulated_genes"] == len(list(genome.output.glob("*/*/*.null"))) == 2
    sites = results.sites().drop_columns("flags").sort_by("pelican_score")
    p = as_floats(sites["pelican_p_calibrated"])
    assert (np.diff(p[~np.isnan(p)]) <= 0).all()
    assert np.nanmin(p) < 0.01 < 0.9 < np.nanmax(p)


def test_q_values_and_hits_are_over_all_genes(genome, monkeypatch):
    monkeypatch.setattr(merge, "_ROWS_A_GROUP", 70)
    results = genome.scan(["pelican", "multinomial"], fdr=0.3)
    sites = results.sites()
    p, q, hit = (as_floats(sites[f"pelican_{key}"]) for key in ("p", "q", "hit"))
    tested = ~np.isnan(p)
    np.testing.assert_allclose(q[tested], false_discovery_control(p[tested]))
    np.testing.assert_array_equal(hit, np.where(tested, q <= 0.3, np.nan))
    assert 0 < np.nansum(hit) == results.record["methods"]["pelican"]["site_hits"]
    votes = np.nansum([hit, as_floats(sites["multinomial_hit"])], axis=0)
    np.testing.assert_array_equal(as_floats(sites["methods_agreeing"]), votes)

    by_gene = p.reshape(4, -1)
    simes = [false_discovery_control(row[~np.isnan(row)]).min() for row in by_gene]
    np.testing.assert_allclose(results.genes["pelican_p"], simes)
    np.testing.assert_allclose(results.genes["pelican_q"], false_discovery_control(simes))
    np.testing.assert_array_equal(results.genes["pelican_hits"], np.nansum(hit.reshape(4, -1), 1))
    np.testing.assert_array_equal(results.genes["pelican_top_site"], np.nanargmin(by_gene, 1) + 1)


def test_the_site_table_has_detects_columns_and_every_digit(genome, tmp_path):
    results = genome.scan("pelican")
    write_results(alone(genome, "g00", "pelican"), tmp_path / "one")
    single, rows = (
        Genome(None, None, tmp_path / "one").table("sites.tsv"),
        genome.table("sites.tsv"),
    )
    assert list(rows[0]) == ["gene", *(h for h in single[0] if h != "note"), "flags"]
    assert [row["pelican_reason"] != "NA" for row in rows[:40]] == [
        row["pelican_p"] == "NA" for row in single
    ]
    written = [float(row["pelican_q"].replace("NA", "nan")) for row in rows]
    np.testing.assert_array_equal(written, as_floats(results.sites()["pelican_q"]))


def test_filtered_sites_still_count(genome, tmp_path):
    plain = genome.scan(["pelican", "multinomial"], output=tmp_path / "plain").sites()
    results = genome.scan("pelican", prefilter=0.2)
    sites = results.sites()
    p, passes = as_floats(plain["pelican_p"]), as_floats(plain["multinomial_p"]) <= 0.2
    tested = ~np.isnan(p)
    assert 0 < passes.sum() < tested.sum()
    reasons = np.array(sites["pelican_reason"].to_pylist())
    np.testing.assert_array_equal(reasons == "prefiltered", tested & ~passes)
    expected = false_discovery_control(np.where(passes, p, 1)[tested])[passes[tested]]
    np.testing.assert_allclose(as_floats(sites["pelican_q"])[passes], expected, rtol=1e-6)
    assert results.record["methods"]["pelican"]["sites_tested"] == tested.sum()
    with pytest.raises(SelShiftError, match="serves only Pelican"):
        genome.scan("profile-bayes", prefilter=0.2)


def test_every_method_can_scan(tmp_path, genome):
    (tmp_path / "small").mkdir()
    genome = Genome.simulated(tmp_path / "small", genes=2, tips=8, sites=10)
    protein = load(genome.folder / "g01.fasta", genome.tree).alignment.translated()
    genome.write("g01.fasta", [(n, protein.sequence(i)) for i, n in enumerate(protein.names)])
    quick = {"diffsel": {"draws": 200, "max_iterations": 200}}
    results = genome.scan(list(DETECTORS), options=quick)
    assert results.genes["status"].to_pylist() == ["done", "done"]
    for detector in results.detectors:
        scores = results.genes[f"{detector.key}_score"].to_pylist()
        assert [s is not None for s in scores] == [True, not detector.needs_codons]
        assert len(overview(results, detector, Job(1)).places) > 0
    assert "needs coding sequences" in results.sites("g01")["branch_site_reason"][0].as_py()
    single = alone(genome, "g00", "branch-site")["branch-site"]
    assert results.genes["branch_site_p"][0].as_py() == pytest.approx(single.gene["p"])


def test_lists_for_enrichment_hold_only_tested_genes(genome):
    genome.write("flat.fasta", [(name, "ATGAAA") for name in genome.sequences()])
    (genome.folder / "broken.fasta").write_text("nothing")
    genome.scan(fdr=0.7)
    genes = genome.genes()
    assert (genes["flat"]["status"], genes["flat"]["multinomial_p"]) == ("done", "NA")
    tested = ["g00", "g01", "g02", "g03"]
    assert (genome.output / "multinomial_background.txt").read_text().split() == tested
    ranked = (genome.output / "multinomial.rnk").read_text().split()[::2]
    assert ranked == sorted(tested, key=lambda name: float(genes[name]["multinomial_p"]))
    called = [name for name in ranked if float(genes[name]["multinomial_q"]) <= 0.7]
    assert called
    assert (genome.output / "multinomial_hits.txt").read_text().split() == called


def test_gappy_columns_and_runs_in_one_species_are_flagged(genome):
    names = list(genome.sequences())
    rows = [[name, "GCT" * 30 + ("---" if i else "AAA")] for i, name in enumerate(names)]
    rows[3][1] = "TGG" * 10 + rows[3][1][30:]
    genome.write("odd.fasta", rows)
    flags = genome.scan().sites("odd")["flags"].to_pylist()
    assert flags == ["run"] * 10 + [None] * 20 + ["empty"]


def test_the_recorded_command_repeats_the_scan(genome, monkeypatch, tmp_path):
    first, second = list(genome.sequences())[:2]
    settings = {"prefilter": 0.5, "min_origins": 1, "tips": [[first]], "pairs": {second: None}}
    genome.scan("pelican", output=tmp_path / "first", job=Job(1, 0), **settings)
    command = (tmp_path / "first" / "methods.txt").read_text().splitlines()[-1]
    monkeypatch.chdir(tmp_path)
    assert main(shlex.split(command)[1:]) == 0
    assert digests(genome.output, "*.tsv") == digests(tmp_path / "first", "*.tsv")
    assert str(tmp_path) not in (genome.output / "run.json").read_text()


def test_a_gene_opens_as_it_was_scanned_even_after_a_move(genome, tmp_path):
    genome.scan("pelican")
    results = open_scan(genome.output)
    moved = genome.folder.rename(tmp_path / "elsewhere")
    with pytest.raises(InputMoved) as caught:
        results.open_gene("g02")
    results.relocate(caught.value.role, moved)
    opened = results.open_gene("g02", Job(1))["pelican"].columns["p"]
    np.testing.assert_array_equal(opened, as_floats(results.sites("g02")["pelican_p"]))
    (moved / "g02.fasta").write_text((moved / "g01.fasta").read_text())
    with pytest.raises(SelShiftError, match="has changed"):
        results.open_gene("g02")


def test_notes_outlive_a_new_scan_and_later_formats_are_refused(genome):
    genome.scan().save_note("g01", Note("rejected", "=wrong\texon"))
    results = genome.scan("pelican")
    assert results.notes() == {"g01": Note("rejected", "=wrong\texon")}
    assert not (genome.output / "multinomial.rnk").exists()
    (genome.output / "run.json").write_text(json.dumps({**results.record, "scan_format": 2}))
    with pytest.raises(SelShiftError, match="later release"):
        open_scan(genome.output)


def test_plots_keep_the_strongest_sites_and_exact_ranks(genome):
    (genome.folder / "g00a.fasta").write_text("nothing")
    results = genome.scan(fdr=0.9)
    found, sites = overview(results, DETECTORS["multinomial"], Job(1)), results.sites()
    p = as_floats(sites["multinomial_p"])
    np.testing.assert_allclose(found.heights, -np.log10(p[found.places]), atol=1e-12)
    assert found.hits.sum() == results.record["methods"]["multinomial"]["site_hits"] > 0
    for place in found.places.tolist():
        row, site = found.locate(place)
        assert (results.genes["gene"][row], site) == (
            sites["gene"][place],
            sites["site"][place].as_py(),
        )
    heights = -np.log10(p[~np.isnan(p)])
    ranks = (heights >= found.qq.observed[:, None]).sum(axis=1)
    np.testing.assert_allclose(found.qq.expected, -np.log10(ranks / (len(heights) + 1)))
    assert found.histogram.sum() == len(heights)


def test_a_scan_is_drawn_and_spares_the_users_files(genome, tmp_path, capsys):
    genome.output.mkdir()
    (genome.output / "genes.tsv").write_text("my candidates")
    assert main(genome.command("--method", "multinomial")) == 1
    assert "genes.tsv is not from a scan" in capsys.readouterr().err
    (genome.output / "genes.tsv").unlink()
    results, figure = genome.scan(fdr=0.99), tmp_path / "scan.svg"
    assert main(["export", str(genome.output), "-o", str(figure)]) == 0
    (best,) = results.genes.sort_by("multinomial_p")["gene"].to_pylist()[:1]
    assert f">{best}<" in figure.read_text("utf-8") and "Expected" in figure.read_text("utf-8")
    with pytest.raises(SelShiftError, match="Pelican was not run"):
        results.save_figure(figure, "pelican")
    (genome.output / "methods.txt").write_text("my wording")
    assert main(genome.command("--method", "multinomial")) == 0
    assert "will be kept as methods-kept.txt" in capsys.readouterr().err
    assert [path.read_text() for path in genome.output.glob("*kept*")] == ["my wording"]
