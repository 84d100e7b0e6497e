from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtWidgets import QMenu

from selshift.analysis.storage import open_analysis
from selshift.data.painting import Painting
from selshift.data.tree_edits import prune
from selshift.formats.writers import newick_text
from selshift.phylogeny.splits import splits
from selshift_gui.plan import Plan
from tests.rivals.samples import shuffled


@pytest.fixture
def small(gene):
    half = gene.edited(prune(gene.tree, np.arange(gene.tree.num_tips) % 2 == 0))
    sites = np.array(gene.true_shifts)[:20] - 1
    return replace(half, alignment=half.alignment.with_sites(sites), true_shifts=None)


def test_rivals_are_gathered_compared_linked_and_saved(user, small, pick, tmp_path):
    rivals = [shuffled(np.random.default_rng(seed), small.tree, 2) for seed in range(3)]
    (tmp_path / "boot.nwk").write_text("".join(map(newick_text, rivals)) + "((a,b),c);")
    user.show(small)
    user.bench.running.use(Plan(("multinomial",), threads=1))
    user.document.choose([small.tree.tips[0]])
    menu = QMenu(user.window)
    user.bench.comparing.add_branch_items(menu, int(small.tree.tips[-1]))
    user.menu("Move Chosen Clade Here", within=menu)
    pick(tmp_path / "boot.nwk")
    user.click(user.dialog.files_button)
    user.dialog.rearrange.setChecked(False)
    user.confirm()

    pane, comparison = user.bench.rivals, user.document.analysis.comparison
    assert [each.origin for each in comparison.trees] == ["own", *["file"] * 3, "moved"]
    assert "boot.nwk#4 was left out" in comparison.notices[0].text
    assert user.document.dataset is small
    assert "multinomial_found_by" in user.bench.session.findings.table
    assert "under all 5 trees" in pane.verdict.text()

    sites = [int(pane.matrix.model().index(row, 0).data()) for row in range(2)]
    user.click(
        pane.matrix.viewport(), pane.matrix.visualRect(pane.matrix.model().index(1, 3)).center()
    )
    assert (user.document.site, pane.isVisible()) == (sites[1], True)
    user.document.select_site(sites[0])
    assert pane.matrix.currentIndex().row() == 0

    pick(tmp_path / "gene_robustness.tsv")
    user.menu("File", "Export", "Comparison of Trees", "Sites under each tree")
    assert len((tmp_path / "gene_robustness.tsv").read_text().splitlines()) == 101
    for typed, written, start in ("a.png", "a.png", b"\x89PNG"), ("b", "b.pdf", b"%PDF"):
        pick(tmp_path / typed)
        user.menu("File", "Export", "Comparison of Trees", "Figure")
        assert (tmp_path / written).read_bytes().startswith(start)
    assert user.window.save(tmp_path / "work.selshift")
    assert len(open_analysis(tmp_path / "work.selshift").comparison.trees) == 5

    user.click(pane.beside)
    user.dialog.rival.setCurrentIndex(2)
    assert "boot.nwk#3" in [text.text for text in user.dialog.view.sketch.texts]
    user.confirm()
    assert splits(user.document.tree) == splits(rivals[2])
    assert "multinomial_found_by" not in user.bench.session.findings.table
    user.menu("Edit", "Undo")
    assert "multinomial_found_by" in user.bench.session.findings.table


def test_a_click_on_a_ring_paints_the_branch_after_a_duplication(user, small, tmp_path):
    tree = small.tree
    (tmp_path / "species.nwk").write_text("(one,(two,three));")
    names = ["one", "two", "three"] * 7
    (tmp_path / "species.tsv").write_text(
        "".join(f"{gene}\t{name}\n" for gene, name in zip(tree.tip_names, names, strict=False))
    )
    user.show(small.with_painting(Painting.blank(tree)))
    user.menu("Tree", "Mark Duplications")
    user.dialog.tree.line.setText(str(tmp_path / "species.nwk"))
    user.confirm()
    assert "Give a table" in user.dialog.problem.text()
    user.dialog.table.line.setText(str(tmp_path / "species.tsv"))
    user.confirm()
    assert 0 in user.bench.session.findings.duplications
    after = max(tree.children(0), key=tree.clade_sizes.__getitem__)
    user.click_branch(after)
    assert np.flatnonzero(user.document.painting.branches).tolist() == [after]
