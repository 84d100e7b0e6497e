"""Simulate sites like a gene's own, and weight them to stand for sites with no shift."""

import numpy as np

from selshift.data.alignment import Alignment
from selshift.data.dataset import Dataset
from selshift.detectors.calibration import NullSample
from selshift.detectors.profile_bayes.design import STREAM, Design, blocks, spread
from selshift.detectors.profile_bayes.fitting import Fit
from selshift.detectors.profile_bayes.histories import Histories
from selshift.detectors.profile_bayes.learning import Learned
from selshift.detectors.profile_bayes.library import feature_table, features_of
from selshift.detectors.profile_bayes.mixtures import log_total, pick, shares
from selshift.detectors.profile_bayes.neutral import Neutral
from selshift.detectors.profile_bayes.prior import PPS, SCALES
from selshift.detectors.profile_bayes.profiles import null_components, unshifted_posterior
from selshift.models.mutation_selection import leaving_rates
from selshift.runtime.job import Job
from selshift.simulation.gillespie import Process, evolve

_SITES, _SITES_IF_SHORT, _SHORT = 2048, 1024, 150
_PROFILES = 512
_CANDIDATES = 64
_KEPT_IF_INVARIANT, _THINNING, _KEPT_AT_LEAST = 1 / 6, 0.1, 1 / 8
_TEMPO_SITES = 2048
_LEAST_TEMPO, _LEAST_TEMPO_Z = 0.15, 1.5


def sample_size(num_sites: int) -> int:
    """A short gene needs fewer, since a site there is a hit at a larger p-value."""
    return _SITES_IF_SHORT if num_sites < _SHORT else _SITES


