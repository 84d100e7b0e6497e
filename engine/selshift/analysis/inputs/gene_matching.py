"""Find each aligned protein's coding sequence."""

from collections.abc import Mapping, Sequence

from selshift.analysis.inputs.names import NameMatch, NameMismatch, NameRule
from selshift.data.notice import listed


def match_genes(
    genes: Sequence[str], headers: Mapping[str, str], rule: NameRule
) -> tuple[NameMatch, dict[str, str]]:
    """The match, and each tip's gene. `headers` has each tip's name in the protein alignment.

    Genes may be named as the proteins are, or as the tips are.
    """
    names_of_tips = max(
        (headers, {tip: tip for tip in headers}),
        key=lambda names: len(rule.paired(genes, list(names.values()), shared=False)[0]),
    )
    match = rule.match("cds", genes, list(names_of_tips.values()))
    if match.unmatched_tips and not rule.drop_unmatched:
        raise NameMismatch(
            f"There is no coding sequence for {listed(match.unmatched_tips)}. Add it, pair the "
            "names (--pair NAME=TIP), or leave the protein out (--drop-unmatched).",
            match,
        )
    found = match.matched
    return match, {tip: found[name] for tip, name in names_of_tips.items() if name in found}
