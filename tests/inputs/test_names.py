import pytest

from selshift.analysis.inputs.names import NameMismatch, NameRule

OTHERS = ["Bos_taurus", "Mus_musculus", "Orcinus_orca"]


def match(names, tips, role="alignment", **decisions):
    return NameRule(**decisions).match(role, OTHERS + names, OTHERS + tips)


@pytest.mark.parametrize(
    "name",
    [
        "Homo sapiens",
        "homo  Sapiens",
        "Homo.sapiens",
        "Homo\u00a0sapiens",
        "Homo_sapiens prestin, complete cds",
        "Homo sapiens prestin",
        "Homo_sapiens|g41.t1",
        "g41|Homo_sapiens isoform 2",
        "Homo_sapiens@g41",
        "Homo_sapiens/1-744",
        "NP_945350.1 prestin isoform a [Homo sapiens]",
    ],
)
def test_spellings_match_in_both_directions(name):
    assert match([name], ["Homo_sapiens"]).matched["Homo_sapiens"] == name
    assert match(["Homo_sapiens"], [name]).matched[name] == "Homo_sapiens"


def test_the_closest_spelling_wins():
    names = ["Canis lupus familiaris gene", "Canis lupus gene", "ab", "AB"]
    tips = ["Canis_lupus_familiaris", "Canis_lupus", "ab", "AB"]
    found = match(names, tips).matched
    assert [found[tip] for tip in tips] == names


def test_a_subspecies_does_not_take_the_place_of_its_species():
    found = match(["Canis lupus dingo", "Canis lupus"], ["Canis_lupus"])
    assert found.unmatched_names == ("Canis lupus dingo",)


def test_names_cut_by_phylip_or_suffixed_throughout():
    tips = ["Homo_sapiens", "Loxodonta_africana", "Bos_taurus", "Mus"]
    for names in [tip[:10] for tip in tips], [f"{tip}_rbcL_1" for tip in tips]:
        assert NameRule().match("alignment", names, tips).matched == dict(
            zip(tips, names, strict=True)
        )


@pytest.mark.parametrize(
    ("name", "tip"),
    [
        ("Myotis_lucifugus", "Myotis_lucifigus"),
        ("Myotis lucifugus prestin gene, complete cds, isoform X1, partial", "Myotis_lucifigus"),
        ("Myotis_lucifugus|g1", "Myotis_lucfiugus"),
        ("Myotis_lucifugus", "Myotis_lucifigus|g1"),
        ("Myotis_lucifugus|g1", "Myotis_lucifugus|g2"),
        ("Canis_lupus_familiaris", "Canis_lupus"),
        ("Mouse", "Mose"),
    ],
)
def test_a_near_miss_shows_both_spellings_and_can_be_settled(name, tip):
    with pytest.raises(NameMismatch) as refusal:
        match([name], [tip])
    assert refusal.value.match.near_misses == ((name, tip),)
    assert name in str(refusal.value) and tip in str(refusal.value)
    assert match([name], [tip], pairs={name: tip}).matched[tip] == name
    assert match([name], [tip], pairs={name: None}).unmatched_tips == (tip,)
    assert match([name], [tip], drop_unmatched=True).unmatched_names == (name,)


@pytest.mark.parametrize(
    ("name", "tip"), [("Myotis myotis", "Myotis brandtii"), ("Rat", "Cat"), ("t13", "t14")]
)
def test_different_organisms_are_left_out(name, tip):
    found = match([name], [tip])
    assert (found.unmatched_names, found.unmatched_tips) == ((name,), (tip,))


def test_two_genes_of_a_species_rival_for_its_tip_but_share_its_trait():
    genes = ["Homo|g1", "Homo|g2"]
    with pytest.raises(NameMismatch, match="more than one way"):
        match(genes, ["Homo"])
    assert match(genes, ["Homo"], pairs={"Homo|g2": "Homo"}).unmatched_names == ("Homo|g1",)
    assert [match(["Homo"], genes, "traits").matched[gene] for gene in genes] == ["Homo"] * 2


def test_pairs_override_even_exact_names():
    found = match(["a", "b"], ["a", "b"], pairs={"a": "b", "b": "a"}).matched
    assert (found["a"], found["b"]) == ("b", "a")


def test_unrelated_files_are_refused_with_examples():
    with pytest.raises(NameMismatch, match=r"share 0 names.*XP_1.*Bos_taurus"):
        NameRule().match("alignment", ["XP_1", "XP_2", "XP_3"], OTHERS)
