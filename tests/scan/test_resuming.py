import errno
import os

import pytest

from selshift import Cancelled, Job, SelShiftError, open_scan
from selshift.cli.main import main
from selshift.scan import tasks
from selshift.scan.scanning import Scan
from tests.scan.genomes import digests


@pytest.fixture
def analysed(monkeypatch):
    """The names of the genes that were computed rather than reused."""
    names, work = [], tasks._results
    monkeypatch.setattr(tasks, "_results", lambda *a: names.append(a[1].name) or work(*a))
    return names


def test_a_full_disk_at_any_write_loses_nothing(genome, tmp_path, monkeypatch, analysed):
    genome.scan(output=tmp_path / "unbroken")
    flush, stopped = os.fsync, 0
    for room in range(100):
        output, writes = tmp_path / f"full{room}", iter(range(room))

        def fill(descriptor, writes=writes):
            if next(writes, None) is None:
                raise OSError(errno.ENOSPC, "No space left on device")

        monkeypatch.setattr(os, "fsync", fill)
        try:
            genome.scan(output=output)
            break
        except SelShiftError as error:
            assert "No space left" in str(error)
            assert "finished genes are kept" in str(error)
        assert [path.name for path in output.iterdir()] == ["checkpoint"]
        monkeypatch.setattr(os, "fsync", flush)
        analysed.clear()
        genome.scan(output=output)
        kept = room if os.name == "nt" else (room + 1) // 2  # Elsewhere folders are flushed too.
        assert len(analysed) == max(0, 4 - kept)
        assert digests(output) == digests(tmp_path / "unbroken")
        stopped += 1
    assert stopped > 10


@pytest.mark.skipif(os.name != "nt", reason="only Windows holds open files")
def test_a_table_that_is_open_elsewhere_keeps_all_the_old_results(genome, analysed):
    genome.scan()
    before = digests(genome.output)
    with (
        (genome.output / "genes.tsv").open(),
        pytest.raises(SelShiftError, match="is open in"),
    ):
        genome.scan(fdr=0.2)
    assert digests(genome.output) == before


def test_only_what_changed_is_computed_again(genome, tmp_path, analysed, capsys):
    def computed(*options):
        analysed.clear()
        assert main(genome.command("--method", "multinomial", *options)) == 0
        return list(analysed)

    everything = computed()
    assert computed("--fdr", "0.2", "--threads", "3") == []
    path = genome.folder / "g01.fasta"
    before = path.stat()
    path.write_text(path.read_text().replace("GCT", "GTT"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    (genome.folder / "g02.fasta").unlink()
    assert computed() == ["g01"]
    genome.scan(output=tmp_path / "fresh")
    assert digests(genome.output, "*") == digests(tmp_path / "fresh", "*")

    everything.remove("g02")
    capsys.readouterr()
    assert computed("--seed", "2") == everything
    assert "have changed" in capsys.readouterr().err
    assert computed() == []
    genome.tree.write_text(genome.tree.read_text().replace(":0.0", ":0.1", 1))
    assert computed() == everything


def test_a_file_that_changes_during_the_scan_fails(genome):
    job = Job(1)
    scan = Scan.prepare(genome.folder, genome.tree, output=genome.output, methods="gemma", job=job)
    genome.write("g01.fasta", genome.sequences().items())
    scan.run(None, job)
    assert "has changed" in genome.genes()["g01"]["reason"]


def test_cancelling_keeps_the_old_results_whole(genome):
    genome.scan()
    old = digests(genome.output, "*")
    job = Job(1, on_progress=lambda stage, done: stage == "Merging" and job.cancel())
    with pytest.raises(Cancelled):
        genome.scan("gemma", job=job)
    assert digests(genome.output, "*") == old
    assert open_scan(genome.output).record["options"]["methods"] == ["multinomial"]


def test_two_scans_cannot_share_a_folder(genome):
    scan = Scan.prepare(genome.folder, genome.tree, output=genome.output, job=Job(1))
    with scan.checkpoint.claimed(), pytest.raises(SelShiftError, match="Another scan"):
        genome.scan()


def test_damaged_work_is_named(genome):
    genome.scan()
    record = next(genome.output.glob("*/*/*.results"))
    record.write_bytes(record.read_bytes()[:100])
    with pytest.raises(SelShiftError, match=record.name):
        genome.scan()
