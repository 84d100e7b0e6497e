import pytest

from selshift import detect
from selshift.data.painting import Painting
from selshift.detectors.registry import DEFAULT_METHODS
from tests.support import random_dataset
from tests.traits.samples import graded_gene


@pytest.fixture
def weighed(user, tmp_path):
    """A gene whose masses were read from a table through the dialog."""
    dataset = graded_gene().dataset
    rows = [
        f"{tip},{10 ** (2 + value):.3f}" for tip, value in dataset.painting.trait.values.items()
    ]
    (tmp_path / "mass.csv").write_text("\n".join(["species,mass", *rows]))
    user.show(dataset.with_painting(Painting.blank(dataset.tree)))
    user.open(tmp_path / "mass.csv")
    user.confirm()
    return user


def test_a_continuous_trait_from_its_table_to_its_plot(weighed):
    user, bench = weighed, weighed.bench
    assert user.document.painting.trait.log
    assert "estimated" in bench.tree.describe(0)
    assert bench.running.plan.methods == ("pelican",)
    user.click(bench.tool_bar.run)
    assert "q_calibrated" in user.document.analysis["pelican"].columns
    assert bench.site.trend_view.isVisible()
    assert len(bench.site.trend_view.trend.curves) > 1
    assert not bench.running.origins.isEnabled()
    user.window.grab()


def test_a_click_chooses_tips_until_the_trait_is_split_or_cleared(weighed):
    user, document = weighed, weighed.document
    trait, tip = document.painting.trait, document.tree.tips[3]
    user.click_branch(tip)
    assert (document.painting.trait, document.chosen.tolist()) == (trait, [tip])
    user.menu("Paint", "Split the Trait")
    assert (document.painting.trait, document.dataset.tip_conditions.sum()) == (None, 20)
    assert user.bench.running.plan.methods == DEFAULT_METHODS
    user.menu("Edit", "Undo")
    assert document.painting.trait == trait
    user.menu("Paint", "Clear All")
    assert document.painting.same_as(Painting.blank(document.tree))


def test_uncertain_ancestors_join_the_results(user):
    user.show(detect(random_dataset(2, 24, 30), "pelican", fdr=0.9))
    user.menu("Analysis", "Uncertain Ancestors")
    user.dialog.count.setValue(4)
    user.confirm()
    assert user.dialog.outcome.headline.text().startswith("Over 4 histories")
    assert len(user.dialog.table.rows) == len(user.document.analysis.hits("pelican")) > 0
    assert "pelican_history_hits" in user.bench.session.findings.table
    user.dialog.reject()
