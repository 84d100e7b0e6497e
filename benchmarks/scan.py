"""Time, memory and error rates of `selshift scan` on a simulated genome, and its overheads."""

import argparse
import subprocess
import sys
import tempfile
import time
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

import numpy as np
import psutil
import pyarrow.parquet as pq

from benchmarks.simulated_genome import TREE, write_genome
from selshift import Job, open_scan
from selshift.runtime.job import available_cores
from selshift.scan import tasks
from selshift.scan.columns import as_floats, leading_p
from selshift.scan.overview import overview
from selshift.scan.scanning import Scan
from selshift.scan.workers import Cluster, LocalPool

COMMAND = [sys.executable, "-c", "from selshift.cli.main import main; raise SystemExit(main())"]
EMPTY_TASKS = 200


def measured(command):
    """Wall seconds, processor seconds, and the peak of the summed memory of all its processes."""
    before, start, peak = psutil.Process().cpu_times(), time.perf_counter(), 0
    with psutil.Popen(
        list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    ) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
            time.sleep(0.1)
        assert process.returncode == 0, process.stderr.read().decode()
    after = psutil.Process().cpu_times()
    processor = sum(after[2:4]) - sum(before[2:4])
    return time.perf_counter() - start, processor, peak


def show_errors(results, detector, truth):
    key, genes = detector.key, results.genes
    header = leading_p(detector, pq.read_schema(results.folder / "sites.parquet").names)
    if not header:
        return
    lengths = np.nan_to_num(as_floats(genes["sites"])) * (np.array(genes["status"]) == "done")
    starts = dict(zip(genes["gene"].to_pylist(), np.cumsum(lengths) - lengths, strict=True))
    sites = results.sites(columns=[header, f"{key}_hit"])
    p, hits = as_floats(sites[header]), as_floats(sites[f"{key}_hit"]) == 1
    null = np.ones(len(p), bool)
    null[[int(starts[gene]) + site - 1 for gene, site in truth]] = False
    tested = p[null & ~np.isnan(p)]
    ratios = ", ".join(f"{(tested <= t).mean() / t:.2f} at {t:g}" for t in (1e-2, 1e-3, 1e-4, 1e-5))
    print(f"  {header}: {hits.sum()} hits, {(hits & null).sum()} false, of {len(truth)} shifted")
    print(f"    {len(tested):,} null sites under p, over expected: {ratios}")
    gene_p = as_floats(genes[f"{key}_p"])
    unshifted = ~np.isin(genes["gene"], [gene for gene, _ in truth]) & ~np.isnan(gene_p)
    for length in np.unique(lengths[unshifted]):
        found = gene_p[unshifted & (lengths == length)]
        shares = ", ".join(f"{(found <= t).mean():.1%} under {t}" for t in (0.01, 0.05, 0.5))
        print(f"    {len(found):,} null genes of {length:.0f} codons: {shares}")


def nothing(genome, checkpoint, gene):
    return None


def task_cost(workers, scan):
    """An empty task with a real one's luggage, one at a time, after the worker has loaded."""
    from benchmarks.scan import nothing  # Workers cannot import it from `__main__`.

    send = partial(workers.submit, tasks.task(nothing, scan.genome, scan.checkpoint), scan.genes[0])
    send().result()
    start, processor = time.perf_counter(), time.process_time()
    for _ in range(EMPTY_TASKS):
        send().result()
    spent = np.array([time.perf_counter() - start, time.process_time() - processor])
    return "{:.1f} ms there and back, {:.1f} ms of processor here".format(
        *spent / EMPTY_TASKS * 1e3
    )


def show_overheads(genome, output):
    from distributed import LocalCluster

    start = time.process_time()
    scan = Scan.prepare(genome, TREE, output=output, methods="pelican", job=Job(1))
    listing = (time.process_time() - start) / len(scan.genes) * 1e3
    scan.checkpoint.folder.mkdir(parents=True)
    with closing(LocalPool(1)) as pool:
        local = task_cost(pool, scan)
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=1, threads_per_worker=1, **loopback) as cluster,
        closing(Cluster(cluster.scheduler_address)) as workers,
    ):
        dask = task_cost(workers, scan)
    print(f"Checksums: {listing:.2f} ms a gene")
    print(f"A local task: {local}\nA Dask task, scheduler included: {dask}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--genes", type=int, help="default: 400, and 16 for Profile Bayes")
    parser.add_argument("--method", action="append", help="one scan each; join several with +")
    parser.add_argument("--codons", type=int, nargs="+", default=[500])
    parser.add_argument("--shifted", type=float, default=0.001, help="the share of sites")
    parser.add_argument("--threads", type=int, default=min(2, available_cores()))
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="a new folder to leave it all in")
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root, truths = asked.keep or Path(scratch), {}
        write_genome(root / "warm-up", 1)
        for methods in asked.method or ["pelican", "profile-bayes"]:
            count = asked.genes or (16 if "bayes" in methods else 400)
            genome, output = root / f"genes-{count}", root / methods
            if count not in truths:
                truths[count] = write_genome(genome, count, asked.shifted, asked.codons, asked.seed)
            options = [f"--method={name}" for name in methods.split("+")]
            scan = [*COMMAND, "scan", *options, "--threads", asked.threads]
            measured([*scan, root / "warm-up", TREE, "-o", root / "warmed"])
            wall, processor, peak = measured([*scan, genome, TREE, "-o", output])
            _, merging, _ = measured([*scan, genome, TREE, "-o", output])
            disk = sum(path.stat().st_size for path in output.rglob("*"))
            print(
                f"{methods}, {count:,} genes: {wall:.1f} s on {asked.threads} workers, "
                f"{processor:.1f} s of processor, {peak / 1e6:.0f} MB of memory, "
                f"{disk / 1e6:.0f} MB of disk\n  starting and merging alone: {merging:.1f} s"
            )
            results = open_scan(output)
            for detector in results.detectors:
                show_errors(results, detector, truths[count])
            start = time.process_time()
            overview(results, results.detectors[0], Job(1))
            print(f"  the window's plots: {time.process_time() - start:.2f} s", flush=True)
        show_overheads(genome, root / "overheads")


if __name__ == "__main__":
    main()
