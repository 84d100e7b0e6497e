import csv
import io
import os
import re
import subprocess
import zipfile
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from python_calamine import CalamineWorkbook
from scipy.stats import beta, spearmanr

from selshift.analysis.analysis import Analysis
from selshift.analysis.detection import detect
from selshift.analysis.loading import load
from selshift.analysis.storage import open_analysis
from selshift.data.painting import UNKNOWN
from selshift.report.export import FORMATS, export, format_of
from selshift.report.methods_text import methods_text
from selshift.report.text import one_line
from selshift.report.tracks import agreements, qq_points, score_track
from selshift.runtime.errors import SelShiftError
from tests.report.samples import AWKWARD_NAMES, small_analysis, small_dataset
from tests.support import peer, random_dataset


@pytest.fixture(scope="module")
def awkward():
    return small_analysis(awkward=True)


@pytest.fixture(scope="module")
def two_methods():
    return detect(random_dataset(4, 40, 60, gaps=0.1), ["pelican", "multinomial"])


@pytest.fixture
def exported(tmp_path):
    def exported(analysis, name, **options):
        export(analysis, tmp_path / name, **options)
        return (tmp_path / name).read_bytes()

    return exported


def rows_of(content, delimiter="\t"):
    return list(csv.DictReader(io.StringIO(content.decode()), delimiter=delimiter))


def texts_of(svg):
    return [element.text for element in ElementTree.fromstring(svg).iterfind(".//{*}text")]


def repainted(analysis):
    dataset = analysis.dataset
    return replace(analysis, dataset=dataset.with_painting(dataset.painting.painted(3, 1)))


def test_the_longest_ending_chooses_the_format():
    for found in FORMATS.values():
        assert all(format_of(f"a.b/Gene_{end.upper()}") is found for end in found.endings)
    with pytest.raises(SelShiftError, match=r"'a\.doc' does not say.*\.xlsx"):
        format_of("a.doc")


def test_csv_and_tsv_agree_and_hold_no_formula(awkward, exported):
    rows = rows_of(exported(awkward, "a.csv"), ",")
    assert rows == rows_of(exported(awkward, "a.tsv"))
    assert rows[1]["note"] == "'=1+1"
    assert rows[2]["note"] == 'tab "quoted", it\'sline print(2)'


@pytest.mark.filterwarnings("ignore:The default load_merged_cells")
def test_excel_has_numbers_as_numbers_and_text_as_text(awkward, exported):
    notes = {1: "=1+1", 2: "http://example.org", 3: "<r><t>bold</t></r>", 4: "{=A1}", 5: "007"}
    content = exported(replace(awkward, notes=notes), "a.xlsx")
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    header, *rows = book.get_sheet_by_name("Sites").to_python()
    assert [row[header.index("note")] for row in rows] == list(notes.values())
    p = awkward["multinomial"].columns["p"][1]
    assert rows[1][header.index("multinomial_p")] == pytest.approx(p, rel=1e-15)
    assert [row[0] for row in book.get_sheet_by_name("Columns").to_python()[1:]] == header
    sheet = zipfile.ZipFile(io.BytesIO(content)).read("xl/worksheets/sheet1.xml")
    assert b"<f" not in sheet.replace(b"<filter", b"") and b"hyperlink" not in sheet


def test_pelicans_layout(two_methods, exported):
    alone = replace(two_methods, runs={"pelican": two_methods.runs["pelican"]})
    rows = rows_of(exported(alone, "all_sites.tsv"))
    assert " ".join(rows[0]) == (
        "alignment site nseq naa multinomial_pval aagtr_pval reduced_loglk full_loglk"
    )
    for method, header in ("pelican", "aagtr_pval"), ("multinomial", "multinomial_pval"):
        found = [float(row[header].replace("NA", "nan")) for row in rows]
        np.testing.assert_array_equal(found, two_methods[method].columns["p"])
    with pytest.raises(SelShiftError, match="Pelican has not been run"):
        exported(small_analysis(), "all_sites.tsv")


@pytest.mark.parametrize("layout", ["phylogram", "circular"])
def test_an_svg_has_every_name_as_live_text(awkward, exported, layout):
    svg = exported(awkward, "a.svg", layout=layout)
    assert {*map(one_line, AWKWARD_NAMES), "A780S", "A→S", "Multinomial"} <= set(texts_of(svg))
    assert svg == exported(awkward, "b.svg", layout=layout)


