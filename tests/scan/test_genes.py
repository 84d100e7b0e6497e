import gzip
import sys

import numpy as np
import pytest

from selshift import Job, SelShiftError, detect, load, load_tree, scan_genes
from selshift.cli.main import main
from selshift.formats.writers import newick_text, nhx_text, phylip_text
from selshift.scan import tasks
from selshift.scan.columns import as_floats


def scores(results, gene):
    return results.sites(gene)["multinomial_score"].to_pylist()


def species_in(genome, condition):
    species = load_tree(genome.tree)
    states = species.painting.branches[species.tree.tips]
    return [tip for tip, s in zip(species.tree.tip_names, states, strict=True) if s == condition]


def test_every_file_is_accounted_for(genome, monkeypatch):
    rows, text = genome.sequences(), (genome.folder / "g00.fasta").read_text()
    (genome.folder / "zipped.fa.gz").write_bytes(gzip.compress(text.encode()))
    alignment = load(genome.folder / "g00.fasta", genome.tree).alignment
    (genome.folder / "other.phy").write_text(phylip_text(alignment))
    genome.write("described.fa", [(f"{name}|ENSG1 a gene", row) for name, row in rows.items()])
    genome.write("no foreground.fa", [(name, rows[name]) for name in species_in(genome, 0)])
    genome.write("pair.fa", list(rows.items())[:2])
    genome.write("strangers.fa", [(f"moss {n}", row) for n, row in enumerate(rows.values())])
    genome.write("ragged.fa", [(name, row[i:]) for i, (name, row) in enumerate(rows.items())])
    (genome.folder / "empty.fa").touch()
    (genome.folder / ".DS_Store").touch()
    (genome.folder / "subfolder").mkdir()
    genome.tree = genome.tree.rename(genome.folder / "species.nhx")
    flags = tasks.quick_flags
    monkeypatch.setattr(tasks, "quick_flags", lambda d: 1 / 0 if d.title == "g03" else flags(d))

    results, genes = genome.scan(), genome.genes()
    outcomes = {
        "no foreground": ("skipped", "No branch is in the foreground"),
        "pair": ("skipped", "2 species"),
        "strangers": ("failed", "share 0 names"),
        "ragged": ("failed", "length"),
        "empty": ("failed", "empty"),
        "g03": ("failed", "ZeroDivisionError"),
    }
    for name, (status, words) in outcomes.items():
        assert genes[name]["status"] == status
        assert words in genes[name]["reason"]
        assert not genes[name]["reason"].startswith(("The alignment:", name))
    assert genes.keys() - outcomes.keys() == {"g00", "g01", "g02", "zipped", "other", "described"}
    for name in "zipped", "other", "described":
        assert scores(results, name) == scores(results, "g00")


