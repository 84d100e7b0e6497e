from selshift.scan.checkpoint import Checkpoint


def test_a_draft_left_during_a_scan_is_removed_at_its_end(tmp_path):
    checkpoint = Checkpoint(tmp_path / "checkpoint" / "settings")
    with checkpoint.claimed():
        (checkpoint.folder / ".selshift-0.part").write_text("half")
        (checkpoint.folder / "gene.results").write_text("whole")
    assert [path.name for path in checkpoint.folder.iterdir()] == ["gene.results"]
