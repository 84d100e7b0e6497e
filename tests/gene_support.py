"""Genes simulated under the branch-site model, and codeml's answers for them."""

import re

import numpy as np
from scipy.linalg import expm

from selshift.data.alignment import Alignment
from selshift.data.dataset import Dataset
from selshift.data.genetic_code import genetic_code
from selshift.data.painting import Painting
from selshift.models.codon import CodonModel
from tests.support import random_tree


def codeml_lnl(folder, model):
    """One for each tree."""
    text = (folder / f"{model}.out").read_text()
    return [float(value) for value in re.findall(r"lnL\(.*\): +(\S+)", text)]


def codeml_posteriors(folder):
    """NEB and BEB of classes 2a and 2b, from the run of model A on one tree."""
    rows = re.findall(
        r"^ *\d+ \S(?: +[\d.]+){2} +([\d.]+) +([\d.]+) \(", (folder / "rst").read_text(), re.M
    )
    return np.array(rows, float).sum(axis=1).reshape(2, -1)


def branch_site_gene(seed, num_tips, num_sites, omega2, mean_length=0.15, clade=False):
    """The foreground is the longest inner branch away from the root, or its whole clade."""
    rng = np.random.default_rng(seed)
    tree = random_tree(rng, num_tips, mean_length)
    eligible = (tree.parents > 0) & (tree.clade_sizes <= num_tips // 2)
    stem = np.argmax(np.where(tree.is_tip, 1e-3, 1) * tree.lengths * eligible)
    painting = Painting.blank(tree).painted(tree.clade(stem) if clade else stem, 1)

    code = genetic_code()
    frequencies = rng.dirichlet([20] * 4, 3)[np.arange(3), code.bases].prod(axis=1)
    model = CodonModel(code, frequencies / frequencies.sum())
    matrices = model.matrices(2.1, [0.1, 1, omega2]) / model.mean_rate(2.1, 0.3)
    background = (rng.random(num_sites) < 0.2).astype(int)
    kinds = background, np.where(rng.random(num_sites) < 0.15, 2, background)
    states = np.empty((tree.num_nodes, num_sites), int)
    states[0] = rng.choice(len(frequencies), num_sites, p=model.frequencies)
    for node in range(1, tree.num_nodes):
        rows = expm(matrices * tree.lengths[node])[
            kinds[painting.branches[node]], states[tree.parents[node]]
        ]
        states[node] = (rows.cumsum(axis=1)[:, :-1] < rng.random((num_sites, 1))).sum(axis=1)
    return Dataset(Alignment.from_codons(tree.tip_names, states[tree.tips]), tree, painting)
