"""A methods paragraph for a paper, its references, and the commands that repeat the analysis."""

import shlex
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np

from selshift.analysis.analysis import Analysis, Run
from selshift.analysis.histories import history_summary
from selshift.analysis.inputs.ancestors import by_parsimony
from selshift.data.dataset import Dataset
from selshift.data.notice import counted, listed
from selshift.data.painting import BACKGROUND, UNKNOWN
from selshift.detectors.columns import P_CALIBRATED
from selshift.detectors.interface import DEFAULT_FDR, Detector, MethodResult, OptionValue, hits_by_q
from selshift.detectors.profile_bayes.detector import PROFILE_BAYES
from selshift.detectors.registry import DETECTORS
from selshift.report.choices import consistent
from selshift.report.robustness import SH_LEVEL, verdict
from selshift.report.table import format_value
from selshift.report.text import one_line
from selshift.report.tracks import hit_rule, leading_method

BENJAMINI_HOCHBERG = (
    "Benjamini Y, Hochberg Y (1995). Controlling the false discovery rate: a practical and "
    "powerful approach to multiple testing. J R Stat Soc B 57(1):289–300."
)
_DIEKMANN = (
    "Diekmann Y, Pereira-Leal JB (2015). Gene tree affects inference of sites under selection by "
    "the branch-site test of positive selection. Evol Bioinform 11(Suppl 2):11–17."
)
_SHIMODAIRA = (
    "Shimodaira H, Hasegawa M (1999). Multiple comparisons of log-likelihoods with applications "
    "to phylogenetic inference. Mol Biol Evol 16(8):1114–1116."
)
_NAMED_OUTGROUP = 3
_ORIGINS = {
    "file": "supplied",
    "inferred": "inferred by maximum likelihood",
    "rearranged": "from nearest-neighbour interchanges at weakly supported branches",
    "moved": "with a clade moved by hand",
    "reconciled": "with weak branches rearranged to need fewer duplications and losses",
}


@dataclass(frozen=True)
class MethodsText:
    """`str` gives the whole as plain text. The paragraph cites references by number, from 1."""

    paragraph: str
    references: tuple[str, ...]
    commands: tuple[str, ...]

    def __str__(self) -> str:
        references = [f"[{number}] {text}" for number, text in enumerate(self.references, 1)]
        commands = ["To repeat the analysis:", "", *(f"    {line}" for line in self.commands)]
        return "\n\n".join([self.paragraph, "\n".join(references), "\n".join(commands)]) + "\n"


def methods_text(analysis: Analysis, analysis_file: str = "analysis.selshift") -> MethodsText:
    """Describe the runs, with the tree and painting on which they ran."""
    analysis, _ = consistent(analysis, None)
    method = leading_method(analysis)
    references: list[str] = []
    sentences = [*_data(analysis.dataset), *_painting(analysis.dataset)]
    sentences += _methods(analysis, references)
    sentences += _robustness(analysis, references)
    if analysis.reference:
        sentences.append(f"Positions are numbered as in {analysis.reference.name}.")
    commands = tuple(map(shlex.join, _commands(analysis, method, one_line(analysis_file))))
    return MethodsText(one_line(" ".join(sentences)), tuple(references), commands)


def _data(dataset: Dataset) -> Iterator[str]:
    alignment, code = dataset.alignment, dataset.alignment.code
    unknown = int((dataset.tip_conditions == UNKNOWN).sum())
    kind = "coding sequence" if alignment.is_codon else "protein sequence"
    sites = counted(alignment.num_sites, "codon" if alignment.is_codon else "site")
    if alignment.is_codon:
        sites += f"; {code.name.lower()} genetic code, NCBI table {code.number}"
    simulated = "simulated " * (dataset.true_shifts is not None)
    yield (
        f"We analysed {counted(alignment.num_sequences - unknown, simulated + kind)} ({sites})"
        + f", leaving out {unknown:,} more whose condition was unknown" * (unknown > 0)
        + "."
    )
    refits = [notice.text for notice in dataset.notices if notice.topic == "refitted"]
    yield refits[-1] if refits else "The tree was used with the branch lengths supplied."
    tree = dataset.tree
    bases = [tree.tip_names[tree.rows(node)] for node in tree.children(0)]
    if len(bases) > 2:
        yield f"The root was taken to lie where its {len(bases):,} basal lineages meet."
    elif len(outgroup := min(bases, key=len)) <= _NAMED_OUTGROUP:
        yield f"The tree was rooted on {listed(outgroup)}."
    else:
        yield f"The tree was rooted on the {len(outgroup):,}-tip clade of {min(outgroup)}."


