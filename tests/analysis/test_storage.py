import io
import json
import zipfile
from collections.abc import Mapping
from dataclasses import fields, is_dataclass, replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from selshift.analysis.analysis import Analysis, Run
from selshift.analysis.storage import analysis_bytes, is_analysis_file, open_analysis, save, schema
from selshift.data.alignment import Alignment
from selshift.data.alphabet import alphabet
from selshift.data.dataset import Dataset
from selshift.data.painting import UNKNOWN, Painting
from selshift.data.tree_edits import prune, reroot
from selshift.detectors.interface import GeneTable, MethodResult
from selshift.report.table import site_table
from selshift.runtime.errors import SelShiftError
from tests.report.samples import small_analysis
from tests.support import ladder, random_tree

SAVED = Path(__file__).with_name("saved")


def assert_same(first, second):
    if is_dataclass(first):
        for field in fields(first):
            assert_same(getattr(first, field.name), getattr(second, field.name))
    elif isinstance(first, Mapping):
        assert list(first) == list(second)
        for key in first:
            assert_same(first[key], second[key])
    elif isinstance(first, np.ndarray):
        np.testing.assert_array_equal(first, second)
    else:
        assert first == second


def full_analysis():
    """Every field is in use, the run is stale, and one method is from the future."""
    analysis = small_analysis(awkward=True)
    result = analysis.runs["multinomial"].result
    future = MethodResult(
        columns={"score": np.arange(5.0), "best": np.array(list("ACDEF"))},
        untested=result.untested,
        profiles=result.profiles,
        profile_intervals=np.stack([result.profiles / 2, result.profiles], axis=-1),
        gene={"p": 0.25, "omegas": [0.1, 1.0]},
        tables=(GeneTable("Fit", ("Model", "lnL"), (("null", "-12.5"),)),),
        notices=analysis.dataset.notices,
        options={"chains": 2, "exact": True, "prior": "flat", "width": 1.0},
    )
    assert len(fields(future)) == 9, "a new field needs a place in the file, and in this test"
    edited = analysis.dataset.edited(prune(analysis.dataset.tree, np.arange(12) > 0))
    edited = edited.edited(reroot(edited.tree, 9))
    edited = edited.with_painting(edited.painting.painted(edited.tree.tips[0], UNKNOWN))
    return replace(
        analysis,
        dataset=replace(edited, true_shifts=(2,)),
        unknown_runs={"future": Run(future, analysis.dataset, 2**70, "9.0")},
        fdr=0.1,
        untrimmed=np.array([3, 4, 0, 8, 9]),
        collapsed=(edited.tree.tip_names[-2:],),
    )