def test_a_figure_shows_the_chosen_sites_and_collapsed_clades(exported):
    svg = exported(small_analysis().with_collapsed([1]), "a.svg", sites=[3, 2])
    expected = {"site 3", "A780S", "Genus eee", "Genus_aaa and 3 others (2 in the foreground)"}
    assert expected <= set(texts_of(svg))
    assert re.search(rb"italic[^>]*>Genus eee", svg)
    with pytest.raises(SelShiftError, match="no site 6"):
        exported(small_analysis(), "a.svg", sites=[6])


def test_a_pdf_has_live_text_and_a_png_has_print_resolution(exported):
    pdf, png = (exported(small_analysis(), name) for name in ("a.pdf", "a.png"))
    assert int.from_bytes(png[16:20], "big") == pytest.approx(180 / 25.4 * 300, abs=1)
    text = subprocess.check_output([peer("pdftotext"), "-", "-"], input=pdf)
    assert b"Genus ccc" in text and b"A780S" in text


def test_a_figure_needs_no_results_and_leaves_names_out_of_a_large_tree(exported):
    dataset = random_dataset(1, 1000, 2)
    dataset = dataset.with_painting(dataset.painting.painted(dataset.tree.tips[0], UNKNOWN))
    texts = texts_of(exported(Analysis(dataset), "a.svg", layout="cladogram"))
    assert texts == ["Background", "Foreground", "Unknown"]


def test_a_gene_with_nothing_to_test_still_has_a_report(exported):
    page = exported(detect(small_dataset(["M" * 12]), "multinomial"), "a.html")
    assert b"Multinomial calls no site." in page


def test_a_report_names_the_hits_of_the_other_methods(two_methods, exported):
    alone = set(two_methods.hits("multinomial")) - set(two_methods.hits("pelican"))
    page = exported(two_methods, "a.html").decode()
    named = re.search(r"Multinomial also calls alignment sites? (.*)\.", page)[1]
    assert set(map(int, re.findall(r"\d+", named))) == alone


def test_a_browser_shows_names_as_text_and_needs_no_other_file(awkward, exported, tmp_path):
    page = exported(awkward, "a.html").decode()
    assert not re.search(r'<script|<link|\b(src|href)="(?!#|data:)', page)
    command = [peer("chromium"), "--headless", "--no-first-run"]
    unused = "gpu", "quic", "background-networking", "component-update", "sync"
    command += [f"--disable-{feature}" for feature in unused]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        command.append("--no-sandbox")  # Chromium does not start as root with it.
    command += [f"--user-data-dir={tmp_path}/profile", "--dump-dom", (tmp_path / "a.html").as_uri()]
    document = subprocess.run(command, capture_output=True, check=True, text=True).stdout
    assert "<h1>&lt;script&gt;document.title='ran'&lt;/script&gt;</h1>" in document
    assert ">{{ 7 * 7 }} &amp;amp;</text>" in document
    assert "<script" not in document
    targets = set(re.findall(r'\bid="([^"]+)"', document))
    assert set(re.findall(r'href="#([^"]+)"', document)) <= targets
    assert "site-2" in targets


def test_pymol_runs_the_script(awkward, exported, tmp_path):
    exported(replace(awkward, reference=replace(awkward.reference, name="x; quit\nquit")), "a.pml")
    steps = "fab MAL, resi=779; @a.pml; iterate name CA, print('at', resi, round(b, 2), label)"
    command = [peer("pymol"), "-cq", *(w for s in steps.split("; ") for w in ("-d", s))]
    # Debian's launcher takes the first python3 that it finds.
    path = f"{Path(command[0]).parent}{os.pathsep}{os.environ['PATH']}"
    output = subprocess.check_output(
        command, cwd=tmp_path, text=True, env=os.environ | {"PATH": path}
    )
    score = awkward["multinomial"].columns["score"][1]
    assert "Error" not in output
    assert f"at 779 0.0 \nat 780 {score:.2f} A780S\nat 781 0.0 \n" in output