def _painting(dataset: Dataset) -> Iterator[str]:
    if trait := dataset.painting.trait:
        yield (
            f"The trait, {trait.name}, was continuous, on a {trait.scale} scale. Ancestral values "
            "were estimated under Brownian motion, and each branch took the mean of its two ends."
        )
        return
    known = dataset.without_unknown_tips()
    tree, painting = known.tree, known.painting
    branches, origins = painting.branches[1:], painting.branches[painting.origins(tree)]
    foregrounds = [
        f"{np.count_nonzero(branches == index):,} to {condition.name} "
        f"({counted(int((origins == index).sum()), 'independent origin')})"
        for index, condition in enumerate(painting.conditions)
        if index > BACKGROUND and (branches == index).any()
    ]
    if not foregrounds:
        return
    rest = np.count_nonzero(branches == BACKGROUND)
    background = [f"{rest:,} to {painting.conditions[BACKGROUND].name}"] if rest else []
    parts = _all(foregrounds + background)
    yield f"Of the tree's {len(branches):,} branches, we assigned {parts}."
    parsimonious = by_parsimony(tree, known.tip_conditions, painting.num_conditions).states
    if not painting.branches[~tree.is_tip].any():
        yield "Only terminal branches were in the foreground."
    elif np.array_equal(parsimonious, painting.branches):
        yield "The conditions of internal branches are a most parsimonious history of the trait."


def cited(references: list[str], reference: str) -> str:
    if reference not in references:
        references.append(reference)
    return f"[{references.index(reference) + 1}]"


def _methods(analysis: Analysis, references: list[str]) -> Iterator[str]:
    cite = partial(cited, references)
    runs, detectors = analysis.runs, [DETECTORS[name] for name in analysis.runs]
    for version in dict.fromkeys(run.version for run in runs.values()):
        used = (
            f"{found.title} {cite(found.citation)} ({_settings(found, run)})"
            for found, run in zip(detectors, runs.values(), strict=True)
            if run.version == version
        )
        yield f"Shifts were sought in SelShift {version} with {_all(used)}."
    if copies := [found.title for found in detectors if found.reimplemented]:
        what = "are reimplementations of the published methods, not the original programs"
        if len(copies) == 1:
            what = "is a reimplementation of the published method, not the original program"
        yield f"In SelShift, {_all(copies)} {what}."
    if analysis.dataset.gradient and "pelican" in runs:
        yield "In Pelican, preferences followed a sigmoid of the trait, fitted at each site."
    if tuned := [d.title for d in detectors if _is_calibrated(d.name, runs[d.name])]:
        yield (
            f"The p-values of {_all(tuned)} were calibrated on sites simulated without a shift on "
            "the same tree."
        )
    calls = {
        d: f"{d.title} called {counted(len(analysis.hits(d.name)), 'site')}" for d in detectors
    }
    if by_q := [call for found, call in calls.items() if found.hits is hits_by_q]:
        yield (
            f"At a false discovery rate of {analysis.fdr:g} over the tested sites "
            f"{cite(BENJAMINI_HOCHBERG)}, {_all(by_q)}."
        )
    for found, call in calls.items():
        if found.hits is not hits_by_q:
            yield f"{call} ({hit_rule(analysis, found.name)})."
        if isinstance(p := runs[found.name].result.gene.get("p"), float):
            yield f"For the whole gene, {found.title} gave p = {format_value(p, 'probability')}."
    yield from filter(None, (history_summary(run.result) for run in runs.values()))


