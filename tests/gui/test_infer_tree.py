import pytest

from selshift.phylogeny.splits import robinson_foulds
from selshift_gui.panels import infer_tree
from tests.tree_support import simulated_gene

GENE = simulated_gene(7, 8, 300, mean_length=0.3)


@pytest.fixture
def dialog(parent, tmp_path, monkeypatch):
    monkeypatch.setattr(infer_tree, "user_cache_dir", lambda *_, **__: tmp_path)
    dialog = infer_tree.InferTreeDialog(parent, GENE)
    dialog.show()
    return dialog


def infer(dialog, qtbot, models):
    dialog.model.setCurrentText(models)
    dialog.main_button.click()
    qtbot.waitUntil(lambda: not dialog.runner.tasks, timeout=200_000)


def test_the_chosen_models_tree_is_handed_over(dialog, qtbot):
    taken = []
    dialog.inferred.connect(taken.append)
    infer(dialog, qtbot, "JC, K80")
    table = dialog.results.table
    assert dialog.results.headline.text().startswith("K80")
    table.selectRow(1)
    dialog.use_button.click()
    (dataset,) = taken
    assert "under JC" in str(dataset.notices) and robinson_foulds(dataset.tree, GENE.tree) == 0


def test_stopping_gives_the_best_tree_so_far(dialog, qtbot):
    dialog.runner.changed.connect(dialog.stop_button.click)
    infer(dialog, qtbot, "GY+M3")
    assert "stopped early" in dialog.results.warning.text() and dialog.use_button.isVisible()
    dialog.reject()


def test_a_bad_name_is_explained_in_place(dialog, qtbot):
    infer(dialog, qtbot, "GY+F9")
    assert "F9 is not a part" in dialog.problem.text() and dialog.use_button.isHidden()
    dialog.reject()
