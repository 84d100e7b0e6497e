"""Run the same methods on the user's tree and on each of its rivals."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from selshift.analysis.analysis import Analysis, Run
from selshift.analysis.branch_lengths import fitted_lengths
from selshift.analysis.detection import checked, run_methods
from selshift.analysis.inputs.carrying import carry
from selshift.analysis.inputs.named_tips import Group
from selshift.analysis.inputs.names import NameRule, Pairs
from selshift.analysis.rivals.comparison import ComparedTree, Comparison
from selshift.analysis.rivals.gathering import WEAK, Gathering, Rival, Rivals, refusal
from selshift.analysis.rivals.species import events_notice, read_species
from selshift.data.dataset import Dataset
from selshift.data.notice import Notice
from selshift.detectors.interface import DEFAULT_FDR, Options
from selshift.detectors.registry import default_methods, detector
from selshift.phylogeny.clades import CladeMatch
from selshift.phylogeny.foreground import conflicting_lengths, foreground_splits
from selshift.phylogeny.sh_test import sh_p_values
from selshift.phylogeny.splits import robinson_foulds
from selshift.runtime.errors import SelShiftError
from selshift.runtime.job import Job

# Above this many cells, one tree has work enough for the threads, and several would fill memory.
_LARGE_GENE = 400_000


def compare_trees(
    dataset: Dataset,
    trees: Any = (),
    methods: str | Sequence[str] | None = None,
    *,
    burn_in: float = 0.0,
    sample: int | None = None,
    infer: bool = False,
    rearrange: int = 0,
    moves: Sequence[tuple[Group, Group]] = (),
    species_tree: Any = None,
    species: Any = None,
    weak: float = WEAK,
    pairs: Pairs | None = None,
    model: str | None = None,
    options: Mapping[str, Options] | None = None,
    fdr: float = DEFAULT_FDR,
    calibrate: bool = False,
    job: Job | None = None,
) -> Analysis:
    """Analyse the data set with refitted lengths; the result's `comparison` adds the rivals.

    `Rivals` explains the keywords up to `weak`, and `detect` those from `options`.

    Args:
        trees: One file or ete3 tree, or a list of them.
        species_tree: A file or ete3 tree with which to reconcile the data set's tree.
        species: A table's path or a mapping, for genes whose names do not hold their species.
        pairs: For a name in a rival, the data set's name that it means.
        model: For branch lengths, likelihoods and support, as in `fit_branch_lengths`.
    """
    if species is not None and species_tree is None:
        raise SelShiftError("A table of species needs the species tree (--species-tree FILE).")
    single = isinstance(trees, str | os.PathLike) or not isinstance(trees, Sequence)
    genes = dataset.tree.tip_names
    known = None if species_tree is None else read_species(genes, species_tree, species)
    rivals = Rivals(
        [trees] if single else trees, burn_in, sample, infer, rearrange, moves, known, weak,
        NameRule(pairs or {}),
    )  # fmt: skip
    methods = default_methods(dataset.painting) if methods is None else methods
    return compare(Analysis(dataset, fdr=fdr), rivals, methods, options, calibrate, model, job)


def compare(
    analysis: Analysis,
    rivals: Rivals,
    methods: str | Sequence[str],
    options: Mapping[str, Options] | None = None,
    calibrate: bool = False,
    model: str | None = None,
    job: Job | None = None,
) -> Analysis:
    job, dataset = job or Job(), analysis.dataset
    _, settings = checked(dataset, methods, options)  # A mistake is refused before anything slow.
    start = 0.5 if rivals.infer else 0.02
    gathered = Gathering(dataset, rivals, model, job.part(0, start, "Gathering trees"))
    own, *others = gathered.found
    running = job.part(start, 1, "Comparing trees")
    first = running.part(0, 1 / len(gathered.found))
    fitted = fitted_lengths(dataset, model, first.part(0, 0.1))
    base = fitted.dataset

    def run(on: Dataset, near: Mapping[str, Run] | None, part: Job) -> dict[str, Run]:
        return dict(
            run_methods(on, methods, options=options, calibrate=calibrate, near=near, job=part)
        )

    # The first tree runs beside the others, unless their fits start from its own.
    goes_first = not others or any(detector(name).resume for name in settings)
    runs = run(base, None, first.part(0.1, 1)) if goes_first else {}
    pooled = max(1, len(others) + (not goes_first))
    workers = 1 if dataset.alignment.tokens.size > _LARGE_GENE else min(job.threads, pooled)
    inner = replace(job.inner(), threads=job.threads // workers)

    def measure(rival: Rival) -> tuple[ComparedTree, np.ndarray] | Notice:
        """Only results are kept, so that memory does not grow with the trees."""
        carried = carry(base.tree, base.painting, rival.tree)
        lengths, found = fitted, runs
        if rival is own and not goes_first:
            runs.update(run(base, None, inner))
        if rival is not own:
            alignment = base.alignment.with_rows(CladeMatch(base.tree, rival.tree).rows)
            other = replace(base, alignment=alignment, tree=rival.tree, painting=carried.painting)
            try:
                lengths = fitted_lengths(other, model, inner)
                found = run(lengths.dataset, runs if goes_first else None, inner)
            except SelShiftError as error:
                return refusal(rival.name, error)
        notices = [*rival.notices, *carried.notices, *_remarks(rival, lengths.dataset)]
        by_site, events = lengths.by_site(), rivals.species and rivals.species.events(rival.tree)
        compared = ComparedTree(
            name=rival.name,
            origin=rival.origin,
            tree=lengths.dataset.tree,
            painting=carried.painting,
            lnl=float(by_site.sum()),
            sh_p=np.nan,
            distance=int(robinson_foulds(base.tree, rival.tree)),
            conflicts=conflicting_lengths(base.tree, base.painting, rival.tree, carried.stand_ins),
            lacking=carried.lacking,
            events=(len(events.duplications), events.losses) if events else None,
            results={
                name: replace(each.result, profiles=None, profile_intervals=None, fit=None)
                for name, each in found.items()
            },
            notices=tuple(notices),
        )
        return compared, by_site

    outcomes = replace(running, threads=workers).map(measure, gathered.found)
    trees, by_site = zip(*(each for each in outcomes if not isinstance(each, Notice)), strict=True)
    notices = [*gathered.notices, *(each for each in outcomes if isinstance(each, Notice))]
    if rivals.species:
        notices.append(events_notice(rivals.species, base.tree))
    if len(trees) == 1:
        text = "No rival tree differs from the first, so there is nothing to compare it with."
        notices.append(Notice("method", text, warning=True))
    tested = zip(trees, sh_p_values(np.array(by_site), job).tolist(), strict=True)
    comparison = Comparison(
        tuple(replace(tree, sh_p=p) for tree, p in tested),
        fitted.model,
        job.seed,
        tuple(notices),
        tuple(gathered.sources),
    )
    return replace(analysis, dataset=base, runs=runs, comparison=comparison, species=rivals.species)


def _remarks(rival: Rival, fitted: Dataset) -> list[Notice]:
    notices = [notice for notice in fitted.notices[-1:] if notice.warning]
    if rival.marked and rival.marked != foreground_splits(fitted.tree, fitted.painting):
        text = "Its file paints other branches, but the paint was carried from the first tree."
        notices.append(Notice("painted", text, warning=True))
    return notices
