import hashlib
import io
import json
import subprocess
import sys

import numpy as np
import pytest

from selshift.analysis.inputs.lengths import length_fault
from selshift.analysis.loading import change_tree, load, load_alignment, load_tree
from selshift.cli.main import main
from selshift.data.dataset import Dataset
from selshift.formats.writers import hyphy_text, paml_text, phylip_text
from selshift.runtime.errors import Cancelled, SelShiftError
from selshift.runtime.job import Job
from tests.formats.layouts import fasta
from tests.support import peer


def test_sources_and_title(genes, tree, write):
    path = write("prestin.v2.fasta", fasta(genes))
    dataset = load(path, tree)
    assert dataset.title == "prestin.v2"
    assert [(s.role, s.name, s.sha256) for s in dataset.sources] == [
        (role, file.name, hashlib.sha256(file.read_bytes()).hexdigest())
        for role, file in (("alignment", path), ("tree", tree))
    ]


def test_biopython_alignments_and_ete3_trees(genes, tree):
    from Bio import Align, AlignIO

    ete = pytest.importorskip("ete3").Tree(tree.read_text().replace(":.", ":0."))
    (ete & "Myotis").add_feature("Condition", 1)
    genes["Bos"] = "---" + genes["Bos"][3:]
    expected = load(genes, tree, tips="Myotis")
    for reader in Align, AlignIO:
        dataset = load(reader.read(io.StringIO(fasta(genes)), "fasta"), ete)
        assert dataset.tree.same_as(expected.tree)
        assert dataset.painting.same_as(expected.painting)
        assert np.array_equal(dataset.alignment.tokens, expected.alignment.tokens)


def test_paml_numbers_are_rows_but_other_numbers_are_not(genes, write):
    dataset = load(genes, write("paml.tree", "(((2:.1,1:.1) #1:.1,3:.2):.1,(4:.1,5:.3):.1,6:.2);"))
    assert dataset.tree.tip_names[:2] == ("Delphinus", "Orca")
    with pytest.raises(SelShiftError, match="share 0 names"):
        load(genes, write("bayes.tree", "(((2,1),3),(4,5),6);"))


@pytest.mark.parametrize(
    ("choices", "foreground"),
    [
        ({"clades": "orca, Bos"}, [1, 2, 3, 4, 5]),
        ({"stems": [["Orca", "Delphinus"], "Myotis"]}, [2, 7]),
        ({"tips": "m*s"}, [7, 9]),
    ],
)
def test_painting_by_names(tree, choices, foreground):
    assert np.flatnonzero(load_tree(tree, **choices).painting.branches).tolist() == foreground


@pytest.mark.parametrize(
    ("choices", "cause"),
    [
        ({"tips": "Miotis"}, "nearest is 'Myotis'"),
        ({"clades": "Orca,Mus"}, "is the root"),
        ({"outgroup": "Orca,Mus"}, "No branch"),
        ({"tree_number": 0}, "no tree 0"),
        ({"code": 7}, "no NCBI genetic code 7"),
        ({"background": "land"}, "without a trait table"),
        ({"pairs": {"Bos": "Boss"}}, "Bos=Boss"),
    ],
)
def test_wrong_choices(genes, tree, choices, cause):
    with pytest.raises(SelShiftError, match=cause):
        load(genes, tree, **choices)


def test_rooting_keeps_length_and_needs_no_sequence_of_the_outgroup(genes, tree):
    rooted = load(genes, tree, outgroup="Myotis,Homo,Mus,Bos").tree
    assert sorted(rooted.clade_sizes[rooted.children(0)]) == [2, 4]
    assert rooted.total_length == pytest.approx(1.9)
    del genes["Bos"]
    rooted = load(genes, tree, outgroup="Bos").tree
    assert sorted(rooted.clade_sizes[rooted.children(0)]) == [2, 3]


