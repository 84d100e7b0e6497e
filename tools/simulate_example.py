"""Remake the simulated example: python tools/simulate_example.py"""

from pathlib import Path

from selshift.data.painting import Painting
from selshift.data.tree import Tree
from selshift.data.tree_edits import ladderise
from selshift.runtime.job import Job
from selshift.simulation import Scenario, simulate
from selshift.simulation.files import write_simulation
from selshift.simulation.trees import birth_death

job = Job(seed=1)
rng = job.random(0)
drawn, painting = birth_death(40, 6, rng, extinction=0, height=0.7, foreground=0.4)
tree, sources = ladderise(drawn)
lengths = (tree.lengths * rng.lognormal(0, 0.25, tree.num_nodes) + 0.01).round(4)
labels = [
    f"Taxon_{row + 1:02}" * bool(name)
    for row, name in zip(tree.tips_before, tree.labels, strict=False)
]
gene = simulate(
    Tree(tree.parents, lengths, tuple(labels)),
    Painting.of(painting.branches[sources]),
    null=280,
    shifted=20,
    scenario=Scenario(gaps=0.01),
    job=job,
)
write_simulation(
    gene, Path(__file__).parents[1] / "resources/selshift_resources/examples/simulated"
)
