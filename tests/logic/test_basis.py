import re

import pytest
from python_calamine import CalamineWorkbook

import otsolve
from otsolve import ERC, ERCSet, Stopped, Tableau, Tableaux, logic
from otsolve.logic import basis_results as bases
from otsolve.utils.bits import members
from otsolve.utils.errors import Stop

ROWS_IN_BASIS = {
    "TinyIllustrativeFile.txt": 2,
    "IlokanoHiatusResolution.txt": 5,
    "HayesPseudoKorean-RichBase.txt": 4,
    "AnttilaFinnishGenitivePlurals.txt": 5,
    "Albright_VoicingAssim-CCC.tsv": 5,
    "Albright_VoicingAssim-Degemination.tsv": 13,
    "Albright_Degemination-Coalescence-Categorical.tsv": 16,
    "Albright_Degemination-sts.tsv": 17,
    "Albright_RM2.tsv": 20,
    "Sandell_Greek_as_work_final_for_Hasse.txt": 23,
    "Sandell_C_Skt_Stress_final_concrete.txt": 8,
    "Sandell_C_Skt_for_RIP.txt": 11,
    "Sandell_PaameseType_RIP.txt": 6,
    "Vesik_Fin_LFCD.txt": 1,
    "Vesik_NEst_LFCD.txt": 4,
    "Vesik_SSeto_LFCD.txt": 5,
}
INCONSISTENT = [
    "Albright_VoicingAssim-AssimilationDegemination.categorical.tsv",
    "Albright_Degemination-Coalescence.tsv",
    "Sandell_Old_Lat_Stress.txt",
    "Sandell_Vedic_Str_Wk_Stress.txt",
    "Vesik_SSeto_neg_LFCD.txt",
]


@pytest.mark.parametrize(("name", "rows"), ROWS_IN_BASIS.items())
def test_published_files(shared, name, rows):
    data = otsolve.read(shared / "real/otsoft" / name)
    found = otsolve.basis(data, variation="top")
    assert len(found.ercs) == rows
    assert logic.equivalent(logic.ercs_of(data, variation="top"), found.ercs)
    assert all(map(logic.entails, found.support, found.ercs))


@pytest.mark.parametrize("name", INCONSISTENT)
def test_published_files_that_no_ranking_fits(shared, name):
    data = otsolve.read(shared / "real/otsoft" / name)
    found = otsolve.basis(data, variation="top", repair_time=60).inconsistency
    assert found.proved
    broken = found.ranking.failures(logic.ercs_of(data, variation="top"))
    assert {f"{row.origin.input}: {row.origin.winner}" for row in broken} == set(found.give_up)


def test_otsofts_ranking_arguments_for_ilokano(shared):
    found = otsolve.basis(shared / "real/otsoft/IlokanoHiatusResolution.txt", skeletal=True)
    report = (shared / "real/outputs/Ilokano_rcd.txt").read_text("cp1252")
    arguments = [line for line in report.splitlines() if ">>" in line]
    stated = logic.ercs_of(found.ercs.with_rows([]), given=arguments)
    assert len(found.ercs) == len(arguments)
    assert {ERC(row.w, 1 << l) for row in found.ercs for l in members(row.l)} == set(stated)


def reported(sheet, title):
    """An ERC table of an OTWorkplace ranking report, whose columns carry their numbers."""
    header, *rows = sheet[next(n for n, row in enumerate(sheet) if row[4] == title) + 1 :]
    columns = {at: int(cell.split(":")[0]) - 1 for at, cell in enumerate(header) if ":" in cell}
    found = set()
    for row in rows:
        if not row[4]:
            break
        marks = (sum(1 << c for at, c in columns.items() if row[at] == mark) for mark in "WL")
        found.add(ERC(*marks))
    return found


@pytest.mark.parametrize(("project", "reports"), [("Kinyambo", 8), ("Japanese", 1)])
def test_otworkplaces_ranking_reports(shared, project, reports):
    path = shared / f"real/xlsx/SPOT_{project}.xlsx"
    book, tableaux = CalamineWorkbook.from_path(path), otsolve.read(path)

    def cells(name):
        return book.get_sheet_by_name(name, load_merged_cells=False).to_python(
            skip_empty_area=False
        )

    winners = {row[0].split(":")[0]: row[1::2] for row in cells(f"FacTyp-{project}")[3:]}
    languages = [name for name in winners if f"{project}.{name}" in book.sheet_names]
    assert len(languages) == reports
    for language in languages:
        rows = []
        for tableau, number in zip(tableaux, winners[language], strict=False):
            rows += tableau.ercs(int(re.match(r"\d+\.(\d+)", number)[1]) - 1)
        ercs, sheet = ERCSet(rows, tableaux.constraints), cells(f"{project}.{language}")
        assert set(otsolve.basis(ercs).ercs) == reported(sheet, "MIB")
        assert set(otsolve.basis(ercs, skeletal=True).ercs) == reported(sheet, "SKB")


def test_riggles_example(cli):
    found = cli("basis", "-eWeeeL", "-eWWWeL", "-eWLeWL", "-eWLWWe", "--json")
    assert dict(zip(found["ercs"], found["support"], strict=True)) == {
        "WeeeL": ["row 1"],
        "WLeWL": ["row 3"],
    }
    assert found["readings"] == ["C1 or C4 ≫ {C2, C5}", "C1 ≫ C5"]


def test_given_rankings_join_the_basis(cli):
    arguments = "basis", "-e", "WLe", "--given", "C2 >> C3", "--json"
    assert cli(*arguments)["ercs"] == ["WLL", "eWL"]
    assert cli(*arguments, "--skeletal")["ercs"] == ["WLe", "eWL"]


def test_an_empty_basis(cli):
    assert cli("basis", "-e", "WWe", "--json")["ercs"] == []
    assert "Every ranking fits" in cli("basis", "-e", "WWe").stdout


def test_inconsistent_data_never_cost_a_given_row(cli):
    found = cli("basis", "-e", "WL", "-e", "WL", "--given", "C2 >> C1", "--json", code=1)
    assert (found["ercs"], found["repair"]["give_up"]) == (None, ["row 1", "row 2"])


def test_the_summary_names_pairs_and_winners():
    def tableau(input, frequencies):
        return Tableau(input, [input, input[:-1]], [[0, 1], [1, 0]], frequencies)

    data = [tableau("pat", [1, 0]), tableau("kap", [1, 0]), tableau("tak", [0, 1])]
    fitting = str(otsolve.basis(Tableaux(data[:2], ["Max", "NoCoda"])))
    assert "Max ≫ NoCoda" in fitting
    assert "pat: pat ~ pa" in fitting
    found = otsolve.basis(Tableaux(data, ["Max", "NoCoda"]))
    assert found.inconsistency.give_up == ("tak: ta",)
    assert "No fewer will do" in str(found)


def test_a_stop_while_finding_support_keeps_the_basis(monkeypatch):
    def stopping(ercs, rows):
        yield ercs
        raise Stopped(Stop.TIME)

    monkeypatch.setattr(bases, "supports", stopping)
    found = otsolve.basis(["WLe", "eWL"])
    assert (found.ercs.texts, len(found.support)) == (("WLL", "eWL"), 1)
    assert "time limit reached" in str(found)


def test_a_basis_as_a_table():
    table = otsolve.basis(["WLe", "eWL"]).to_dataframe()
    assert table["C2"].to_dict() == {"C1 ≫ {C2, C3}": "L", "C2 ≫ C3": "W"}
    assert otsolve.basis(["WL", "LW"]).to_dataframe().empty
