"""``solve`` as a command and as a function."""

import subprocess
import sys
import threading
from dataclasses import replace
from pathlib import Path

import pytest

import otsolve
from benchmarks import recovery
from benchmarks.families import phonotactic
from otsolve import InputError
from otsolve.runtime.limits import limits
from otsolve.utils.errors import Stop, Stopped

AZBA = Path(otsolve.__file__).parent / "examples" / "azba-observed.txt"
PREFIXES = ["id*", "max*", "dep*", "fai*"]
BCD_FAILS = ["-e", "WeeLeee", "-e", "eWeeLLL", "-e", "eeWeLLL"]
THREE_FS = ["--faith", "C1", "--faith", "C2", "--faith", "C3"]


def test_json(cli):
    answer = cli("solve", *BCD_FAILS, *THREE_FS, "--check", "--json")
    assert (answer["status"], answer["objective"]) == ("optimal", "mu")
    assert answer["mu"] == answer["lower_bound"] == 9
    assert answer["strata"] == [["C2", "C3"], ["C5", "C6", "C7"], ["C1"], ["C4"]]
    assert answer["ranking"] == ["C2", "C3", "C5", "C6", "C7", "C1", "C4"]
    assert answer["faithfulness"] == ["C1", "C2", "C3"]
    assert (answer["inventory"], answer["conflict"], answer["checked_by"]) == (None, None, "cpsat")


def test_given_rankings_are_respected(cli):
    assert cli("solve", *BCD_FAILS, *THREE_FS, "--given", "C1 >> C2", "--json")["mu"] == 10


def test_without_faithfulness_any_ranking_is_optimal(cli):
    text = " ".join(cli("solve", *BCD_FAILS).stdout.split())
    assert "every ranking that fits is optimal" in text
    assert "--faith" in text


def test_the_answer_says_what_was_proved(cli, tmp_path):
    path = tmp_path / "observed.txt"
    otsolve.write(recovery.observed_tableaux(otsolve.example("korean"), {"ta", "at", "tʰa"}), path)
    answer = cli("solve", path, "--check", "--json")
    assert (answer["objective"], answer["checked_by"]) == ("specific", "cpsat")
    assert answer["specific"] == answer["specific_bound"] == answer["mu"] == answer["lower_bound"]
    assert ["Ident(asp)/Onset", "Ident(asp)"] in answer["more_specific"]
    solution = otsolve.solve(path)
    for bounds, words in [
        ({}, "stratum, and no ranking that fits has fewer pairs"),
        ({"specific_bound": 0}, "Not proved: that no ranking that fits has fewer pairs"),
        ({"lower_bound": 0}, "Not proved: that the tie-break"),
    ]:
        text = " ".join(str(replace(solution, **bounds)).split())
        assert words in text
        assert ("Not proved" in text) == bool(bounds)


def test_the_table_has_each_constraint_with_its_stratum_and_class():
    table = otsolve.solve(["WL"], faith="C1").to_dataframe()
    assert table.to_numpy().tolist() == [["C1", 1, "F"], ["C2", 2, "M"]]


def test_a_conflict_is_minimal_and_comes_with_a_repair(cli):
    rows = ["-e", "WLe", "-e", "eWL", "-e", "LWe"]
    answer = cli("solve", *rows, "--json", code=1)
    assert (answer["status"], answer["ranking"], answer["mu"]) == ("inconsistent", None, None)
    assert answer["conflict"] == ["row 1", "row 3"]
    assert len(answer["repair"]["give_up"]) == 1
    assert "conflict" in cli("solve", *rows, code=1).stdout


def test_all_arrangements(cli):
    arguments = ["solve", "-e", "WWL", "--faith", "C1", "--faith", "C2", "--all"]
    answer = cli(*arguments, "--json")
    assert answer["arrangement_count"] == "2"
    assert [found["ranking"][0] for found in answer["arrangements"]] == ["C1", "C2"]
    assert "C2 >> C3 >> C1" in cli(*arguments).stdout


def test_a_rich_base_is_solved_for_its_language(cli):
    answer = cli("solve", AZBA, "--all", "--check", "--json")
    assert (answer["objective"], answer["status"]) == ("language", "optimal")
    assert len(answer["inventory"]) == answer["inventory_bound"] == 10
    assert answer["unobserved"] == answer["unavoidable"] == []
    assert [found["inventory"] for found in answer["inventories"]] == [answer["inventory"]]
    assert all(set(m["outputs"]) <= set(answer["inventory"]) for m in answer["mappings"])
    assert "fewest surface forms" in cli("solve", AZBA, "--all").stdout
    assert cli("solve", AZBA, "--objective", "mu", "--json")["mu"] == 2