def _robustness(analysis: Analysis, references: list[str]) -> Iterator[str]:
    comparison = analysis.comparison
    if not comparison or len(comparison.trees) < 2:
        return
    (own, *rivals), cite = comparison.trees, partial(cited, references)
    origins = Counter(each.origin for each in rivals)
    how = _all(f"{count:,} {_ORIGINS.get(origin, origin)}" for origin, count in origins.items())
    yield (
        f"To see whether the results depend on the tree {cite(_DIEKMANN)}, we repeated the "
        f"analysis on {counted(len(rivals), 'other topology', 'other topologies')} ({how}), "
        "carrying the trait over by its tips and fitting every tree's branch lengths under "
        f"{comparison.model}."
    )
    if lacking := sum(each.lacking > 0 for each in rivals):
        yield (
            f"Of these, {lacking:,} lacked a foreground clade; there the most similar clade, or "
            "the clade's separate parts, took its place."
        )
    conflict = f", and the greatest conflicting branch length {max(e.cbl for e in rivals):.3g}"
    rejected = sum(each.sh_p < SH_LEVEL for each in rivals)
    yield (
        f"The greatest Robinson–Foulds distance from our tree was "
        f"{max(each.distance for each in rivals):,}{conflict * (not own.painting.trait)}. "
        f"At the {SH_LEVEL:.0%} level, the SH test "
        f"{cite(_SHIMODAIRA)} rejected {f'{rejected:,}' if rejected else 'none'} of the other "
        f"topologies, and {'rejected' if own.sh_p < SH_LEVEL else 'did not reject'} ours."
    )
    for method in comparison.methods:
        yield verdict(analysis, method)


def _is_calibrated(method: str, run: Run) -> bool:
    return method == PROFILE_BAYES.name or P_CALIBRATED.key in run.result.columns


def _settings(detector: Detector, run: Run) -> str:
    tested = counted(int((run.result.untested == "").sum()), "site")
    chosen = run.result.options
    options = (f"{o.name} = {_word(chosen[o.name])}" for o in detector.options if o.name in chosen)
    return "; ".join([f"{tested} tested", *options, f"seed {run.seed}"])


def _all(items: Iterable[str]) -> str:
    words = list(items)
    return listed(words, most=len(words))


def _word(value: OptionValue) -> str:
    return ("yes" if value else "no") if isinstance(value, bool) else one_line(str(value))


def _commands(analysis: Analysis, method: str, file: str) -> Iterator[list[str]]:
    """They start from the saved analysis, since edits in the window are in no input file."""
    file = "./" * file.startswith("-") + file
    inputs = ["analysed-alignment.fasta", "analysed-tree.nhx"]
    for name in inputs:
        yield ["selshift", "export", file, "--method", method, "-o", name]
    # Profile Bayes calibrates whatever runs with it, so uncalibrated runs are repeated apart.
    batches: dict[tuple[int, bool], dict[str, Run]] = {}
    for name, run in analysis.runs.items():
        plain = P_CALIBRATED in DETECTORS[name].columns and not _is_calibrated(name, run)
        batches.setdefault((run.seed, plain), {})[name] = run
    for number, ((seed, _), runs) in enumerate(batches.items(), 1):
        flags = _flags(analysis, {name: run.result for name, run in runs.items()})
        command = ["selshift", "detect", *inputs, *flags]
        if drawn := [
            r.result.gene["histories"] for r in runs.values() if history_summary(r.result)
        ]:
            command += ["--histories", str(drawn[0]["count"])]
        yield [*command, "--seed", str(seed), "-o", "repeated" + f"-{number}" * (number > 1)]
    if (comparison := analysis.comparison) and comparison.methods:
        yield ["selshift", "export", file, "-o", "rivals.nhx"]
        results = {name: comparison.trees[0].results[name] for name in comparison.methods}
        command = ["selshift", "compare-trees", inputs[0], "rivals.nhx", *_flags(analysis, results)]
        command += ["--model", comparison.model, "--seed", str(comparison.seed)]
        yield [*command, "-o", "compared"]


def _flags(analysis: Analysis, results: Mapping[str, MethodResult]) -> list[str]:
    code = analysis.dataset.alignment.code.number
    flags = ["--code", str(code)] * (code != 1)
    for name, result in results.items():
        flags += ["--method", name]
        for option, value in result.options.items():
            flags += ["--option", f"{name}.{option}={_word(value)}"]
    if PROFILE_BAYES.name not in results and any(
        P_CALIBRATED.key in r.columns for r in results.values()
    ):
        flags.append("--calibrate")
    return flags + ["--fdr", repr(analysis.fdr)] * (analysis.fdr != DEFAULT_FDR)
