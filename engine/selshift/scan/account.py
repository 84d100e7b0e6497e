"""What a scan records of itself: its counts, a methods paragraph, and the command to repeat it."""

import shlex
from collections.abc import Iterator, Mapping
from dataclasses import fields
from functools import partial
from typing import Any

import numpy as np

from selshift.analysis.inputs.choices import Choices
from selshift.data.notice import counted, listed
from selshift.detectors.registry import DETECTORS
from selshift.report.methods_text import BENJAMINI_HOCHBERG, MethodsText, cited
from selshift.report.provenance import versions
from selshift.report.text import one_line
from selshift.scan.columns import DONE, FAILED, SKIPPED
from selshift.scan.genome import Genome
from selshift.scan.ledger import Ledger

FORMAT = 1
_SIMES = (
    "Simes RJ (1986). An improved Bonferroni procedure for multiple tests of significance. "
    "Biometrika 73(3):751–754."
)
_FLAGS = {"clades": "--clade", "stems": "--stem", "pairs": "--pair"}
_PARALOGUES = {
    "drop": "A species with several sequences was left out of that gene.",
    "longest": "Of a species' several sequences, the longest was kept.",
    "skip": "Genes with several sequences of a species were skipped.",
}


def scan_record(
    genome: Genome, ledger: Ledger, fdr: float, filtered: Mapping[str, int], donors: int
) -> dict[str, Any]:
    """The contents of `run.json`, which depend neither on the workers nor on any folder's path."""
    settings, done = genome.settings, ledger["status"] == DONE
    plain = Choices()
    chosen = {f.name: getattr(settings.choices, f.name) for f in fields(plain)}
    own = {k: v for k, v in vars(settings).items() if k not in ("methods", "choices", "seed")}
    return {
        "kind": "scan",
        "scan_format": FORMAT,
        "versions": versions(),
        "options": {"methods": list(settings.methods), "fdr": fdr, **own},
        "choices": {key: value for key, value in chosen.items() if value != getattr(plain, key)},
        "seed": settings.seed,
        "inputs": genome.sources,
        "notices": genome.notices,
        "genes": {s: np.count_nonzero(ledger["status"] == s) for s in (DONE, SKIPPED, FAILED)},
        "sites": int(ledger["sites"][done].sum()),
        "variable_sites": int(ledger["variable_sites"][done].sum()),
        "lengths_fitted": int(ledger["lengths_fitted"][done].sum()),
        "simulated_genes": donors,
        "methods": {
            detector.key: {
                "options": settings.methods[detector.name],
                "calibrated": detector.name in settings.calibrated,
                "sites_tested": int(np.nansum(ledger[f"{detector.key}_tested"])),
                "sites_prefiltered": filtered[detector.name],
                "site_hits": int(np.nansum(ledger[f"{detector.key}_hits"])),
                "genes_tested": np.count_nonzero(~np.isnan(ledger[f"{detector.key}_p"])),
                "gene_hits": np.count_nonzero(ledger[f"{detector.key}_q"] <= fdr),
            }
            for detector in settings.detectors
        },
    }


def scan_methods_text(genome: Genome, record: Mapping[str, Any]) -> MethodsText:
    references: list[str] = []
    sentences = [*_data(genome, record), *_tests(genome, record, references)]
    command = shlex.join(_command(genome, record))
    return MethodsText(one_line(" ".join(sentences)), tuple(references), (one_line(command),))