def test_paint_survives_a_change_of_tree(genes, tree, write):
    dataset = load(genes, tree, stems="Orca,Delphinus", tips="Myotis")
    text = "(mus:.2,((Homo:.1,Bos:.2):.1,(Delphinus:.1,Orca:.1):.1):.1,Myotis:.3);"
    other = write("other.nwk", text)
    changed = change_tree(dataset, other).dataset
    assert np.flatnonzero(changed.painting.branches).tolist() == [6, 9]
    assert changed.alignment.sequence(0) == genes["Mus"]
    assert [source.name for source in changed.sources] == ["other.nwk"]


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        (lambda x: x * 3, None),
        (lambda x: x / 30, None),
        (lambda x: np.where(np.arange(10) == 3, 0, x), None),
        (lambda x: x * np.nan, "no branch lengths"),
        (lambda x: np.where(x > 0.35, np.inf, x), "lacks the length of 1 branch"),
        (lambda x: x - 0.15, "negative"),
        (lambda x: x * 0 + 1, "placeholder"),
        (lambda x: x * 0, "placeholder"),
        (lambda x: x * 200, "times or counts"),
        (lambda x: x * 1e-6, "too short"),
        (lambda x: np.where(x < 0.25, 0, x), "Orca and Delphinus differ"),
    ],
)
def test_lengths_that_are_not_substitutions_are_refitted(genes, tree, change, fault):
    clean = load(genes, tree)
    changed = clean.tree.with_lengths(change(clean.tree.lengths))
    found = length_fault(Dataset(clean.alignment, changed, clean.painting))
    assert fault in found if fault else found is None
    expected = load(genes, tree, refit_lengths=True).tree if fault else changed
    np.testing.assert_allclose(load(genes, changed).tree.lengths, expected.lengths)


def test_good_lengths_load_no_heavy_library(genes, tree, write):
    script = """
import sys
from selshift.analysis.loading import load
load(*sys.argv[1:])
print(sorted({"numba", "scipy", "ete3", "rapidfuzz"} & sys.modules.keys()))
"""
    command = [sys.executable, "-c", script, write("genes.fa", fasta(genes)), tree]
    assert subprocess.run(command, capture_output=True, text=True).stdout == "[]\n"


def test_a_sequence_of_gaps_counts_as_missing(genes, tree):
    dataset = load(genes | {"Bos": "---NNN" * 100}, tree)
    assert "Bos" not in dataset.tree.tip_names
    assert any(notice.warning and "Bos" in notice.text for notice in dataset.notices)


@pytest.mark.parametrize(("header", "name"), [("{}_1 a gene", "Orca_1"), ("{} sp", "Orca sp")])
def test_an_alignment_alone_stands_on_a_star(genes, header, name):
    dataset = load_alignment({header.format(name): row for name, row in genes.items()})
    assert (dataset.tree.num_nodes, dataset.tree.tip_names[0]) == (7, name)
    assert dataset.alignment.sequence(0) == genes["Orca"]


def test_cancelling(genes, tree):
    job = Job()
    job.cancel()
    with pytest.raises(Cancelled):
        load(genes, tree, job=job)


def test_the_command_passes_its_options_on(genes, tree, write, tmp_path, capsys):
    genes["Cow"] = genes.pop("Bos")
    files = [str(write("genes.fa", fasta(genes))), str(tree), "-o", str(tmp_path / "out")]
    options = ["--pair", "Cow=Bos", "--outgroup", "Mus", "--clade", "Orca,Bos", "--code", "11"]
    assert main(["detect", *files, *options, "--method", "multinomial"]) == 0
    report = capsys.readouterr().err
    for words in "'Cow' to Bos", "Rooted the tree on Mus", "which has 3 tips", "genetic code 11":
        assert words in report
    assert "Orca,Bos" in json.dumps(json.loads((tmp_path / "out" / "run.json").read_text()))


def test_codeml_accepts_the_exported_files(genes, tree, write, tmp_path):
    program = peer("codeml")
    genes = {name: row[:90] for name, row in genes.items()}
    dataset = load(genes, tree, clades="Orca,Delphinus")
    write("genes.phy", phylip_text(dataset.alignment))
    write("genes.tree", paml_text(dataset.tree, dataset.painting))
    settings = "seqfile=genes.phy treefile=genes.tree outfile=out seqtype=1 model=2 NSsites=0"
    write(
        "codeml.ctl",
        "\n".join([*settings.split(), "fix_blength=2", "CodonFreq=0", ""]).replace("=", " = "),
    )
    subprocess.run([program], cwd=tmp_path, capture_output=True, stdin=subprocess.DEVNULL)
    omegas = (tmp_path / "out").read_text().split("w (dN/dS) for branches:")[1].splitlines()[0]
    assert len(omegas.split()) == 2
    assert hyphy_text(dataset.tree, dataset.painting).count("{Foreground}") == 3
