"""Maximum likelihoods on all 15 trees of five simulated sequences, beside codeml's.

codeml takes minutes for all of them, so that needs `--all`; otherwise it is the first two.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

from selshift.models.named import named_model
from selshift.phylogeny.gene_model import GeneModel
from selshift.runtime.job import Job
from tests.tree_support import M3_OF_QUINTETS, codeml_lnls, quintets, simulated_gene

MODELS = {"GY+F3X4": (0, 1), "GY+F3X4+M3": (3, 3), "GY+F3X4+M5+MEDIAN": (5, 4)}


def main():
    alignment = simulated_gene(1, 5, 500, M3_OF_QUINTETS).alignment
    trees = quintets(alignment.names)[: None if "--all" in sys.argv else 2]
    print(f"{'Model':26} Trees  SelShift − codeml: least, most")
    for name, settings in MODELS.items():
        gene = GeneModel(alignment, named_model(name, alignment))
        with tempfile.TemporaryDirectory() as folder:
            theirs = codeml_lnls(Path(folder), alignment, trees, *settings)
        gaps = np.array([gene.best_fit(tree, Job(1)).lnl for tree in trees]) - theirs
        print(f"{name:26} {len(trees):5}  {gaps.min():+.4f}, {gaps.max():+.4f}")


if __name__ == "__main__":
    main()