def _data(genome: Genome, record: Mapping[str, Any]) -> Iterator[str]:
    settings, genes = genome.settings, record["genes"]
    minimums = [
        counted(*words)
        for words in (
            (settings.min_foreground, "foreground species", "foreground species"),
            (settings.min_background, "background species", "background species"),
            (settings.min_origins, "origin of the trait", "origins of the trait"),
        )
        if words[0]
    ]
    yield (
        f"Of {counted(sum(genes.values()), 'alignment')}, {genes[DONE]:,} were analysed "
        f"({record['sites']:,} sites, {record['variable_sites']:,} of them variable); "
        f"{genes[SKIPPED]:,} were skipped and {genes[FAILED]:,} failed."
    )
    if minimums:
        yield f"A gene needed at least {listed(minimums)}."
    if genome.species and (trait := genome.species.painting.trait):
        yield (
            f"The trait, {trait.name}, was continuous, on a {trait.scale} scale. The species tree "
            "was pruned for each gene, and ancestors were estimated on it by Brownian motion."
        )
        yield _PARALOGUES[settings.paralogues]
    elif genome.species:
        tree = genome.species.tree
        origins = counted(len(genome.species.painting.origins(tree)), "origin")
        yield (
            f"Conditions were assigned on the full tree of {tree.num_tips:,} species, with "
            f"{origins} of the trait, and the tree was then pruned for each gene."
        )
        yield _PARALOGUES[settings.paralogues]
    else:
        yield "Each gene was analysed on its own tree."
    if record["lengths_fitted"]:
        yield f"Branch lengths were fitted anew for {counted(record['lengths_fitted'], 'gene')}."


def _tests(genome: Genome, record: Mapping[str, Any], references: list[str]) -> Iterator[str]:
    cite = partial(cited, references)
    settings, fdr = genome.settings, record["options"]["fdr"]
    for detector in settings.detectors:
        counts, keys = record["methods"][detector.key], {c.key for c in detector.columns}
        how = "reimplemented" if detector.reimplemented else "implemented"
        yield (
            f"{counted(counts['sites_tested'], 'site')} were tested with {detector.title} "
            f"{cite(detector.citation)}, as {how} in SelShift {record['versions']['selshift']}."
        )
        if detector.name in settings.filtered:
            yield (
                f"Of these, {counts['sites_prefiltered']:,} had a Multinomial p above "
                f"{settings.prefilter:g}, were not fitted, and counted with p = 1."
            )
        if counts["calibrated"]:
            yield (
                "Its p-values were calibrated on sites simulated from "
                f"{counted(record['simulated_genes'], 'gene')}, pooled among genes of like "
                "divergence."
            )
        if "p" in keys:
            yield (
                f"At a false discovery rate of {fdr:g} over all those sites "
                f"{cite(BENJAMINI_HOCHBERG)}, it found {counts['site_hits']:,}. Genes were ranked "
                f"by Simes's combination of their sites' p-values {cite(_SIMES)}."
            )
        else:
            rule = detector.hit_rule.replace("{fdr}", f"{fdr:g}").replace("gene p", "gene q")
            yield f"It called {counted(counts['site_hits'], 'site')} ({rule})."
        if counts["genes_tested"]:
            yield (
                f"Of {counted(counts['genes_tested'], 'gene')}, {counts['gene_hits']:,} had "
                f"q ≤ {fdr:g} {cite(BENJAMINI_HOCHBERG)}."
            )


def _command(genome: Genome, record: Mapping[str, Any]) -> Iterator[str]:
    names = {role: path.name for role, path in genome.paths.items()}
    yield from ("selshift", "scan", names.pop("alignment"), names.pop("tree"))
    for name, options in genome.settings.methods.items():
        yield from ("--method", name)
        for option in DETECTORS[name].options:
            if options[option.name] != option.default:
                yield from ("--option", f"{name}.{option.name}={options[option.name]}")
    settings = {**names, **record["choices"], **record["options"], "seed": record["seed"]}
    del settings["methods"]
    for key, value in settings.items():
        flag = _FLAGS.get(key, "--" + key.replace("_", "-"))
        if key == "pairs":
            value = [f"{name}={tip or ''}" for name, tip in value.items()]
        elif key not in ("clades", "stems", "tips"):
            value = [value] if value or key == "seed" else []
        for each in value:
            text = ",".join(each) if isinstance(each, list | tuple) else str(each)
            yield from [flag] if each is True else [flag, text]
    yield from ("-o", "results")