def rewritten(content, change):
    """The file, with `change(manifest, members)` applied."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(members.pop("selshift.json"))
    change(manifest, members)
    with zipfile.ZipFile(output := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in (members | {"selshift.json": json.dumps(manifest)}).items():
            archive.writestr(name, member)
    return output.getvalue()


@pytest.fixture(scope="module")
def reopen(tmp_path_factory):
    path = tmp_path_factory.mktemp("storage") / "work.selshift"

    def reopen(content):
        path.write_bytes(content)
        return open_analysis(path)

    return reopen


@pytest.fixture(scope="module")
def content():
    return analysis_bytes(full_analysis())


def test_everything_survives_saving(tmp_path):
    analysis, path = full_analysis(), tmp_path / "work"
    save(analysis, path)
    opened = open_analysis(path)
    assert_same(analysis, opened)
    assert opened.staleness("multinomial") == "tree"
    assert is_analysis_file(path)
    assert analysis_bytes(opened) == path.read_bytes()
    assert sum(name.endswith(".txt") for name in zipfile.ZipFile(path).namelist()) == 1


@given(st.integers(0, 1000), st.sampled_from([1, 2, 4]))
def test_every_codon_survives(reopen, seed, code):
    rng = np.random.default_rng(seed)
    tree = random_tree(rng, rng.integers(2, 9), polytomies=True)
    tokens = rng.integers(4096, size=(tree.num_tips, 30))
    alignment = Alignment(tree.tip_names, tokens, alphabet("codon", code))
    analysis = Analysis(Dataset(alignment, tree, Painting.blank(tree)))
    assert_same(analysis, reopen(analysis_bytes(analysis)))


def test_a_deep_tree_without_lengths_survives(reopen):
    tree = ladder(10_000, np.nan)
    alignment = Alignment.from_strings(dict.fromkeys(tree.tip_names, "A"), "protein")
    analysis = Analysis(Dataset(alignment, tree, Painting.blank(tree)))
    assert_same(analysis, reopen(analysis_bytes(analysis)))


def test_there_is_a_file_of_every_version():
    versions = range(1, schema.FORMAT_VERSION + 1)
    assert {path.stem for path in SAVED.glob("*.selshift")} == {f"version-{v}" for v in versions}


def test_version_1_opens():
    analysis = open_analysis(SAVED / "version-1.selshift")
    table, run = site_table(analysis), analysis.runs["multinomial"]
    assert analysis.dataset.alignment.num_sequences == 11
    assert run.dataset.alignment.sequence(0) == "MA-L-"
    assert run.dataset.tip_conditions.tolist() == [0, 0, 1, 1] * 3
    assert run.dataset.tree.total_length == pytest.approx(3)
    assert (analysis.fdr, run.seed, run.version) == (0.1, 7, "0.1.0")
    assert table["change"].text(1) == "A780S"
    assert table["multinomial_lnl_null"].values[1] == pytest.approx(12 * np.log(0.5))
    assert analysis.notes[2] == "=1+1"
    assert [table["untrimmed_site"].text(row) for row in (1, 2)] == ["4", "NA"]
    assert table["multinomial_reason"].text(0) == "invariant"
    assert analysis.dataset.tree.clade_sizes[[*analysis.collapsed_nodes]].tolist() == [2]
    graded = analysis.unknown_runs["graded"].dataset
    assert graded.painting.trait.log
    assert graded.gradient.describe(graded.tree.tips[2]) == "mass 5"
    rival = analysis.comparison.trees[1]
    assert (rival.origin, rival.distance, rival.events) == ("moved", 8, (1, 6))
    assert analysis.species.events(rival.tree).losses == 6
    assert analysis.unknown_runs["future"].result.profile_intervals[1, 0, 0].tolist() == [0.5, 1]


def test_a_column_from_a_later_release_is_shown(reopen, content):
    def add(manifest, members):
        manifest["runs"][1]["columns"]["verdict"] = {"values": list("abcde"), "indices": "v.i4"}
        members["v.i4"] = np.arange(5, dtype="<i4").tobytes()

    assert site_table(reopen(rewritten(content, add)))["multinomial_verdict"].text(2) == "c"


def test_a_newer_file_asks_for_an_update(reopen, content):
    def advance(manifest, members):
        manifest.update(format_version=99, written_by="7.0", datasets="of another shape")

    with pytest.raises(SelShiftError, match=r"SelShift 7\.0 in a newer format.*Update"):
        reopen(rewritten(content, advance))


def test_other_files_are_named_as_such(reopen, content, tmp_path):
    with pytest.raises(SelShiftError, match="not a SelShift analysis"):
        reopen(b">a\nACGT\n")
    with pytest.raises(SelShiftError, match=r"damaged \(it is incomplete"):
        reopen(content[:-200])
    with pytest.raises(SelShiftError, match="Cannot read"):
        open_analysis(tmp_path / "absent")


@settings(max_examples=300)
@given(st.integers(0, 10**6), st.integers(1, 255))
def test_a_changed_byte_is_noticed_or_harmless(reopen, content, place, flip):
    damaged = bytearray(content)
    damaged[place % len(content)] ^= flip
    try:
        opened = reopen(damaged)
    except SelShiftError as error:
        assert "damaged" in str(error)
    else:
        assert analysis_bytes(opened) == content


@pytest.mark.parametrize(
    "change",
    [
        lambda m, _: m.update(dataset=5),
        lambda m, _: m.update(fdr=2),
        lambda m, _: m.pop("runs"),
        lambda m, _: m["runs"][1]["untested"]["values"].pop(),
        lambda m, _: m["notes"][0].update(site=6),
        lambda m, _: m["alignments"][0].update(num_sites=10**15),
        lambda m, _: m["alignments"][0].update(genetic_code=7),
        lambda m, _: m["runs"][1]["columns"].pop("q"),
        lambda m, _: m["datasets"][0]["painting"]["conditions"][0].update(colour="red;"),
        lambda m, members: members.update({m["datasets"][0]["tree"]["parents"]: bytes(88)}),
        lambda m, members: members.update({m["alignments"][0]["sequences"]: b"?" * 72}),
        lambda m, members: members.update({m["alignments"][0]["sequences"]: bytes(10**7)}),
    ],
)
def test_an_inconsistent_file_is_damaged(reopen, content, change):
    with pytest.raises(SelShiftError, match="is damaged"):
        reopen(rewritten(content, change))


def test_unpacking_is_bounded_but_whatever_is_saved_opens(reopen, monkeypatch):
    tree = ladder(50, 1.0)
    alignment = Alignment.from_strings(dict.fromkeys(tree.tip_names, "A" * 20_000), "protein")
    analysis = Analysis(Dataset(alignment, tree, Painting.blank(tree)))
    deflated = analysis_bytes(analysis)
    monkeypatch.setattr(schema, "SAFE_BYTES", 5000)
    with pytest.raises(SelShiftError, match="unpacks to more than"):
        reopen(deflated)
    assert_same(analysis, reopen(analysis_bytes(analysis)))
