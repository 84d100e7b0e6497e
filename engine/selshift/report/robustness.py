"""A comparison of trees as tables and sentences, for screens and files."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from selshift.analysis.analysis import Analysis, Run
from selshift.analysis.rivals.comparison import ComparedTree, Comparison
from selshift.data.notice import Notice, counted, listed
from selshift.detectors.interface import GeneTable, hits_by_q
from selshift.detectors.registry import DETECTORS, detector
from selshift.formats.writers import nhx_text
from selshift.phylogeny.foreground import foreground_age, foreground_length
from selshift.report.delimited import delimited
from selshift.report.table import format_value, method_columns
from selshift.runtime.errors import SelShiftError

Rows = tuple[list[str], Iterator[tuple[Any, ...]]]

SH_LEVEL = 0.05
_SITES_WITHOUT_HITS = 10


@dataclass(frozen=True, eq=False)
class Matrix:
    """One method's sites by trees: those that any tree finds, or else the strongest.

    Attributes:
        sites: From 1, those that most trees find first.
        values: As (site, tree), of the column called `quantity`, which is of this `kind`.
    """

    method: str
    sites: np.ndarray
    values: np.ndarray
    hits: np.ndarray
    found_by: np.ndarray
    quantity: str
    kind: str

    @property
    def overlaps(self) -> list[tuple[tuple[bool, ...], list[int]]]:
        """Each set of trees that alone finds some sites, with those sites; the most sites first."""
        groups: dict[tuple[bool, ...], list[int]] = {}
        for site, row in zip(self.sites.tolist(), self.hits.tolist(), strict=True):
            if any(row):
                groups.setdefault(tuple(row), []).append(site)
        return sorted(((k, sorted(v)) for k, v in groups.items()), key=lambda pair: -len(pair[1]))


def comparison_of(analysis: Analysis) -> Comparison:
    if not (analysis.comparison and analysis.comparison.methods):
        raise SelShiftError("This analysis has no comparison of trees yet. Compare trees first.")
    return analysis.comparison


def site_matrix(analysis: Analysis, method: str | None = None) -> Matrix:
    comparison = comparison_of(analysis)
    found = detector(method or comparison.methods[0])
    hits = comparison.hits(found.name, analysis.fdr).T
    columns = [each.results[found.name].columns for each in comparison.trees]
    wanted = ("q_calibrated", "q") if found.hits is hits_by_q else ("posterior", "score")
    key = next((key for key in wanted if key in columns[0]), "score")
    shown = next(column for column in found.columns if column.key == key)
    scores = np.fmax.reduce([each["score"] for each in columns])
    order = np.lexsort((-scores, -hits.sum(axis=1)))
    rows = order[: hits.any(axis=1).sum() or min(_SITES_WITHOUT_HITS, np.isfinite(scores).sum())]
    values = np.array([each[key][rows] for each in columns]).T
    found_by = comparison.found_by(found.name, analysis.fdr)[rows]
    return Matrix(found.name, rows + 1, values, hits[rows], found_by, shown.title, shown.kind)


def found_by_text(hits: np.ndarray) -> str:
    """Of one site's row in a matrix: all, none, or a count such as 3 of 10."""
    count = int(hits.sum())
    return {0: "none", len(hits): "all"}.get(count, f"{count:,} of {len(hits):,}")


def verdict(analysis: Analysis, method: str) -> str:
    """How many of a method's hits survive."""
    comparison, title = comparison_of(analysis), DETECTORS[method].title
    counts = Counter(comparison.found_by(method, analysis.fdr).tolist())
    trees = len(comparison.trees)
    if trees == 1:
        text = f"{title} called {counted(counts['all'], 'site')} under the one tree"
    elif counts.keys() == {"none"}:
        text = f"{title} called no site under any of the {trees:,} trees"
    else:
        every = "both trees" if trees == 2 else f"all {trees:,} trees"
        parts = [f"{counted(counts['all'], 'site')} under {every}"]
        parts += [f"{counts['some']:,} under some"] * (trees > 2)
        parts.append(f"{counts['one']:,} under only one")
        text = f"{title} called {listed(parts)}"
        plausible = np.array([each.sh_p >= SH_LEVEL for each in comparison.trees])
        if 1 < plausible.sum() < trees:
            count = comparison.hits(method, analysis.fdr)[plausible].all(axis=0).sum()
            text += f" ({count:,} under all {plausible.sum():,} that pass the SH test)"
    tests = [_gene_p(each, method) for each in comparison.trees]
    if not np.isnan(tests).all():
        passed = sum(p <= analysis.fdr for p in tests)
        text += f"; its test of the gene had p ≤ {analysis.fdr:g} under {passed:,} of {trees:,}"
    return text + "."


def tree_records(analysis: Analysis) -> list[dict[str, Any]]:
    """One for each tree, by the headers of `rivals.tsv`."""
    comparison = comparison_of(analysis)
    best = max(each.lnl for each in comparison.trees)
    hits = {name: comparison.hits(name, analysis.fdr).sum(axis=1) for name in comparison.methods}
    records = []
    for index, each in enumerate(comparison.trees):
        record = {
            "tree": each.name,
            "origin": each.origin,
            "robinson_foulds": each.distance,
            "lnl": each.lnl,
            "delta_lnl": best - each.lnl,
            "sh_p": each.sh_p,
        }
        foreground = {
            "cbl": each.cbl,
            "foreground_length": foreground_length(each.tree, each.painting),
            "foreground_age": foreground_age(each.tree, each.painting),
            "clades_lacking": each.lacking,
        }
        if not each.painting.trait:
            record |= foreground
        if each.events:
            record["duplications"], record["losses"] = each.events
        for name in comparison.methods:
            key, gene = DETECTORS[name].key, each.results[name].gene
            record[f"{key}_hits"] = int(hits[name][index])
            for value in "lnl_null", "lnl_alt", "statistic", "p", "p_adjusted":
                if value in gene:
                    record[f"{key}_{value}"] = gene[value]
        records.append(record | {"notes": " ".join(notice.text for notice in each.notices)})
    return records


