"""The files that linguists published load with the sizes that their index gives."""

import csv
import re

import pytest

import otsolve
from otsolve import InputError, Tableaux
from otsolve.formats.loading import load
from otsolve.logic import equivalent

REFUSED = {
    "Albright_RM2.constraints.tsv": "classes",
    "Gouskova_chuckchee_stress.PairDistribution": "winners=",
    "Jarosz_TS1_Dist.txt": "winners=",
    "MooreCantwell_dutchProb.txt": "sign=",
}


@pytest.fixture
def real(shared):
    return shared / "real"


def contents(tableaux):
    return {
        t.input: sorted(zip(t.candidates, t.violations.tolist(), t.frequencies, strict=True))
        for t in tableaux
    }


def test_every_file_loads_with_its_sizes_or_names_its_option(shared):
    with open(shared / "real/INDEX.tsv", encoding="utf-8") as index:
        entries = list(csv.DictReader(index, delimiter="\t", quoting=csv.QUOTE_NONE))
    for entry in entries:
        path = shared / entry["file"]
        if path.parent.name == "outputs" or path.name in REFUSED:
            with pytest.raises(InputError, match=REFUSED.get(path.name, path.name)):
                otsolve.read(path)
            continue
        data = otsolve.read(path)
        sizes = {"constraints": len(data.constraints), "inputs": len(data)}
        if isinstance(data, Tableaux):
            sizes["candidates"] = sum(len(tableau.candidates) for tableau in data)
        stated = re.findall(r"(\d+) (constraints|inputs|candidates)(?=[,;]|$)", entry["quirks"])
        assert {what: int(size) for size, what in stated}.items() <= sizes.items(), path.name


def test_the_same_data_in_two_formats(real):
    otsoft = otsolve.read(real / "otsoft/Gouskova_chuckchee_stress.txt")
    pairs = real / "praat/Gouskova_chuckchee_stress.PairDistribution"
    for name in ("Gouskova_chuckchee_stress", "praat_saved_chuckchee_utf16"):
        praat = otsolve.read(real / f"praat/{name}.OTGrammar", winners=pairs)
        assert (praat.constraints, contents(praat)) == (otsoft.constraints, contents(otsoft))
    for name in ("Japanese", "Kinyambo"):
        spot = otsolve.read(real / f"csv/SPOT_{name}_tableau.txt")
        assert otsolve.read(real / f"xlsx/SPOT_{name}.xlsx") == spot
        assert otsolve.read(real / f"xlsx/SPOT_{name}.xlsx", sheet=f"{name}.#") == spot


def test_one_tableau_in_five_styles(real):
    page = real / "csv/otpedia_star_tableaux.md"
    first, *others = (load(otsolve.read(page, sheet=number)).ercs for number in (1, 2, 3, 5, 6))
    assert first.texts == ("eeWL", "WeeL", "eWeL", "eWeL")
    assert all(equivalent(first, other) for other in others)


def test_side_files(real):
    tiny = real / "otsoft/TinyIllustrativeFile.txt"
    assert load(tiny, given=real / "apriori/TinyIllustrativeFile_apriori.txt").given.texts == (
        "WeLe",
    )
    data = otsolve.read(
        real / "otsoft/Albright_RM2.tsv", classes=real / "otsoft/Albright_RM2.constraints.tsv"
    )
    assert all(constraint.kind for constraint in data.constraints)


def test_a_ranking_report_of_otworkplace(real):
    report = otsolve.read(real / "xlsx/SPOT_Kinyambo.xlsx", sheet="Kinyambo.L1")
    assert equivalent(report, report.with_rows(["WeLe", "eLLW"]))


def test_overt_forms_and_marked_parses(real):
    grammar = real / "praat/Jarosz_TS2000Grammar_secondary.txt"
    assert otsolve.count(grammar, winners=real / "praat/Jarosz_TS1_Dist.txt").rankings == 554040
    assert otsolve.count(real / "otsoft/Sandell_C_Skt_for_RIP.txt").rankings == 3156720