def simulate_null(dataset: Dataset, fit: Fit, tokens: np.ndarray, job: Job) -> NullSample:
    """Half of the sites shift, so that the sample reaches far into the tail of any score.

    A site's complete history gives the exact ratio BF of its probabilities with and without a
    shift, and so its weight under the null, 1 / (1 + BF).

    Args:
        tokens: The sites that the model was fitted to, whose gaps the simulated ones copy.
    """
    model, design = fit.model, fit.model.design
    sources, profiles, pps = _draw_profiles(fit, job)
    neutral = model.neutral.with_tempos(gene_wide_tempos(fit, job.part(0, 0)))
    table = feature_table(design, neutral, profiles, pps)

    def simulate(sites: slice) -> tuple[np.ndarray, np.ndarray]:
        rng, numbers = job.random(STREAM, 4, sites.start), np.arange(sites.start, sites.stop)
        own = numbers // 2 % _PROFILES
        contrasts = design.contrasts[rng.integers(len(design.contrasts), size=len(own))]
        moved = contrasts * (numbers % 2)[:, None]
        picks = np.where(moved, rng.integers(_PROFILES, size=(len(own), 1)), own[:, None])
        tips, histories = _evolve(design, neutral, profiles[picks], pps[picks], rng)
        logs = features_of(design, histories).swapaxes(0, 1) @ table
        apart = log_total(np.tensordot(design.sides, logs, 1)).sum(axis=1)
        together = log_total(logs.sum(axis=0)) + np.log(_PROFILES * len(apart))
        log_ratios = (log_total(apart.T) - together).astype(float)
        missing = design.alphabet.residues[tokens[:, sources[own]]] < 0
        tips = np.where(missing, design.alphabet.gap, tips)
        return _thinned(design, tips, -np.logaddexp(0, log_ratios), rng)

    size = min(design.block_size, max(8, 2**20 // design.tree.num_nodes))
    tips, log_weights = zip(
        *job.map(simulate, blocks(sample_size(tokens.shape[1]), size)), strict=True
    )
    alignment = Alignment(dataset.alignment.names, np.hstack(tips), design.alphabet)
    return NullSample(Dataset(alignment, dataset.tree, dataset.painting), np.hstack(log_weights))


def _thinned(
    design: Design, tips: np.ndarray, log_weights: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Scoring is the slow part. So a few sites, weighted up, stand for the many that say least
    about p-values of interest: the invariant ones, and those that are very far into the tail.
    """
    residues = design.alphabet.residues[tips]
    varies = ((residues >= 0) & (residues < residues.max(axis=0))).any(axis=0)
    chances = np.maximum(np.exp(_THINNING * log_weights), _KEPT_AT_LEAST)
    chances = np.where(varies, chances, _KEPT_IF_INVARIANT)
    kept = rng.random(len(chances)) < chances
    return tips[:, kept], (log_weights - np.log(chances))[kept]


def gene_wide_tempos(fit: Fit, job: Job) -> np.ndarray:
    """How many times faster than predicted the unshifted sites change, in each condition.

    Lineages differ in dN/dS, and what all sites share is no evidence about one of them. Only an
    excess over the longest condition passes for a shift; one that is slight or within chance is
    taken as none.
    """
    design, neutral = fit.model.design, fit.model.neutral
    chosen = spread(fit.histories.num_sites, _TEMPO_SITES)

    def totals(block: slice) -> np.ndarray:
        sites = chosen[block]
        components = null_components(fit, sites).argmax(axis=1)
        modes = unshifted_posterior(fit, sites, components, None, weighted=False).modes
        rates = neutral.selected(modes[:, None, :-1], PPS[components // len(SCALES), None])
        leaving = leaving_rates(design.code, rates * ~design.code.changes.synonymous)
        histories = fit.histories.at(sites)
        due = (leaving * histories.times).sum(axis=2) * np.exp(modes[:, -1:])
        return (1 - fit.posteriors[sites]) @ np.array([histories.counts.sum(axis=2), due])

    seen, due = np.sum(job.map(totals, blocks(len(chosen), design.block_size)), axis=0) + 1
    longest = np.bincount(design.conditions, design.tree.lengths).argmax()
    excess = np.log(seen / due) - np.log(seen / due)[longest]
    errors = np.sqrt(1 / due + 1 / due[longest])
    tempos = np.exp(excess * (excess > np.maximum(_LEAST_TEMPO, _LEAST_TEMPO_Z * errors)))
    return tempos * (due.sum() / (tempos * due).sum())


def _draw_profiles(fit: Fit, job: Job) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Sites that probably did not shift, and a posterior draw of each one's parameters and PPS."""
    rng = job.random(STREAM, 3)
    unshifted = 1.001 - fit.posteriors
    evenly = (np.arange(_PROFILES) + 0.5) / _PROFILES
    sources = pick(unshifted[None] / unshifted.sum(), evenly)[0]
    chances = null_components(fit, sources)
    components = pick(chances, rng.random((_PROFILES, 1)))[:, 0]
    profiles = np.empty((_PROFILES, 21))
    # Each part has normal numbers of its own, or all the profiles would lean the same few ways.
    for part in range(4):
        job.check()
        normals = rng.normal(size=(_CANDIDATES // 2, 21))
        posterior = unshifted_posterior(
            fit, sources[part::4], components[part::4], normals, weighted=True
        )
        chosen = pick(shares(posterior.log_weights), rng.random((_PROFILES // 4, 1)))[:, 0]
        profiles[part::4] = posterior.draws[np.arange(len(chosen)), chosen]
    levels = components // len(SCALES)
    if learned := fit.model.learned:
        places, library = _library_draws(fit, learned, sources, rng), learned.libraries[0]
        found = np.flatnonzero(places >= 0)
        level, profile = np.divmod(places[found], len(library.profiles))
        levels[found], profiles[found] = library.levels[level], library.profiles[profile]
    return sources, profiles, PPS[levels]


def _library_draws(
    fit: Fit, learned: Learned, sites: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Each site's level and learned profile as one index, or −1 if it draws a Gaussian."""
    model, library = fit.model, learned.libraries[0]
    features = features_of(model.design, fit.histories.at(sites))
    logs = np.tensordot(features, library.tables, ((1, 2), (1, 2))) + library.log_weights
    logs += np.log(learned.share * model.null_weights[library.levels, None])
    weights = np.outer((1 - learned.share) * model.null_weights, model.prior.weights)
    gaussian = log_total((fit.evidence.by_scale[sites] + np.log(weights)).reshape(len(sites), -1))
    chances = shares(np.c_[gaussian, logs.reshape(len(sites), -1)])
    return pick(chances, rng.random((len(sites), 1)))[:, 0] - 1


def _evolve(
    design: Design,
    neutral: Neutral,
    profiles: np.ndarray,
    pps: np.ndarray,
    rng: np.random.Generator,
) -> tuple[np.ndarray, Histories]:
    """Tokens as (tip, site) and true histories, from parameters as (site, condition, …)."""
    changes = design.code.changes
    rates = neutral.selected(profiles[:, :, :-1], pps)
    rates *= np.where(changes.synonymous, 1, np.exp(profiles[:, :, -1:]))
    roots = neutral.equilibrium(profiles[:, design.root_condition, :-1], design.root_condition)
    roots = np.repeat(roots, design.num_conditions, axis=0)
    process = Process(changes.source, changes.target, rates.reshape(len(roots), -1), roots)
    regimes = np.arange(len(roots)).reshape(pps.shape)
    tips, history = evolve(design.tree, design.conditions, process, regimes, rng, history=True)
    alignment = Alignment.from_codons(design.tree.tip_names, tips, design.code.number)
    at_root = np.eye(process.num_states)[history.roots]
    return (
        (alignment if design.is_codon else alignment.translated()).tokens,
        Histories.of_codons(design.code, history.counts, history.times, at_root),
    )