@pytest.mark.parametrize(
    ("source", "options", "cause"),
    [
        (["WL"], {"objective": "language"}, "needs tableaux"),
        (["WL"], {"objective": "size"}, "'specific' or 'language'"),
        (["WL"], {"objective": "specific"}, "needs tableaux"),
        (["WL"], {"method": "guess"}, "'search' or 'cpsat'"),
        (AZBA, {"method": "search"}, "objective='mu'"),
    ],
)
def test_bad_options(source, options, cause):
    with pytest.raises(InputError, match=cause):
        otsolve.solve(source, **options)


def test_ctrl_c_leaves_a_fitting_ranking_marked_unproved():
    ercs, interrupted = phonotactic(60, 1), threading.Event()
    with limits(interrupted=interrupted, on_progress=lambda _: interrupted.set()):
        solution = otsolve.solve(ercs)
    assert (solution.status, solution.stopped) == ("feasible", "interrupted")
    assert solution.lower_bound <= otsolve.solve(ercs).mu <= solution.mu
    assert not solution.ranking.failures(ercs)


@pytest.mark.parametrize(
    "step",
    [
        "otsolve.restrictive.inventories.smallest_inventory",
        "otsolve.restrictive.inventories.minimisation.InventorySearch.descend",
    ],
)
def test_the_json_has_every_field_whatever_the_answer(cli, monkeypatch, step):
    def stop(*arguments, **options):
        raise Stopped(Stop.INTERRUPT)

    whole = cli("solve", AZBA, "--json")
    assert cli("solve", "-e", "L", "--json", code=1).keys() == whole.keys()
    monkeypatch.setattr(step, stop)
    assert cli("solve", AZBA, "--json", code=3).keys() == whole.keys()
    assert "interrupted" in cli("solve", AZBA, code=3).stdout


def test_a_small_problem_loads_no_solver():
    script = (
        "import sys, otsolve; str(otsolve.solve(['WeL', 'eWL'], faith=['C1', 'C2']));"
        "sys.exit(bool({'numba', 'ortools'} & sys.modules.keys()))"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


@pytest.mark.parametrize(
    ("name", "mu"),
    [
        ("TinyIllustrativeFile.txt", 0),
        ("IlokanoHiatusResolution.txt", 0),
        ("HayesPseudoKorean-RichBase.txt", 3),
        ("Albright_VoicingAssim-CCC.tsv", 7),
        ("Albright_VoicingAssim-Degemination.tsv", 15),
        ("Albright_VoicingAssim-AssimilationDegemination.categorical.tsv", None),
        ("Albright_Degemination-Coalescence.tsv", None),
        ("Albright_Degemination-Coalescence-Categorical.tsv", 16),
        ("Albright_Degemination-sts.tsv", 20),
        ("Albright_RM2.tsv", 44),
        ("Sandell_Greek_as_work_final_for_Hasse.txt", 16),
        ("Sandell_Old_Lat_Stress.txt", None),
        ("Vesik_Fin_LFCD.txt", 22),
        ("Vesik_NEst_LFCD.txt", 35),
        ("Vesik_SSeto_LFCD.txt", 38),
    ],
)
def test_real_files(shared, name, mu):
    path = shared / "real" / "otsoft" / name
    solution = otsolve.solve(path, objective="mu", faith=PREFIXES, variation="top", check=True)
    assert (solution.status, solution.mu) == ("inconsistent" if mu is None else "optimal", mu)


def test_pseudo_korean_has_eleven_forms(shared):
    assert len(otsolve.solve(shared / "real/otsoft/HayesPseudoKorean-RichBase.txt").inventory) == 11


@pytest.mark.parametrize(
    ("name", "mu"),
    [("40-seed1", 112), ("50-seed2", 148), ("60-seed1", 161), ("60-seed2", 169)],
)
def test_benchmark_problems(cli, shared, name, mu):
    answer = cli("solve", shared / "instances" / f"phonotactic-{name}.tsv", "--json")
    assert (answer["status"], answer["mu"]) == ("optimal", mu)
