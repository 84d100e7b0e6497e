"""Simulate genes that resemble a user's: as divergent, and with its gaps."""

from dataclasses import replace

import numpy as np

from selshift.data.alignment import Alignment
from selshift.data.dataset import Dataset
from selshift.data.notice import Notice
from selshift.data.painting import Painting
from selshift.runtime.errors import SelShiftError
from selshift.runtime.job import Job
from selshift.simulation.blocks import check_lengths
from selshift.simulation.simulator import simulate

# Past this many mutations per base from root to tip, sequences hardly grow more different.
_DEEPEST = 5.0
_TRIAL_SITES, _TRIALS, _COMPARED_SITES = 400, 6, 3000


def matched_scale(dataset: Dataset, job: Job) -> tuple[float, Notice]:
    """The factor that turns the branch lengths, whatever their unit, into mutations per base.

    It makes neighbouring tips differ as much in simulated genes as in the alignment: silently if
    there are codons, since that is blind to how constrained the protein is.
    """
    dataset = dataset.edited(dataset.tree.in_name_order)
    tree, alignment = dataset.tree, dataset.alignment
    check_lengths(tree)
    alignment = alignment.with_sites(slice(None, None, 1 + alignment.num_sites // _COMPARED_SITES))
    silent = alignment.is_codon and _divergence(alignment, True) > 0
    wanted = _divergence(alignment, silent)
    if not wanted:
        raise SelShiftError("The sequences do not differ, so they cannot show any shift.")

    largest = _DEEPEST / float(tree.depths.max())
    scale = min(largest, wanted * tree.num_tips / tree.total_length)
    estimates = []
    for trial in range(_TRIALS):
        # Each trial has its own mutation matrix, so that their mean suits a typical one.
        quiet = replace(job.inner(), seed=int(job.random(9021, trial).integers(2**31)))
        gene = simulate(
            tree,
            Painting.blank(tree),
            _TRIAL_SITES,
            0,
            scale=scale,
            code=alignment.code.number,
            job=quiet,
        )
        found = _divergence(gene.dataset.alignment, silent)
        scale = min(largest, scale * (wanted / max(found, wanted / 10)) ** 1.2)
        estimates.append(scale)
        job.report((trial + 1) / _TRIALS)
    scale = float(np.median(estimates[1:]))

    kind = "synonymous" if silent else "amino-acid"
    if scale == largest:
        text = (
            f"The sequences have more {kind} differences than the simulator reaches, so its "
            "branches are saturated, and the power may be overstated."
        )
    else:
        text = (
            f"Branch lengths were multiplied by {scale:.3g}, which gives simulated genes as many "
            f"{kind} differences as the alignment has."
        )
    return scale, Notice("method", text, warning=scale == largest)


def with_gaps_of(simulated: Dataset, real: Alignment, rng: np.random.Generator) -> Dataset:
    """A simulated gene in the alphabet of the real one, each site with a real site's gaps."""
    alignment = simulated.alignment if real.is_codon else simulated.alignment.translated()
    sampled = real.tokens[:, rng.integers(real.num_sites, size=alignment.num_sites)]
    tokens = np.where(real.alphabet.residues[sampled] < 0, real.alphabet.gap, alignment.tokens)
    return replace(simulated, alignment=alignment.with_tokens(tokens))


def _divergence(alignment: Alignment, silent: bool) -> float:
    """How often consecutive rows differ: in codon where they agree in amino acid, or else in it."""
    residues = alignment.alphabet.residues[alignment.tokens]
    states = alignment.alphabet.codons[alignment.tokens] if silent else residues
    compared = (states[1:] >= 0) & (states[:-1] >= 0)
    if silent:
        compared &= residues[1:] == residues[:-1]
    return float((compared & (states[1:] != states[:-1])).sum() / max(1, compared.sum()))
