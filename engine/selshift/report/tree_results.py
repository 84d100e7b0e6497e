"""The files that `selshift tree` leaves, and its tables."""

import math
from typing import Any

from selshift.analysis.tree_inference import InferredTree, Ranking
from selshift.data.notice import Notice
from selshift.formats.writers import newick_text, nhx_text
from selshift.report.delimited import delimited
from selshift.report.folders import write_run
from selshift.report.provenance import alignment_record, versions
from selshift.runtime.files import PathLike

RANKING_HEADER = ("Model", "Log-likelihood", "Parameters", "ΔAICc", "ΔBIC", "RF to best")


def write_tree(result: InferredTree | Ranking, folder: PathLike) -> list[Notice]:
    """Write `tree.nwk`, `run.json`, `branches.tsv`, and a ranking's tables; return warnings."""
    ranking = result if isinstance(result, Ranking) else Ranking((result,), "aicc")
    best, record = ranking.trees[0], _record(ranking.trees[0])
    texts = {"tree.nwk": newick_text(best.tree), "branches.tsv": _branches(best)}
    if best.dataset.painting.branches.any():
        texts["painted.nhx"] = nhx_text(best.tree, best.dataset.painting)
    if len(ranking.trees) > 1:
        names, models = [each.model for each in ranking.trees], list(map(_scores, ranking.trees))
        record |= {"criterion": ranking.criterion, "models": list(map(_fit, ranking.trees))}
        distances = (
            [name, *row] for name, row in zip(names, ranking.distances.tolist(), strict=True)
        )
        texts |= {
            "models.tsv": delimited(list(models[0]), (list(row.values()) for row in models)),
            "distances.tsv": delimited(["model", *names], distances),
            "ranked.nwk": "".join(newick_text(each.tree) for each in ranking.trees),
        }
    contents = {name: text.encode() for name, text in texts.items()}
    return write_run(folder, "tree", contents, record)


def ranking_rows(ranking: Ranking) -> list[list[str]]:
    """Under `RANKING_HEADER`, for people to read. Log-likelihoods are on one scale."""
    scores = [each.criteria for each in ranking.trees]
    aicc = min((each.aicc for each in scores if not math.isnan(each.aicc)), default=math.nan)
    bic = min(each.bic for each in scores)
    return [
        [
            tree.model,
            f"{own.lnl:.2f}",
            str(own.num_parameters),
            "NA" if math.isnan(own.aicc) else f"{own.aicc - aicc:.1f}",
            f"{own.bic - bic:.1f}",
            f"{distance:.2f}",
        ]
        for tree, own, distance in zip(ranking.trees, scores, ranking.distances[0], strict=True)
    ]


def estimates(result: InferredTree) -> dict[str, str]:
    """The tree's length and the parameters, but for the frequencies, for people to read."""
    values = {"tree_length": result.tree.total_length, **result.parameters}
    return {
        name: ", ".join(f"{each:.4g}" for each in (value if isinstance(value, list) else [value]))
        for name, value in values.items()
        if name != "frequencies"
    }


def _scores(result: InferredTree) -> dict[str, Any]:
    own = result.criteria
    return {
        "model": result.model,
        "lnl": result.lnl,
        "comparable_lnl": own.lnl,
        "num_parameters": own.num_parameters,
        "aicc": None if math.isnan(own.aicc) else own.aicc,
        "bic": own.bic,
        "tree_length": result.tree.total_length,
    }


def _fit(result: InferredTree) -> dict[str, Any]:
    return _scores(result) | {"parameters": result.parameters, "stopped_early": result.stopped}


def _record(result: InferredTree) -> dict[str, Any]:
    dataset = result.dataset
    return {
        "versions": versions(),
        "options": {"start": result.start, **vars(result.options)},
        "seed": result.seed,
        "inputs": dataset.sources,
        "data": alignment_record(dataset.alignment),
        "notices": dataset.notices,
        **_fit(result),
    }


def _branches(result: InferredTree) -> str:
    """An inner branch is named by the first and last tips of its clade, so rows stay short."""
    tree = result.tree
    header = [
        "first_tip",
        "last_tip",
        "num_tips",
        "length",
        "sh_alrt",
        "alrt",
        "abayes",
        "statistic",
    ]
    rows = []
    for node in range(1, tree.num_nodes):
        tips, support = tree.rows(node), result.support.get(node, [None] * 4)
        names = tree.tip_names[tips.start], tree.tip_names[tips.stop - 1]
        rows.append([*names, tips.stop - tips.start, float(tree.lengths[node]), *support])
    return delimited(header, rows)
