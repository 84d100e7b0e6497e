"""Genes simulated as in Gil et al. 2013, and other programs' likelihoods on them."""

import os
import re
import subprocess
from dataclasses import replace

import numpy as np

from selshift.data.painting import Painting
from selshift.data.tree import Tree
from selshift.formats.newick import parse_newick
from selshift.formats.writers import newick_text, phylip_text, plain_names
from selshift.runtime.job import Job
from selshift.simulation import simulate_omega
from selshift.simulation.trees import birth_death

# Table 1 of the paper: each class's ω, and its share of the sites.
M0 = [1.5], [1.0]
M3 = [1.5, 0.01, 0.5], [0.3, 0.6, 0.1]
M3_OF_QUINTETS = [1.5, 0.01, 0.8], [0.1, 0.5, 0.4]


def simulated_gene(seed, num_tips, num_sites, classes=([0.3], [1.0]), mean_length=0.1):
    """On a birth–death topology with exponential lengths, and with κ = 2."""
    rng = np.random.default_rng(seed)
    shape = birth_death(num_tips, 1, rng, extinction=0.25).tree
    tree = shape.with_lengths(rng.exponential(mean_length, shape.num_nodes))
    omegas, shares = classes
    sites = np.diff(np.round(np.cumsum([0, *shares]) * num_sites)).astype(int)
    return simulate_omega(tree, Painting.blank(tree), sites, omegas, job=Job(1, seed))


def quintets(names):
    """All 15 unrooted trees of five tips."""
    trees = []
    for middle in names:
        a, *rest = (name for name in names if name != middle)
        for b in rest:
            c, d = (name for name in rest if name != b)
            labels = "", middle, "", a, b, "", c, d
            trees.append(Tree(np.array([-1, 0, 0, 2, 2, 0, 5, 5]), np.full(8, np.nan), labels))
    return trees


def write_for_peers(folder, alignment, trees=()):
    """As the files `a` and `t`."""
    (folder / "a").write_text(phylip_text(alignment))
    plain = dict(zip(alignment.names, plain_names(alignment.names), strict=True))
    bare = (replace(t, labels=tuple(plain.get(label, "") for label in t.labels)) for t in trees)
    (folder / "t").write_text("".join(map(newick_text, bare)))


def _run(folder, *command):
    # Debian's PhyML starts several processes unless it is told to use one.
    one_core = os.environ | {"PHYMLCPUS": "1"}
    subprocess.run(command, cwd=folder, env=one_core, check=True, capture_output=True, input=b"")


def iqtree_arguments(alignment, model, level):
    kind = {"nucleotide": "DNA", "amino acid": "AA", "codon": "CODON"}[level]
    kind += str(alignment.code.number) * (level == "codon")
    return f"-s a -st {kind} -m {model} -nt 1 -seed 1 -redo -quiet".split()


def iqtree_fit(folder, alignment, tree, model, level, *options):
    """Its log-likelihood after fitting lengths and parameters, and its tree."""
    write_for_peers(folder, alignment.translated() if level == "amino acid" else alignment, [tree])
    arguments = iqtree_arguments(alignment, model, level)
    _run(folder, "iqtree2", *arguments, "-te", "t", "-me", "0.0005", *options)
    report = (folder / "a.iqtree").read_text()
    lnl = float(re.search(r"Log-likelihood of the tree: (\S+)", report)[1])
    return lnl, parse_newick((folder / "a.treefile").read_text())[0]


def phyml_lnl(folder, alignment, tree, options):
    write_for_peers(folder, alignment.translated() if "-d aa" in options else alignment, [tree])
    _run(folder, "phyml", *f"-i a -u t -o lr -b 0 --quiet {options}".split())
    report = next(folder.glob("a_phyml_stats*")).read_text()
    return float(re.search(r"Log-likelihood:\s+(\S+)", report)[1])


def codeml_lnls(folder, alignment, trees, sites_model, classes=3, frequencies=2):
    """One for each tree, under codeml's `NSsites`, `ncatG` and `CodonFreq`."""
    write_for_peers(folder, alignment, trees)
    (folder / "t").write_text(
        f"{alignment.num_sequences} {len(trees)}\n{(folder / 't').read_text()}"
    )
    settings = {
        "seqfile": "a", "treefile": "t", "outfile": "out", "seqtype": 1, "noisy": 0, "model": 0,
        "CodonFreq": frequencies, "NSsites": sites_model, "ncatG": classes, "fix_kappa": 0,
        "kappa": 2, "fix_omega": 0, "omega": 0.4, "fix_alpha": 1, "alpha": 0, "cleandata": 0,
    }  # fmt: skip
    (folder / "codeml.ctl").write_text("".join(f"{k} = {v}\n" for k, v in settings.items()))
    _run(folder, "codeml", "codeml.ctl")
    return [float(v) for v in re.findall(r"lnL\(.*\): +(\S+)", (folder / "out").read_text())]