def test_viewers_get_reference_numbers_and_no_users_words(awkward, exported, tmp_path):
    named = replace(awkward, reference=replace(awkward.reference, name="x; exit\nexit"))
    score = awkward["multinomial"].columns["score"][1]
    script = exported(named, "a.cxc").decode()
    assert f":780 residues selshift_score {score:.6g} " in script
    assert [line[0] for line in script.splitlines() if "exit" in line] == ["#"]
    assert f"\t:780\t{score:.6f}\n\t:781\t0.000000\n".encode() in exported(named, "a.defattr")
    (notice,) = export(replace(awkward, reference=None), tmp_path / "a.pml")
    assert "numbered by alignment column" in notice.text


def test_jalview_gets_a_value_for_each_base(exported):
    analysis = detect(small_dataset(["ATG " * 12, "GCT GCT TCT TCT " * 3]), "multinomial")
    first, row = exported(analysis, "a.jva").decode().splitlines()
    cells = [cell.split(",") for cell in row.split("\t")[3].split("|")]
    assert first == "JALVIEW_ANNOTATION"
    assert [cell[1:3] for cell in cells] == [[]] * 3 + [["*", "A2S (site 2)"]] * 3


def test_codeml_gets_a_folder(tmp_path):
    export(Analysis(small_dataset(["GCT GCT TCT TCT " * 3])), tmp_path / "gene-codeml")
    assert "alignment.phy" in (tmp_path / "gene-codeml" / "null.ctl").read_text()


def test_results_go_out_with_the_painting_that_gave_them(exported, tmp_path):
    analysis = small_analysis()
    edited = repainted(analysis)
    assert exported(edited, "a.tsv") == exported(analysis, "b.tsv")
    assert "painting has changed" in export(edited, tmp_path / "a.tsv")[0].text
    assert exported(edited, "a.nhx") != exported(analysis, "b.nhx")
    assert exported(edited, "a.nhx", method="multinomial") == exported(analysis, "b.nhx")

    mixed = edited.with_runs(detect(edited.dataset, "pelican").runs)
    assert "leaves out Multinomial" in export(mixed, tmp_path / "a.tsv")[0].text
    assert b"multinomial" not in (tmp_path / "a.tsv").read_bytes()
    export(mixed, tmp_path / "a.selshift")
    assert list(open_analysis(tmp_path / "a.selshift").runs) == ["multinomial", "pelican"]


def test_the_tree_and_alignment_load_again(exported, tmp_path):
    analysis = small_analysis()
    exported(analysis, "a.fasta"), exported(analysis, "a.nwk")
    again = load(tmp_path / "a.fasta", tmp_path / "a.nwk")
    assert again.tree.same_as(analysis.dataset.tree)
    assert again.painting.same_as(analysis.dataset.painting)
    assert np.array_equal(again.alignment.tokens, analysis.dataset.alignment.tokens)


def test_the_methods_paragraph_states_the_design_and_the_release():
    analysis = small_analysis()
    old = {"multinomial": replace(analysis.runs["multinomial"], version="0.0.9")}
    text = methods_text(analysis.with_runs(old))
    for phrase in (
        "12 protein sequences (5 sites)",
        "9 to C4 (3 independent origins) and 12 to C3",
        "SelShift 0.0.9 with Multinomial [1] (3 sites tested;",
        "is a reimplementation",
        "rate of 0.05 over the tested sites [2], Multinomial called 1 site.",
        "numbered as in Genus_aaa",
    ):
        assert phrase in text.paragraph
    assert [reference.split()[0] for reference in text.references] == ["Duchemin", "Benjamini"]


def test_plots_agree_with_scipy(two_methods):
    first, second = (score_track(two_methods, name) for name in two_methods.runs)
    (pair,) = agreements(two_methods)
    expected = spearmanr(first.scores, second.scores, nan_policy="omit").statistic
    assert pair.correlation == pytest.approx(expected)
    assert pair.both + pair.only_second == len(two_methods.hits("multinomial")) > 0
    assert np.array_equal(second.scores > second.threshold, second.hits)

    points = qq_points(two_methods, "multinomial")
    assert points.observed == pytest.approx(second.scores[points.sites - 1])
    third = beta(3, len(points.sites) - 2)
    assert 10 ** -points.expected[2] == pytest.approx(third.mean())
    assert 10 ** -points.band[2] == pytest.approx(third.interval(0.95)[::-1])
