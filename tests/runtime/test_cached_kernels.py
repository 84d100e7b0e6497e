"""A later run loads its kernels without numba's compiler, and they work the same."""

import json
import subprocess
import sys

PROGRAM = """
import json, sys
import numpy as np
import selshift
from selshift.detectors.registry import DETECTORS
from selshift.simulation.trees import birth_death

tree, painting = birth_death(8, 2, np.random.default_rng(1))
gene = selshift.simulate(tree, painting, 12, 4, scenario="cpg").dataset
options = {"diffsel": {"draws": 200, "max_iterations": 200}}
analysis = selshift.detect(gene, list(DETECTORS), options=options)
results = [np.nansum(analysis[name].columns["score"]) for name in DETECTORS]
results.append(selshift.infer_tree(gene, search="spr").lnl)
print(json.dumps([results, "numba.np.linalg" in sys.modules]))
"""


def test_cached_kernels_run_without_the_compiler():
    first, later = (
        json.loads(subprocess.check_output([sys.executable, "-c", PROGRAM])) for _ in range(2)
    )
    assert later == [first[0], False]