def tree_table(analysis: Analysis, method: str) -> GeneTable:
    """`tree_records` for a person, with one method's results."""
    key, records = DETECTORS[method].key, tree_records(analysis)
    columns = {
        f"{key}_hits": ("Hits", "count"),
        f"{key}_statistic": ("2ΔlnL", "number"),
        f"{key}_p_adjusted" if f"{key}_p_adjusted" in records[0] else f"{key}_p": (
            "Gene p",
            "probability",
        ),
        "robinson_foulds": ("RF", "count"),
        "delta_lnl": ("ΔlnL", "number"),
        "sh_p": ("SH p", "probability"),
        "cbl": ("CBL", "number"),
        "foreground_length": ("Fg length", "number"),
        "foreground_age": ("Fg age", "number"),
        "clades_lacking": ("Clades lacking", "count"),
        "duplications": ("Duplications", "count"),
        "losses": ("Losses", "count"),
    }
    shown = {name: column for name, column in columns.items() if name in records[0]}
    rows = tuple(
        (str(number), record["tree"], *(format_value(record[k], c[1]) for k, c in shown.items()))
        for number, record in enumerate(records, 1)
    )
    return GeneTable("The trees", ("#", "Tree", *(title for title, _ in shown.values())), rows)


TREE_LEGEND = (
    "RF is the Robinson–Foulds distance from the first tree. ΔlnL is the distance below the best "
    "tree, and a small SH p says that the alignment rejects the tree. CBL, the conflicting branch "
    "length, is the foreground that sequences gain or lose. A long foreground (Fg) gives power."
)


def tree_notices(comparison: Comparison) -> list[Notice]:
    """What was dropped or refused, and each distinct warning with the trees that it concerns."""
    trees: dict[str, list[str]] = {}
    for each in comparison.trees:
        for notice in each.notices:
            if notice.warning or notice.topic == "pruned":
                trees.setdefault(notice.text, []).append(each.name)
    for each in comparison.trees[1:]:
        for method, result in each.results.items():
            for notice in result.notices:
                if notice.warning and notice not in comparison.trees[0].results[method].notices:
                    trees.setdefault(notice.text, []).append(each.name)
    warnings = (Notice("method", f"{listed(of, 3)}: {text}", True) for text, of in trees.items())
    return [*comparison.notices, *warnings]


def robustness_rows(analysis: Analysis) -> Rows:
    """A row for each tree and site."""
    comparison = comparison_of(analysis)
    found_by = {name: comparison.found_by(name, analysis.fdr) for name in comparison.methods}

    def columns(each: ComparedTree) -> dict[str, list[Any]]:
        runs = {name: Run(each.results[name], analysis.dataset, 0) for name in found_by}
        alone = Analysis(analysis.dataset, runs, analysis.fdr)
        cells: dict[str, list[Any]] = {}
        for name in runs:
            cells |= {column.header: column.cells() for column in method_columns(alone, name)}
            cells[f"{DETECTORS[name].key}_found_by"] = found_by[name].tolist()
        return cells

    sites = range(1, analysis.dataset.alignment.num_sites + 1)
    # A column such as the branch-site test's foreground may exist for only some trees.
    headers = list({header: None for each in comparison.trees for header in columns(each)})

    def rows() -> Iterator[tuple[Any, ...]]:
        blank = [None] * len(sites)
        for each in comparison.trees:
            cells = columns(each)
            values = (cells.get(header, blank) for header in headers)
            yield from zip(sites, [each.name] * len(sites), *values, strict=True)

    return ["site", "tree", *headers], rows()


def conflict_rows(analysis: Analysis) -> Rows:
    own, *rivals = comparison_of(analysis).trees
    return ["tree", "sequence", "cbl", "foreground_gained"], (
        (each.name, name, abs(gained), gained)
        for each in rivals
        for name, gained in zip(own.tree.tip_names, each.conflicts.tolist(), strict=True)
    )


def record_rows(analysis: Analysis) -> Rows:
    records = tree_records(analysis)
    return list(records[0]), (tuple(map(record.get, records[0])) for record in records)


def rivals_text(analysis: Analysis) -> str:
    """Every tree on a line, with its fitted lengths and its paint."""
    return "".join(nhx_text(each.tree, each.painting) for each in comparison_of(analysis).trees)


def comparison_files(analysis: Analysis) -> dict[str, str]:
    return {
        "robustness.tsv": delimited(*robustness_rows(analysis)),
        "rivals.tsv": delimited(*record_rows(analysis)),
        "cbl.tsv": delimited(*conflict_rows(analysis)),
        "rivals.nhx": rivals_text(analysis),
    }


def _gene_p(tree: ComparedTree, method: str) -> float:
    gene = tree.results[method].gene
    p = gene.get("p_adjusted", gene.get("p"))
    return p if isinstance(p, int | float) else np.nan
