"""PCOC: a change of profile, with at least one substitution, at every origin of the trait."""

import numpy as np

from selshift.data.dataset import Dataset
from selshift.data.notice import Notice
from selshift.data.painting import BACKGROUND
from selshift.detectors.interface import Column, Detector, MethodResult, Option, Options
from selshift.detectors.site_test import SiteDesign
from selshift.models.preferences import cat_profiles
from selshift.runtime.errors import SelShiftError
from selshift.runtime.job import Job

THRESHOLD = 0.99
_MOST_FORCED_BRANCHES = 60_000  # Origins × profiles; each has a table for every rate.
_MOST_SITES_FOR_SCALE = 500

_COLUMNS = (
    Column(
        "score",
        "Score",
        "log₁₀ Bayes factor: PCOC against no convergence. Unlike the posterior, it does not "
        "level off.",
        detail=True,
    ),
    Column(
        "posterior",
        "Posterior",
        "The probability of a new profile and a substitution at every origin, against no "
        "convergence, if both are equally likely beforehand.",
        "probability",
    ),
    Column("pc_posterior", "PC", "The same for a new profile alone.", "probability"),
    Column(
        "oc_posterior", "OC", "The same for a substitution at every origin alone.", "probability"
    ),
    Column("lnl_null", "lnL null", "Log of the mean likelihood with one profile.", detail=True),
    Column("lnl_alt", "lnL PCOC", "Log of the mean likelihood under PCOC.", detail=True),
)


def _run(dataset: Dataset, options: Options, job: Job) -> MethodResult:
    from selshift.detectors.pcoc.models import compare_models, fitted_tree
    from selshift.likelihood.patterns import Patterns

    alignment, tree, painting = dataset.alignment, dataset.tree, dataset.painting
    profiles, gamma = cat_profiles(str(options["profiles"])).profiles, bool(options["gamma"])
    ancestral = int(painting.branches[0])
    convergent = painting.branches != ancestral
    origins = np.count_nonzero(convergent[painting.transitions(tree)])
    if origins > (most := _MOST_FORCED_BRANCHES // len(profiles)):
        raise SelShiftError(
            f"The trait has {origins:,} origins; PCOC's limit with {options['profiles']} is "
            f"{most:,}."
        )

    design = SiteDesign.of_branches(dataset)
    gaps = np.count_nonzero(alignment.tokens == alignment.alphabet.gap, axis=0)
    gappy = 100 * gaps > float(options["max_gaps"]) * alignment.num_sequences
    untested = np.where(gappy, "too many gaps", design.lacks)
    tested = np.flatnonzero(untested == "")
    null, pcoc, pc, oc = logs = np.full((4, alignment.num_sites), np.nan)
    preferences = np.full(design.counts.shape, np.nan)
    if len(tested):
        patterns = Patterns.of(alignment.with_sites(tested), "amino acid")
        if options["lengths"] == "scaled":
            sample = alignment.with_sites(tested[:: -(-len(tested) // _MOST_SITES_FOR_SCALE)])
            sampled = Patterns.of(sample, "amino acid")
            tree = fitted_tree(tree, sampled, profiles, gamma, job.part(0, 0.1))
        found = compare_models(tree, convergent, patterns, profiles, gamma, job.part(0.1, 1))
        logs[:, tested] = np.array(found[:4])[:, patterns.of_site]
        conditions = np.array([ancestral, painting.branches[convergent][0]])
        preferences[np.ix_(tested, conditions)] = found.profiles[patterns.of_site]

    def posterior(log_likelihood: np.ndarray) -> np.ndarray:
        return 1 / (1 + np.exp(np.minimum(null - log_likelihood, 700)))

    return MethodResult(
        columns={
            "score": (pcoc - null) / np.log(10),
            "posterior": posterior(pcoc),
            "pc_posterior": posterior(pc),
            "oc_posterior": posterior(oc),
            "lnl_null": null,
            "lnl_alt": pcoc,
        },
        untested=untested,
        profiles=preferences,
        gene={"origins": int(origins), "tree_length": tree.total_length},
        notices=_notices(dataset, ancestral),
    )


def _notices(dataset: Dataset, ancestral: int) -> tuple[Notice, ...]:
    if ancestral == BACKGROUND:
        return ()
    name = dataset.painting.conditions[ancestral].name
    text = f"The root is {name}, so PCOC looks for convergence on the branches that left it."
    return (Notice("method", text),)


def _objection(dataset: Dataset) -> str | None:
    branches = dataset.painting.branches
    if (used := len(np.unique(branches[branches >= 0]))) > 2:
        return (
            f"PCOC compares an ancestral condition with one convergent condition, and {used} "
            "conditions are painted. Paint all the foreground in one."
        )
    return None


def _hits(result: MethodResult, fdr: float) -> np.ndarray:
    return result.columns["posterior"] >= THRESHOLD


PCOC = Detector(
    name="pcoc",
    title="PCOC",
    summary=(
        "Looks for strict convergence: a substitution at every origin of the trait, towards one "
        "new profile out of a fixed set. Its hits are seldom false, but it misses sites that "
        "changed at only some of the origins."
    ),
    citation=(
        "Rey C, Guéguen L, Sémon M, Boussau B (2018). Accurate detection of convergent amino-acid "
        "evolution with PCOC. Mol Biol Evol 35(9):2296–2306."
    ),
    columns=_COLUMNS,
    run=_run,
    options=(
        Option(
            "profiles",
            "Profiles",
            "The set of profiles to choose from. C60 is finer, and about 30 times slower.",
            "C10",
            choices=("C10", "C60"),
        ),
        Option(
            "gamma",
            "Gamma rates",
            "Let sites differ in rate, by four gamma classes. The original needs --gamma for this.",
            True,
        ),
        Option(
            "max_gaps",
            "Most gaps (%)",
            "Leave out sites where more than this percentage of the sequences have a gap.",
            100.0,
            limits=(0, 100),
        ),
        Option(
            "lengths",
            "Branch lengths",
            "Scale the tree to this protein, or like the original take its lengths as given, in "
            "substitutions per amino acid.",
            "scaled",
            choices=("scaled", "given"),
        ),
    ),
    hits=_hits,
    hit_rule=f"posterior ≥ {THRESHOLD}",
    objection=_objection,
)
