import re
from pathlib import Path

import pytest

import selshift
from selshift.detectors.registry import DETECTORS
from selshift.formats.writers import fasta_text, newick_text

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def run_examples(page):
    names = {}
    for code in re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL):
        exec(code, names)
    return names


def test_the_python_page_runs(tmp_path, monkeypatch, capsys):
    data = selshift.example()
    states = zip(data.tree.tip_names, data.tip_conditions, strict=True)
    monkeypatch.chdir(tmp_path)
    Path("gene.fasta").write_text(fasta_text(data.alignment))
    Path("tree.nwk").write_text(newick_text(data.tree))
    Path("traits.csv").write_text("".join(f"{name},{state}\n" for name, state in states))
    names = run_examples("docs/api.md")
    assert names["sites"][0] in data.true_shifts
    assert names["painted"].tip_conditions[:3].tolist() == [1, 1, 1]
    assert "No branch is in the foreground" in capsys.readouterr().out
    assert Path("sites.xlsx").exists()


def test_the_example_detector_reaches_the_site_table(monkeypatch):
    method = run_examples("docs/architecture.md")["PRIVATE_RESIDUES"]
    monkeypatch.setitem(DETECTORS, method.name, method)
    analysis = selshift.detect(selshift.example(), method.name)
    assert selshift.site_table(analysis)["private_residues_score"].values.max() >= 3
    assert analysis.hits(method.name)[0] in analysis.dataset.true_shifts


def test_every_public_name_is_documented():
    page = (ROOT / "docs/api.md").read_text("utf-8")
    assert [name for name in selshift.__all__ if not re.search(rf"[`.]{name}\b", page)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
