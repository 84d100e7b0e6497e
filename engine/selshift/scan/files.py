"""Find a scan's genes in their folders."""

import os
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from selshift.analysis.inputs.opening import stem
from selshift.data.notice import Notice, counted, listed
from selshift.formats.files import checksum
from selshift.report.text import one_line
from selshift.runtime.errors import SelShiftError
from selshift.runtime.job import Job

_TREE_ENDINGS = (".nwk", ".newick", ".nhx", ".tre", ".tree", ".treefile")
_PARTNERS = {"tree": "tree", "cds": "file of coding sequences"}
_FILES_A_STEP = 64


@dataclass(frozen=True, slots=True)
class Gene:
    """One alignment, and the files that go with it.

    Attributes:
        files: File names by role: `alignment`, and perhaps `tree` and `cds`.
        checksums: The SHA-256 of each file, by role.
        problem: Why the gene cannot be opened, if its files' names already tell.
    """

    name: str
    files: Mapping[str, str]
    checksums: Mapping[str, str]
    problem: str = ""


def find_genes(
    folders: Mapping[str, Path], others: Collection[Path], job: Job
) -> tuple[list[Gene], list[Notice]]:
    """The genes in order of name. `folders` go by role, and `others` are files that are no gene."""
    genes = _listed_genes(folders, others)

    def step(start: int) -> list[Gene]:
        return [_with_checksums(gene, folders) for gene in genes[start : start + _FILES_A_STEP]]

    steps = job.map(step, range(0, len(genes), _FILES_A_STEP))
    text = f"Found {counted(len(genes), 'file')} in {folders['alignment'].name}."
    notices = [Notice("read", text)]
    if twins := [g.name for g in genes if g.name != one_line(stem(g.files["alignment"]))]:
        text = f"These differ only in their extensions, and each is a gene: {listed(twins, 4)}."
        notices.append(Notice("read", text, warning=True))
    return [gene for found in steps for gene in found], notices


def find_gene(folders: Mapping[str, Path], others: Collection[Path], file: str) -> Gene:
    for gene in _listed_genes(folders, others):
        if one_line(gene.files["alignment"]) == file:
            return _with_checksums(gene, folders)
    raise SelShiftError(f"{file} is no longer in {folders['alignment']}.")


def _listed_genes(folders: Mapping[str, Path], others: Collection[Path]) -> list[Gene]:
    folder = folders["alignment"]
    names = {role: _file_names(path, others) for role, path in folders.items()}
    if folders.get("tree") == folder:
        names["tree"] = [name for name in names["tree"] if name.lower().endswith(_TREE_ENDINGS)]
        names["alignment"] = sorted({*names["alignment"]} - {*names["tree"]})
    if not names["alignment"]:
        raise SelShiftError(f"There are no alignments in {folder}. Its subfolders are not read.")
    by_stem = {role: _by_stem(found) for role, found in names.items()}
    genes = [
        _paired(file if len(files) > 1 else title, file, by_stem)
        for title, files in by_stem.pop("alignment").items()
        for file in files
    ]
    return sorted(genes, key=lambda gene: (gene.name, gene.files["alignment"]))


def _with_checksums(gene: Gene, folders: Mapping[str, Path]) -> Gene:
    checksums = {role: checksum(folders[role] / name) for role, name in gene.files.items()}
    return replace(gene, checksums=checksums)


def _file_names(folder: Path, others: Collection[Path]) -> list[str]:
    taken = {path.name for path in others if path.parent == folder}
    if os.path.isfile(folder):  # noqa: PTH113 (never raises)
        raise SelShiftError(f"{folder} is a file, and a folder was expected.")
    try:
        with os.scandir(folder) as entries:
            # A broken link is a gene that fails, and not one that goes missing.
            found = [e.name for e in entries if e.is_file() or not Path(e).exists()]
    except OSError as error:
        raise SelShiftError(f"Cannot read the folder {folder}: {error.strerror}.") from None
    return sorted(name for name in found if not name.startswith(".") and name not in taken)


def _by_stem(names: list[str]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for name in names:
        groups[one_line(stem(name))].append(name)
    return groups


def _paired(name: str, file: str, partners: Mapping[str, Mapping[str, list[str]]]) -> Gene:
    files, problem = {"alignment": file}, ""
    for role, by_stem in partners.items():
        # IQ-TREE names the tree of ABC.fasta ABC.fasta.treefile.
        found = by_stem.get(one_line(stem(file))) or by_stem.get(one_line(file), [])
        found = [each for each in found if each.lower().endswith(_TREE_ENDINGS)] or found
        if len(found) == 1:
            files[role] = found[0]
        elif found:
            problem = f"More than one {_PARTNERS[role]} has this name: {listed(found)}."
        else:
            problem = f"No {_PARTNERS[role]} has this name."
    return Gene(one_line(name), files, {}, problem)
