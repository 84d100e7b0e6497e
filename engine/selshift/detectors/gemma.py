"""Gemma: a linear mixed model of the trait on each residue, with the tree as a random effect."""

from typing import NamedTuple

import numpy as np

from selshift.data.dataset import Dataset
from selshift.data.genetic_code import AMINO_ACIDS
from selshift.data.notice import Notice, counted
from selshift.data.tree import Tree
from selshift.detectors.interface import Column, Detector, MethodResult, Options
from selshift.detectors.site_test import SITE_TEST_COLUMNS, SiteDesign
from selshift.detectors.statistics import benjamini_hochberg
from selshift.likelihood.interpolation import LogGrid
from selshift.runtime.job import Job

_RATIOS = LogGrid(1e-5, 1e5, 40)  # GEMMA's limits on λ.
_BLOCK_CELLS = 2**17
_MOST_MARKERS = 512
_ENOUGH_CHANGES = 24  # The benchmark still finds Gemma liberal at 15.
# A residue that matches the trait exactly leaves no variance, and only rounding would give its p.
_LEAST_UNEXPLAINED = 1e-9


class Association(NamedTuple):
    """For each marker: ln p of Wald's test, and the effect on the trait."""

    log_p: np.ndarray
    effect: np.ndarray


def associate(
    tree: Tree, trait: np.ndarray, residues: np.ndarray, markers: np.ndarray, job: Job
) -> Association:
    """Test each marker, with λ at its own maximum of the restricted likelihood.

    Args:
        residues: As (site, tip), with −1 where there is none. Such a tip gets the marker's mean.
        markers: Rows of (site, amino acid).
    """
    from selshift.likelihood.contrasts import Contrasts

    df = tree.num_tips - 2
    fixed = np.array([np.ones(tree.num_tips), trait])
    contrasts = Contrasts(tree, _RATIOS.points, fixed)
    _, (ones, one_y), (_, yy) = contrasts.products(fixed)
    yy, constant = yy - one_y**2 / ones, -contrasts.log_determinants - np.log(ones)

    def test(block: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        cells = residues[block[:, 0]]
        missing, present = cells < 0, cells == block[:, 1:].astype(cells.dtype)
        share = present.sum(axis=1, dtype=np.int32) / (~missing).sum(axis=1, dtype=np.int32)
        # The kernel skips clades of zeros, so a common residue is tested by its absence.
        common = share > 0.5
        values = (present ^ common[:, None]).astype(float)
        np.copyto(values, np.abs(common - share)[:, None], where=missing)
        xx, one_x, xy = contrasts.products(values)
        xx, xy = xx - one_x * one_x / ones, xy - one_x * (one_y / ones)
        effects = xy / xx
        residual = np.maximum(yy - xy * effects, yy * _LEAST_UNEXPLAINED)
        ratios = _RATIOS.peak(constant - np.log(xx) - df * np.log(residual))
        # Unlike its square, t / √df is smooth where the effect passes through zero.
        signed = effects * np.sqrt(xx / residual)
        root, effect = _RATIOS.at(np.array([signed, effects]), ratios)
        return _log_student_tail(1 / (1 + root**2), df), effect * (1 - 2 * common)

    size = int(np.clip(_BLOCK_CELLS // tree.num_tips, 1, _MOST_MARKERS))
    blocks = np.split(markers, range(size, len(markers), size))
    return Association(*map(np.concatenate, zip(*job.map(test, blocks), strict=True)))


def _log_student_tail(unexplained: np.ndarray, df: int) -> np.ndarray:
    """ln p, two-sided, from df / (df + t²). It stays finite where p itself underflows."""
    from scipy.special import betainc, betaln

    a, tail = df / 2, betainc(df / 2, 0.5, unexplained)
    log_tail, far = np.log(np.maximum(tail, 1e-300)), tail < 1e-300
    x = unexplained[far]
    log_tail[far] = a * np.log(x) - np.log1p(-x) / 2 - np.log(a) - betaln(a, 0.5)
    return log_tail


def _run(dataset: Dataset, options: Options, job: Job) -> MethodResult:
    alignment, design = dataset.alignment, SiteDesign.of_tips(dataset)
    conditions, tested = dataset.tip_conditions, design.tested
    seen = design.counts.any(axis=1) & tested[:, None]
    residues = alignment.alphabet.residues[alignment.tokens].T.copy()
    markers = np.argwhere(seen)
    # Of two residues, each is the other's absence, so one test serves both.
    sites, trait = markers[:, 0], conditions > conditions.min()
    if gradient := dataset.gradient:
        trait = gradient.at_tips - gradient.known.mean()
    is_mirror = (design.num_residues[sites] == 2) & (np.diff(sites, prepend=-1) == 0)
    found = associate(dataset.tree, trait, residues, markers[~is_mirror], job)
    source = np.cumsum(~is_mirror) - 1
    log_p, effects = np.full((2, *seen.shape), np.inf)
    log_p[seen], effects[seen] = found.log_p[source], found.effect[source] * (1 - 2 * is_mirror)

    # Of two that tie, name the one that goes with the foreground.
    least = log_p.min(axis=1)
    best = np.where(log_p == least[:, None], effects, -np.inf).argmax(axis=1)
    tests = np.where(design.num_residues > 2, design.num_residues, 1)
    site_log_p = np.where(tested, np.minimum(least + np.log(tests), 0), np.nan)
    p = np.exp(site_log_p)
    return MethodResult(
        columns={
            "score": np.abs(site_log_p) / np.log(10),
            "p": p,
            "q": benjamini_hochberg(p),
            "residue": np.where(tested, np.array(list(AMINO_ACIDS))[best], ""),
            "effect": np.where(tested, effects[np.arange(len(best)), best], np.nan),
            "residue_p": np.where(tested, np.exp(least), np.nan),
        },
        untested=design.reasons,
        notices=_notices(dataset),
    )


def _notices(dataset: Dataset) -> tuple[Notice, ...]:
    changes = len(dataset.painting.transitions(dataset.tree))
    if dataset.gradient or changes >= _ENOUGH_CHANGES:
        return ()
    text = (
        f"The trait changes on only {counted(changes, 'branch', 'branches')}, so Gemma's own "
        "p-values can be far too small. Judge by its calibrated ones."
    )
    return (Notice("method", text, warning=True),)


def _objection(dataset: Dataset) -> str | None:
    conditions = dataset.tip_conditions[dataset.tip_conditions >= 0]
    if (used := len(np.unique(conditions))) < 2:
        return "Gemma compares tips, and every tip is in the same condition."
    if used > 2:
        return (
            f"Gemma compares two conditions, and the tips are in {used}. "
            "Paint all the foreground in one."
        )
    return "Gemma needs at least three tips." if len(conditions) < 3 else None


GEMMA = Detector(
    name="gemma",
    title="Gemma",
    summary=(
        "Asks whether carrying a residue predicts the trait at the tips, allowing for their "
        "relatedness, as in a genome-wide association study. It is instant, and does best when the "
        "trait has dozens of origins; with few, its p-values are far too small."
    ),
    citation=(
        "Zhou X, Stephens M (2012). Genome-wide efficient mixed-model analysis for association "
        "studies. Nat Genet 44(7):821–824."
    ),
    columns=(
        *(column for column in SITE_TEST_COLUMNS if column.key.startswith(("score", "p", "q"))),
        Column("residue", "Residue", "The amino acid with the smallest p-value.", "text", True),
        Column(
            "effect",
            "Effect",
            "How much that amino acid raises the chance of the foreground, or a continuous "
            "trait, in the linear model.",
            detail=True,
        ),
        Column(
            "residue_p",
            "Residue p",
            "That amino acid's own p-value, before allowing for the site's other amino acids.",
            "probability",
            detail=True,
        ),
    ),
    run=_run,
    objection=_objection,
    takes_continuous=True,
    uses_ancestors=False,
)
