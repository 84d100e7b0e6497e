"""Time and memory of opening large inputs, beside Biopython and Pal2Nal.

Each case runs in a fresh process, on random data. Times include imports that happen on first use.
"""

import importlib
import multiprocessing
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.timing import program_seconds
from selshift.analysis.loading import load, load_tree
from selshift.data.alignment import Alignment
from selshift.data.painting import Painting
from selshift.formats.writers import fasta_text, nhx_text
from tests.support import ladder, random_tree

SEQUENCES, CODONS, WIDTH = 2_000, 16_400, 60
LADDER_TIPS = 100_000


def blocks(rows, named):
    for start in range(0, 3 * CODONS, WIDTH):
        for name, row in rows.items():
            yield f"{name:10}" if named or not start else ""
            yield f"{row[start : start + WIDTH]}\n"
        yield "\n"


def fasta(rows):
    for name, row in rows.items():
        yield f">{name}\n"
        yield from (f"{row[start : start + WIDTH]}\n" for start in range(0, len(row), WIDTH))


def phylip(rows):
    yield f"{SEQUENCES} {3 * CODONS}\n"
    yield from blocks(rows, named=False)


def clustal(rows):
    yield "CLUSTAL W (1.83) multiple sequence alignment\n\n\n"
    yield from blocks(rows, named=True)


def nexus(rows):
    yield f"#NEXUS\nbegin data;\ndimensions ntax={SEQUENCES} nchar={3 * CODONS};\n"
    yield "format datatype=dna;\nmatrix\n"
    yield from (f"{name} {row}\n" for name, row in rows.items())
    yield ";\nend;\n"


def random_codons(rng, names, codons):
    states = rng.integers(61, size=(len(names), codons), dtype=np.uint8)
    return Alignment.from_codons(names, states)


def write_tree(tree, path):
    path.write_text(nhx_text(tree, Painting.blank(tree).painted(tree.tips[:9], 1)))
    return path


def measured(function, *arguments):
    start = time.process_time()
    function(*arguments)
    seconds = time.process_time() - start
    peak = Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]
    return seconds, int(peak) / 1000


def in_new_process(function, *arguments):
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(measured, (function, *arguments))


def biopython(module, path, kind):
    importlib.import_module(f"Bio.{module}").read(path, kind)


def biopython_stops(path):
    from Bio import AlignIO

    return sum(record.seq.translate().count("*") for record in AlignIO.read(path, "fasta"))


def load_threaded(proteins, tree, genes):
    load(proteins, tree, cds=genes)


def show(case, ours, peer="", theirs=None):
    beside = f"{peer} {theirs:.2f} s ({theirs / ours[0]:.1f}×)" if theirs else ""
    print(f"{case:44}{ours[0]:6.2f} s {ours[1]:6.0f} MB   {beside}", flush=True)


def alignments(folder, rng):
    tree = random_tree(rng, SEQUENCES)
    tree_file = write_tree(tree, folder / "tree.nhx")
    alignment = random_codons(rng, tree.tip_names, CODONS)
    rows = {name: alignment.sequence(row) for row, name in enumerate(alignment.names)}
    path = folder / "alignment"
    for layout in fasta, phylip, clustal, nexus:
        with path.open("w") as file:
            file.writelines(layout(rows))
        ours = in_new_process(load, path, tree_file)
        theirs, _ = in_new_process(biopython, "AlignIO", path, layout.__name__)
        case = f"{layout.__name__}, {path.stat().st_size / 1e6:.0f} MB, read and checked"
        show(case, ours, "Biopython, read only,", theirs)
        if layout is fasta:
            theirs, _ = in_new_process(biopython_stops, path)
            show("the same", ours, "Biopython, read and stops counted,", theirs)


def ladders(folder, rng):
    tree = ladder(LADDER_TIPS)
    tree_file = write_tree(tree, folder / "ladder.nhx")
    show(f"NHX ladder of {LADDER_TIPS:,} tips", in_new_process(load_tree, tree_file))
    path = folder / "short.fasta"
    path.write_text(fasta_text(random_codons(rng, tree.tip_names, 30)))
    show("the same, with sequences", in_new_process(load, path, tree_file))
    tree_file = write_tree(random_tree(rng, LADDER_TIPS), folder / "bushy.nhx")
    theirs, _ = in_new_process(biopython, "Phylo", tree_file, "newick")
    ours = in_new_process(load_tree, tree_file)
    show(f"NHX random tree of {LADDER_TIPS:,} tips", ours, "Biopython, without paint,", theirs)


def threading(folder, rng):
    tree = random_tree(rng, 500)
    codons = random_codons(rng, tree.tip_names, 500)
    proteins, genes = folder / "proteins.fasta", folder / "genes.fasta"
    proteins.write_text(fasta_text(codons.translated()))
    rows = {name: f"GGCA{codons.sequence(i)}TAACCAAAAAA" for i, name in enumerate(codons.names)}
    genes.write_text("".join(fasta(rows)))
    ours = in_new_process(load_threaded, proteins, write_tree(tree, folder / "small.nhx"), genes)
    theirs = None
    if program := shutil.which("pal2nal.pl"):
        command = [program, proteins, genes, "-output", "fasta"]
        _, theirs = program_seconds(command, capture_output=False, stdout=subprocess.DEVNULL)
    show("threading 500 genes of 500 codons", ours, "Pal2Nal", theirs)


if __name__ == "__main__":
    print(f"{'':42}processor    peak")
    with tempfile.TemporaryDirectory() as scratch:
        for cases in alignments, ladders, threading:
            cases(Path(scratch), np.random.default_rng(1))