@pytest.mark.skipif(sys.platform == "win32", reason="needs links")
def test_a_broken_link_is_a_gene_that_fails(genome):
    (genome.folder / "link.fa").symlink_to("nowhere")
    genome.scan()
    gene = genome.genes()["link"]
    assert gene["status"] == "failed" and "no such file" in gene["reason"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs quotes and tabs in names of files")
def test_names_stay_text_and_twins_are_both_kept(genome):
    for name in '=1+"2".fa', "tab\there.fa", "g00.fa":
        genome.write(name, genome.sequences().items())
    results = genome.scan()
    assert results.sites('=1+"2"').num_rows == 40
    expected = {'\'=1+"2"', "tab here", "g00.fa", "g00.fasta", "g01", "g02", "g03"}
    assert {row["gene"] for row in genome.table("sites.tsv")} == genome.genes().keys() == expected


def test_the_full_tree_is_painted_before_it_is_pruned(genome, tmp_path):
    """Without c and d, parsimony would join a and b in one origin."""
    (tmp_path / "tree.nwk").write_text(
        "((((a:1,c:1):1,g:1):1,((b:1,d:1):1,h:1):1):1,(e:1,f:.5):1);"
    )
    (tmp_path / "traits.csv").write_text("".join(f"{n},{int(n in 'ab')}\n" for n in "abcdefgh"))
    for path in genome.folder.iterdir():
        path.unlink()
    genome.write("gene.fa", zip("abef", ["WWL", "WWL", "LLL", "LEL"], strict=True))
    genome.tree = tmp_path / "tree.nwk"
    (row,) = genome.scan(traits=tmp_path / "traits.csv").genes.to_pylist()
    assert (row["species"], row["foreground"], row["origins"]) == (4, 2, 2)
    with pytest.raises(SelShiftError, match="2 origins of the trait, and the minimum is 3"):
        genome.scan(traits=tmp_path / "traits.csv", min_origins=3)
    assert genome.genes()["gene"]["status"] == "skipped"


@pytest.mark.parametrize(
    "copies", [("{}", "{}"), ("{}", "{}_2"), ("{}|a", "{}|b"), ("{}_1", "{}_2"), ("{}@1", "{} x")]
)
def test_paralogues(genome, copies):
    (name, whole), *rest = genome.sequences().items()
    first, second = (pattern.format(name) for pattern in copies)
    genome.write("copies.fa", [(first, "NNN" * 30 + whole[90:]), *rest, (second, whole)])
    genome.write("without.fa", rest)
    dropped = genome.scan()
    assert scores(dropped, "copies") == scores(dropped, "without") != scores(dropped, "g00")
    assert name in genome.genes()["copies"]["warnings"]
    longest = genome.scan(paralogues="longest")
    assert scores(longest, "copies") == scores(longest, "g00")
    genome.scan(paralogues="skip")
    assert [n for n, row in genome.genes().items() if row["status"] == "skipped"] == ["copies"]


def test_an_empty_copy_is_no_paralogue_and_dots_keep_their_meaning(genome):
    (name, whole), *rest = genome.sequences().items()
    genome.write("hollow.fa", [(name, "-" * len(whole)), (name, whole), *rest])
    dotted = [
        (n, "".join("." if a == b else b for a, b in zip(whole, row, strict=True)))
        for n, row in rest
    ]
    genome.write("dotted.fa", [(name, whole), (f"{name}_2", rest[0][1]), *dotted])
    genome.write("without.fa", rest)
    results = genome.scan()
    assert scores(results, "hollow") == scores(results, "g00")
    assert scores(results, "dotted") == scores(results, "without")


def test_each_gene_may_have_its_own_tree(genome, tmp_path):
    species, trees = load_tree(genome.tree), tmp_path / "trees"
    trees.mkdir()
    lengths = species.tree.lengths * np.random.default_rng(1).uniform(
        0.5, 2, species.tree.num_nodes
    )
    (trees / "g00.nwk").write_text(nhx_text(species.tree, species.painting))
    own = trees / "g01.fasta.treefile"
    own.write_text(nhx_text(species.tree.with_lengths(lengths), species.painting))
    (trees / "g01.fasta.log").write_text("IQ-TREE")
    genome.tree = trees
    results = genome.scan("pelican")
    single = detect(load(genome.folder / "g01.fasta", own), "pelican")["pelican"].columns["p"]
    np.testing.assert_allclose(as_floats(results.sites("g01")["pelican_p"]), single, rtol=1e-6)
    assert genome.genes()["g02"]["reason"] == "No tree has this name."
    np.testing.assert_allclose(results.open_gene("g01")["pelican"].columns["p"], single, rtol=1e-6)


def test_what_no_gene_could_survive_is_refused_at_once(genome, tmp_path):
    bare = tmp_path / "bare.nwk"
    bare.write_text(newick_text(load_tree(genome.tree).tree))
    (tmp_path / "one").mkdir()
    (tmp_path / "one" / "run.json").write_text("{}")
    for folder, tree, settings, words in [
        (genome.folder, bare, {}, "No branch is in the foreground"),
        (genome.folder, tmp_path / "lost.nwk", {}, "no such file"),
        (genome.tree, genome.tree, {}, "a folder was expected"),
        (tmp_path / "lost", genome.tree, {}, "Cannot read the folder"),
        (genome.folder, genome.tree, {"output": genome.folder}, "folder of their own"),
        (genome.folder, genome.tree, {"output": tmp_path / "one"}, "not from a scan"),
        (genome.folder, genome.tree, {"fdr": 2}, "between 0 and 1"),
        (genome.folder, genome.tree, {"code": 99}, "99"),
        (genome.folder, genome.tree, {"paralogues": "first"}, "drop, longest, skip"),
    ]:
        with pytest.raises(SelShiftError, match=words):
            scan_genes(folder, tree, **{"output": genome.output, "job": Job(1)} | settings)
    assert not genome.output.exists()


def test_a_dry_run_foretells_the_scan(genome, capsys):
    rows = genome.sequences()
    genome.write("no foreground.fa", [(name, rows[name]) for name in species_in(genome, 0)])
    genome.write(
        "stop.fa",
        [(n, "TAA" * (i == 0) + r[3 * (i == 0) :]) for i, (n, r) in enumerate(rows.items())],
    )
    (genome.folder / "empty.fa").touch()
    assert main(genome.command("--method", "pelican", "--dry-run")) == 0
    said = capsys.readouterr()
    assert "5 can be analysed, 1 would be skipped and 1 would fail" in said.out
    assert "empty failed: The file is empty" in said.err
    assert not (genome.output / "sites.tsv").exists()
    assert main(genome.command("--method", "pelican")) == 0
    for foretold, row in zip(genome.table("dry-run.tsv"), genome.table(), strict=True):
        assert foretold.pop("status").replace("ready", "done") == row["status"]
        del foretold["lengths_fitted"]
        assert foretold.items() <= row.items()
    assert genome.genes()["stop"]["stops"] == "1"
