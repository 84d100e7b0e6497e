"""Data sets with a continuous trait."""

import numpy as np

from selshift import Job, simulate
from selshift.data.painting import Painting
from tests.support import random_tree


def graded_gene(seed=1, num_tips=40, null=30, shifted=10):
    tree = random_tree(np.random.default_rng(seed), num_tips, 0.15)
    return simulate(tree, Painting.blank(tree), null, shifted, "gradient", job=Job(1, seed))
