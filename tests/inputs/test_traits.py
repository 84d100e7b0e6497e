import pytest
import xlsxwriter

from selshift.analysis.inputs.names import NameMismatch
from selshift.analysis.inputs.trait_table import TraitColumnNeeded
from selshift.analysis.loading import load, load_tree, paint_from_traits
from selshift.runtime.errors import SelShiftError

TRAIT = {"Orca": 1, "Delphinus": 1, "Bos": 0, "Myotis": 1, "Homo": 0, "Mus": 0}
PAINTED = [0, 0, 1, 1, 1, 0, 0, 1, 0, 0]


def table(header, row, states=(0, 1), footer=""):
    rows = (row.format(name, states[state], i) for i, (name, state) in enumerate(TRAIT.items()))
    return header + "\n".join(rows) + "\n" + footer


@pytest.mark.parametrize(
    "text",
    [
        table("", "{},{}"),
        table("sep=;\nspecies;echo\n", "{};{},0"),
        table("Table 1, traits,\n,,\n,species,echo\n,Felis,0\n", ",{},{}", footer=",Total,3"),
        table("# from the field\nspecies\tmass\techo\n", "{0}\t1,5{2}\t{1}"),
        table('"species","echo"\n', '"{2}","{0}","{1}"', ("FALSE", "TRUE")),
        table('"echo"\n', '"{}" {}'),
        table("echo,species,note\n", '{1}, {0} ,"seen, {2}\ntimes"', ("absent", "Present")),
        table("species echo\n", "{} {}", ("n", "y")),
        table("species    echo\n", "{:11}{}", ("non-echolocating", "echolocating")),
        table("", "{},{}", (2, 1)),
        table("", "{},{}", ("-", "+")),
        table("", "{},{}", footer="Orca,yes\nBos,NA"),
        "species," + ",".join(TRAIT) + "\necho," + ",".join(map(str, TRAIT.values())),
        "Orca\nDelphinus\nMyotis\n",
    ],
)
def test_tables_as_people_keep_them(tree, write, text):
    assert load_tree(tree, write("traits.csv", text)).painting.branches.tolist() == PAINTED


def test_a_workbook_with_a_cover_sheet(tree, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "traits.xlsx") as book:
        book.add_worksheet("Read me").write(0, 0, "Traits of Homo and others")
        book.add_worksheet("Empty")
        sheet = book.add_worksheet("Data")
        sheet.write_column(3, 2, list(TRAIT))
        sheet.merge_range(3, 3, 4, 3, 1.0)
        sheet.write_column(5, 3, [False, "yes", 0, "0"])
    assert load_tree(tree, tmp_path / "traits.xlsx").painting.branches.tolist() == PAINTED


def test_a_stray_cell_far_away_is_refused(tree, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "traits.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, "Orca")
        sheet.write(1_048_575, 16_383, "x")
    with pytest.raises(SelShiftError, match="limit"):
        load_tree(tree, tmp_path / "traits.xlsx")


@pytest.mark.parametrize("unknown", ["", "NA", "?", "n/a", "-", "0/1", "1?", None, float("nan")])
def test_unknown_states(genes, tree, unknown):
    dataset = load(genes, tree, TRAIT | {"Homo": unknown})
    assert dataset.tip_conditions.tolist() == [1, 1, 0, 1, -1, 0]
    assert any(notice.warning and "Homo" in notice.text for notice in dataset.notices)


def test_several_states_and_the_choice_of_background(tree):
    states = dict(zip(TRAIT, ["Sea", "sea", "land", "air", "land", "land"], strict=True))
    names = [c.name for c in load_tree(tree, states).painting.conditions]
    assert names == ["land", "air", "Sea"]
    assert load_tree(tree, states, background="SEA").painting.conditions[0].name == "Sea"


@pytest.mark.parametrize(
    "typed", ["Eau salée.", "eau-sale\u0301e", "'ＥＡＵ_salée'", "eau salée\u200b"]
)
def test_spellings_of_one_state(tree, typed):
    states = {name: "eau salée" if state else "terre" for name, state in TRAIT.items()}
    assert load_tree(tree, states | {"Orca": typed}).painting.branches.tolist() == PAINTED


def test_the_user_chooses_among_columns(tree, write):
    path = write("traits.csv", table("species,echo,other\n", "{0},{1},x{1}"))
    with pytest.raises(TraitColumnNeeded) as refusal:
        load_tree(tree, path)
    assert refusal.value.columns == ("echo", "other")
    for column in "Echo", 2:
        assert load_tree(tree, path, trait_column=column).painting.branches.tolist() == PAINTED


def test_history_is_reconstructed_before_pruning(genes, tree):
    del genes["Bos"], genes["Homo"]
    assert load(genes, tree, TRAIT).painting.branches.tolist() == [0, 1, 1, 1, 1, 0]


def test_an_open_data_set_is_repainted_with_its_ties(genes, tree, write):
    path = write("traits.csv", table("", "{},{}"))
    assert paint_from_traits(load(genes, tree), path).dataset.sources[-1].name == "traits.csv"
    opened = paint_from_traits(load(genes, tree), TRAIT | {"Delphinus": 0, "Bos": 1, "Myotis": 0})
    assert opened.ties.tolist() == [1, 2]
    assert opened.dataset.painting.branches.tolist() == [0, 0, 0, 1, 0, 1, 0, 0, 0, 0]


def test_tags_on_tips_alone_are_traits(write):
    tags = [f"{name}[&&NHX:Trait={'sonar' if state else 'sight'}]" for name, state in TRAIT.items()]
    path = write("tree.nhx", "((({},{}),{}),({},{}),{});".format(*tags))
    assert load_tree(path).painting.branches.tolist() == PAINTED


def test_a_misspelt_first_row_is_not_taken_for_a_header(tree, write):
    with pytest.raises(NameMismatch, match=r"'Orka'.*'Orca'"):
        load_tree(tree, write("traits.csv", table("", "{},{}").replace("Orca", "Orka")))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (table("", "{},{}", footer="Orca,0"), "Orca is in the table twice"),
        (table("", "{},{}", ("", "x")), "only the state 'x'"),
        (table("", "{},{}", ("land", "marine")).replace("marine", "marnie", 1), "one letter"),
        (table("", "{},{}").replace("Myotis", '"Myotis'), "never closed"),
        (table("", "{},{}").replace("Bos,0", "Bos,ca. 0"), "Bos has 'ca. 0'"),
        (table("", "{},{}", ("#REF!", "yes")), "Bos has '#REF!'"),
        ("Felis,1\nCanis,0", "No name in the table"),
        (">Orca\nATG", "This is an alignment"),
    ],
)
def test_refusals_name_the_file_and_the_cause(tree, write, text, cause):
    with pytest.raises(SelShiftError, match=f"traits.csv: .*{cause}"):
        load_tree(tree, write("traits.csv", text))
