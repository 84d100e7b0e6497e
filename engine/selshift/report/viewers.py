"""Scores for PyMOL, ChimeraX and Jalview.

These programs run what they read, so users' words appear only in comments, reduced to letters,
digits and underscores.
"""

from dataclasses import dataclass

import numpy as np

from selshift.analysis.analysis import Analysis
from selshift.analysis.numbering import change_counts, change_names, site_positions
from selshift.formats.writers import plain_names
from selshift.report.tracks import HIT_COLOUR, MISS_COLOUR, hit_rule, score_track


@dataclass(frozen=True)
class _Residues:
    """A method's scores and hits by residue number, and the range of the colour scale."""

    comments: list[str]
    scores: dict[int, float]
    hits: dict[int, str]
    low: float
    high: float

    @classmethod
    def of(cls, analysis: Analysis, method: str) -> "_Residues":
        track, reference = score_track(analysis, method), analysis.reference
        positions = site_positions(analysis.dataset, reference)
        names = change_names(change_counts(analysis.dataset), positions)
        sites = np.flatnonzero((positions > 0) & np.isfinite(track.scores))
        numbering = plain_names([reference.name])[0] if reference else "the alignment columns"
        comments = [
            f"# SelShift scores of {track.title}, numbered as {numbering}.",
            "# Open the structure first, and check that it is numbered the same way.",
        ]
        scores = {int(positions[site]): float(track.scores[site]) for site in sites}
        hits = {int(positions[site]): names[site] for site in sites if track.hits[site]}
        # A score under zero is evidence against a shift, which needs no shades.
        return cls(comments, scores, hits, 0.0, max([1.0, *scores.values()]))


def pymol_script(analysis: Analysis, method: str) -> str:
    """Put scores in the B-factors, colour by them, and show the hits as labelled spheres."""
    found = _Residues.of(analysis, method)
    lines = [
        *found.comments,
        "# To colour one chain only, add it to the next line, as in: polymer.protein and chain A",
        "select selshift_target, polymer.protein",
        "alter selshift_target, b=0",
        *(f"alter selshift_target and resi {n}, b={s:.6g}" for n, s in found.scores.items()),
        f"spectrum b, white_red, selshift_target, {found.low:g}, {found.high:.6g}",
    ]
    if found.hits:
        lines += [
            f"select selshift_hits, selshift_target and resi {'+'.join(map(str, found.hits))}",
            "show spheres, selshift_hits",
            *(
                f'label selshift_hits and resi {n} and name CA, "{s}"'
                for n, s in found.hits.items()
            ),
        ]
    return "\n".join([*lines, "deselect", ""])


def chimerax_script(analysis: Analysis, method: str) -> str:
    """Set the residue attribute `selshift_score`, colour by it, and show the hits as spheres."""
    found = _Residues.of(analysis, method)
    lines = [
        *found.comments,
        "# To colour one chain only, add it to the next line, as in: /A & protein",
        "name frozen selshift_target protein",
        "setattr selshift_target residues selshift_score 0 create true type float",
        *(
            f"setattr selshift_target & :{number} residues selshift_score {score:.6g} type float"
            for number, score in found.scores.items()
        ),
        "color byattribute r:selshift_score selshift_target palette white:red "
        f"range {found.low:g},{found.high:.6g}",
    ]
    if found.hits:
        hits = f"selshift_target & :{','.join(map(str, found.hits))}"
        lines += [f"show {hits} atoms", f"style {hits} sphere", f"label {hits} residues"]
    return "\n".join([*lines, ""])


def chimerax_attributes(analysis: Analysis, method: str) -> str:
    found = _Residues.of(analysis, method)
    controls = ["attribute: selshift_score", "match mode: any", "recipient: residues"]
    values = (f"\t:{number}\t{score:.6f}" for number, score in found.scores.items())
    return "\n".join([*found.comments, *controls, *values, ""])


def jalview_annotations(analysis: Analysis) -> str:
    """A bar graph for each method, over the alignment's columns: three to a codon."""
    dataset = analysis.dataset
    names = change_names(change_counts(dataset), site_positions(dataset, analysis.reference))
    lines = ["JALVIEW_ANNOTATION"]
    for method in analysis.runs:
        track, cells = score_track(analysis, method), []
        for site, (score, hit) in enumerate(zip(track.scores, track.hits, strict=True)):
            label, colour = ("*", HIT_COLOUR) if hit else ("", MISS_COLOUR)
            cell = f"{score:.6g},{label},{names[site]} (site {site + 1}),[{colour[1:]}]"
            cells += [cell if np.isfinite(score) else ""] * dataset.alignment.alphabet.width
        about = f"SelShift scores; a star marks a hit ({hit_rule(analysis, method)})"
        lines.append(f"BAR_GRAPH\t{track.title}\t{about}\t{'|'.join(cells)}")
    return "\n".join([*lines, ""])
