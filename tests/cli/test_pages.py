"""The manual's examples run, and it names every option."""

import re
import shlex
from pathlib import Path

import numpy as np
import pytest
from typer.main import get_command

import selshift
from selshift.cli.commands import application
from selshift.cli.main import main
from selshift.formats.writers import fasta_text, newick_text, nhx_text
from tests.scan.genomes import InProcess

DOCS = Path(__file__).parents[2] / "docs"
COMMANDS = get_command(application()).commands


@pytest.fixture
def folder(tmp_path, monkeypatch):
    data = selshift.example()
    gene, names = data.alignment.with_sites(slice(80)), data.tree.tip_names
    states = zip(names, data.tip_conditions, strict=True)
    masses = zip(names, np.random.default_rng(1).lognormal(size=len(names)), strict=True)
    texts = {
        "gene.fasta": fasta_text(gene),
        "alignments/gene.fasta": fasta_text(gene),
        "reference.fasta": fasta_text(gene.with_rows([0])),
        "tree.nwk": newick_text(data.tree),
        "species.nwk": newick_text(data.tree),
        "painted.nhx": nhx_text(data.tree, data.painting),
        "traits.csv": "".join(f"{name},{state}\n" for name, state in states),
        "body-mass.tsv": "".join(f"{name}\t{mass}\n" for name, mass in masses),
    }
    (tmp_path / "alignments").mkdir()
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("selshift.scan.scanning.LocalPool", InProcess)
    return tmp_path


def run_examples(pages):
    """All but those that need a cluster, a peer, the paper's trees or minutes."""
    text = "".join((DOCS / f"{page}.md").read_text("utf-8") for page in pages.split())
    names = {"__name__": "__main__", "selshift": selshift, "dataset": selshift.example()}
    for language, code in re.findall(r"^```(\w*)\n(.*?)^```", text, re.DOTALL | re.MULTILINE):
        if language == "python" and "dask" not in code:
            exec(code, names)
        elif not language and not re.search("dask|--paper|tree-experiment", code):
            for line in code.replace("\\\n", "").splitlines():
                program, *words = shlex.split(line, comments=True)
                assert "codeml null.ctl" in line or (program, main(words)) == ("selshift", 0), line


@pytest.mark.parametrize("pages", ["commands inputs traits", "outputs file-format", "scan"])
def test_the_examples_run(folder, pages):
    run_examples(pages)
    assert (folder / "results/sites.tsv").exists()


@pytest.mark.parametrize(
    "pages", ["trees branch-lengths", "methods/branch-site robustness", "simulation benchmark"]
)
def test_the_slower_examples_run_on_a_tiny_gene(tmp_path, monkeypatch, pages):
    monkeypatch.chdir(tmp_path)
    for name in "tree.nwk", "mine.nwk", "painted.nhx", "tree.nhx", "first.nhx", "second.nhx":
        Path(name).write_text("((Mus #1:.3,B:.2):.1,(C #1:.2,D:.3):.1,E:.2);")
    Path("bootstrap.nwk").write_text("((Mus,C),(B,D),E);")
    Path("traits.csv").write_text("Mus,1\nB,0\nC,1\nD,0\nE,0\n")
    painted = selshift.load_tree("tree.nhx")
    gene = selshift.simulate(painted.tree, painted.painting, 50, 10).dataset.alignment
    for name in "gene.fasta", "alignment.fasta":
        Path(name).write_text(fasta_text(gene))
    run_examples(pages)
    assert Path("results/sites.tsv").exists()


@pytest.mark.parametrize("name", COMMANDS)
def test_the_manual_has_every_command_and_option(name):
    assert f"`selshift {name}" in (DOCS / "commands.md").read_text("utf-8")
    manual = "".join(page.read_text("utf-8") for page in DOCS.rglob("*.md"))
    options = {word for each in COMMANDS[name].params for word in each.opts if word[0] == "-"}
    assert options - set(re.findall(r"--?[a-z][a-z-]*", manual)) == set()
