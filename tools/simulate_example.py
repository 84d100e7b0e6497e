"""Remake the simulated example: python tools/simulate_example.py"""

from pathlib import Path

import numpy as np

from selshift.data.painting import Painting
from selshift.data.tree import Tree
from selshift.data.tree_edits import ladderise
from selshift.runtime.job import Job
from selshift.simulation import Scenario, simulate
from selshift.simulation.files import write_simulation
from selshift.simulation.trees import birth_death

FOLDER = Path(__file__).parents[1] / "resources/selshift_resources/examples/simulated"

job = Job(seed=1)
rng = job.random(0)
while True:  # Draw until the origins lie apart, so that a reader can count them.
    drawn, painting = birth_death(40, 6, rng, extinction=0, height=0.6, foreground=0.4)
    tree, sources = ladderise(drawn)
    branches = painting.branches[sources]
    starts = np.flatnonzero(np.diff(branches[tree.tips], prepend=0) == 1)
    if len(starts) == 6 and np.diff(starts).min() >= 5:
        break

lengths = (tree.lengths * rng.lognormal(0, 0.25, tree.num_nodes) + 0.01).round(4)
labels = [""] * tree.num_nodes
for number, tip in enumerate(tree.tips, 1):
    labels[tip] = f"Taxon_{number:02}"
tree = Tree(tree.parents, lengths, tuple(labels))
gene = simulate(tree, Painting.of(branches), 280, 20, Scenario(gaps=0.01), job=job)
write_simulation(gene, FOLDER)
