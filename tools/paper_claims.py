"""What the text of Duchemin et al. (2023) says of AUCs, tested on our measurements."""

import math
import re

from selshift.detectors.interface import GeneTable

# Each side is a method, a figure, and optionally a tree's name or a scenario's title.
CLAIMS = {
    "Pelican gains from more foreground tips: 64, and 1": (
        "pelican/3a/terminal:64 > pelican/3a/terminal:1"
    ),
    "With the foreground's size fixed, transitions matter little to Pelican: 64, and 1": (
        "pelican/3b/clades:64 ≈ pelican/3b/clades:1"
    ),
    "They do matter to Multinomial": "multinomial/3b/clades:64 > multinomial/3b/clades:1",
    "They do matter to Gemma": "gemma/3b/clades:64 > gemma/3b/clades:1",
    "At 64 transitions Multinomial beats Pelican": (
        "multinomial/3b/clades:64 > pelican/3b/clades:64"
    ),
    "Pelican does better on long branches than on short": (
        "pelican/3c/scaled:16 > pelican/3c/scaled:0.25"
    ),
    "Branch-site does better on short branches than on long": (
        "branch-site/3c/scaled:0.25 > branch-site/3c/scaled:16"
    ),
    "Pelican beats TDG09": "pelican/4 > tdg09/4",
    "Pelican beats PCOC": "pelican/4 > pcoc/4",
    "Multinomial beats Gemma": "multinomial/4 > gemma/4",
    "Pelican and Diffsel do alike": "pelican/4 ≈ diffsel/4",
    "Pelican and branch-site do alike on the sedges": (
        "pelican/4/cyperaceae ≈ branch-site/4/cyperaceae"
    ),
    "Pelican beats branch-site on influenza": "pelican/4/influenza > branch-site/4/influenza",
    "Branch-site beats Pelican at finding relaxation": "branch-site/5 > pelican/5",
    "Pelican finds relaxation better on the sedges than on influenza": (
        "pelican/5/cyperaceae > pelican/5/influenza"
    ),
    "CpG does not affect Pelican: without, and with": "pelican/6/shift ≈ pelican/6/shift + CpG 10",
    "gBGC harms Pelican: without, and with": "pelican/4 > pelican/gbgc",
    "gBGC harms branch-site": "branch-site/4 > branch-site/gbgc",
    "Mild PPS harms Pelican: without, and with": "pelican/6/shift > pelican/6/shift + PPS 2",
    "Under strong PPS and Ne = 10, Pelican beats branch-site": (
        "pelican/6/shift + PPS 10 + Ne 10 > branch-site/6/shift + PPS 10 + Ne 10"
    ),
}


def claims_table(measurements):
    rows = []
    for claim, comparison in CLAIMS.items():
        first, second = (_group(measurements, side) for side in re.split(" [>≈] ", comparison))
        if len(first) > 1:  # Compare means over the same trees.
            first, second = ({t: g[t] for t in first if t in second} for g in (first, second))
        if not (first and second):
            continue
        (a, margin_a), (b, margin_b) = _mean(first.values()), _mean(second.values())
        clear = abs(a - b) > math.hypot(margin_a, margin_b)
        if "≈" in comparison:
            verdict = "**Differs**" if clear else "No clear difference"
        else:
            verdict = ("Agrees" if a > b else "**Differs**") if clear else "Unresolved"
        rows.append((claim, f"{a:.2f}, {b:.2f}", verdict))
    return GeneTable("The paper's claims", ("Claim", "Our AUCs", "Verdict"), tuple(rows))


def _group(measurements, group):
    method, part, *which = group.split("/")
    return {
        m.case.name: m.auc
        for m in measurements
        if (m.method, m.case.part, m.refusal) == (method, part, "")
        and set(which) <= {m.case.name, m.case.scenario.title}
    }


def _mean(aucs):
    """The mean, and the half-width of its 95% interval."""
    margins = [(auc.high - auc.low) / 2 for auc in aucs]
    return sum(auc.value for auc in aucs) / len(aucs), math.hypot(*margins) / len(aucs)
