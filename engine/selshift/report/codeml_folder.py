"""The files with which codeml repeats a branch-site test."""

import numpy as np

from selshift.analysis.analysis import Analysis
from selshift.data.alignment import Alignment
from selshift.data.genetic_code import GeneticCode, genetic_code
from selshift.data.painting import Painting
from selshift.data.tree import Tree, TreeEdit
from selshift.detectors.branch_site.design import as_codeml_reads, foregrounds, root_pair
from selshift.detectors.branch_site.detector import BRANCH_SITE
from selshift.detectors.interface import Options
from selshift.formats.writers import hyphy_text, paml_text, phylip_text, plain_names
from selshift.models.codon import CODON_FREQUENCIES
from selshift.report.text import one_line
from selshift.runtime.errors import SelShiftError

_ICODES = (1, 2, 3, 4, 5, 6, 9, 10, 12, 13, 15)  # The NCBI code of each of codeml's icode values.
_LONGEST_NAME = 40

_README = """\
The branch-site test, for codeml. In this folder, run:

    codeml null.ctl
    codeml alternative.ctl

Twice the difference of lnL between alternative.out and null.out is the test's statistic.
tree.hyphy.nwk is the painted tree for HyPhy, which also reads alignment.phy.

trees.nwk has one tree for each foreground, in this order:

"""


def codeml_files(analysis: Analysis) -> dict[str, bytes]:
    """By name. They have the data and options of the branch-site run, if there was one."""
    run = analysis.runs.get(BRANCH_SITE.name)
    options = BRANCH_SITE.settle(run.result.options if run else {})
    dataset = (run.dataset if run else analysis.dataset).without_unknown_tips()
    if refusal := BRANCH_SITE.refusal(dataset, options):
        raise SelShiftError(refusal)
    dataset = dataset.edited(dataset.tree.in_name_order)
    alignment, tested = as_codeml_reads(dataset.alignment), foregrounds(dataset, options)

    names = _names(alignment.names)
    labels = np.full(dataset.tree.num_nodes, "", object)
    labels[dataset.tree.tips] = names
    tree = Tree(dataset.tree.parents, dataset.tree.lengths, tuple(labels))
    trees = [_marked_tree(tree, foreground.mask(tree), options) for foreground in tested]
    order = "".join(f"{n:5}  {one_line(found.name)}\n" for n, found in enumerate(tested, 1))
    texts = {
        "alignment.phy": phylip_text(Alignment(names, alignment.tokens, alignment.alphabet)),
        "trees.nwk": f"{tree.num_tips} {len(trees)}\n{''.join(trees)}",
        "null.ctl": _control("null", alignment.code, options),
        "alternative.ctl": _control("alternative", alignment.code, options),
        "tree.hyphy.nwk": hyphy_text(tree, dataset.painting),
        "README.txt": _README + order,
    }
    return {name: text.encode(errors="replace") for name, text in texts.items()}


def _names(names: tuple[str, ...]) -> tuple[str, ...]:
    """codeml cuts long names short, and takes a number in a tree for a sequence's position."""
    plain = ["s" * name[:1].isdigit() + name for name in plain_names(names)]
    # Dashes make the shortened names distinct; `plain_names` turns them into underscores.
    return tuple(
        plain_names(
            [
                name if len(name) <= _LONGEST_NAME else f"{name[:_LONGEST_NAME]}-{row + 1}"
                for row, name in enumerate(plain)
            ]
        )
    )


def _marked_tree(tree: Tree, foreground: np.ndarray, options: Options) -> str:
    pair = root_pair(tree)
    if pair and foreground[pair[0]] == foreground[pair[1]] and tree.num_tips > 2:
        tree, sources = _unrooted(tree, *sorted(pair, key=tree.is_tip.__getitem__))
        foreground = foreground[sources]
    if options["lengths"] == "refit":
        tree = tree.with_lengths(np.full(tree.num_nodes, np.nan))
    return paml_text(tree, Painting.of(foreground.astype(int))).partition("\n")[2]


def _unrooted(tree: Tree, inner: int, other: int) -> TreeEdit:
    """Join the two branches at the root, whose separate lengths codeml could not estimate."""
    parents, lengths = tree.parents.copy(), tree.lengths.copy()
    parents[[0, inner, other]] = -2, -1, inner
    lengths[other] += lengths[inner]
    return Tree.from_parents(parents, lengths, tree.labels)


def _control(model: str, code: GeneticCode, options: Options) -> str:
    translations = [genetic_code(number).translation for number in _ICODES]
    if code.translation not in translations:
        raise SelShiftError(f"codeml does not have genetic code {code.number} ({code.name}).")
    refit = options["lengths"] == "refit"
    settings = {
        "seqfile": "alignment.phy",
        "treefile": "trees.nwk",
        "outfile": f"{model}.out",
        "noisy": 1,
        "runmode": 0,
        "seqtype": 1,
        "icode": translations.index(code.translation),
        "CodonFreq": CODON_FREQUENCIES.index(str(options["frequencies"])),
        "model": 2,
        "NSsites": 2,
        "fix_kappa": 0,
        "kappa": 2,
        "fix_omega": int(model == "null"),
        "omega": 1 if model == "null" else 1.5,
        "fix_alpha": 1,
        "alpha": 0,
        "cleandata": 0,
        "fix_blength": 0 if refit else 3,
        "method": int(refit),
        "Small_Diff": "5e-7",
    }
    return "".join(f"{name:>12} = {value}\n" for name, value in settings.items())
