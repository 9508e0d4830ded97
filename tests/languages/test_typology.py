import csv
import json
import math
import random
from collections import Counter
from fractions import Fraction
from itertools import count, product

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import otsolve
from otsolve import ERC, ERCSet, InputError, Tableau, Tableaux
from otsolve.core.rankings import Ranking
from otsolve.display.plotting import image
from otsolve.display.volume_plots import plot_volumes
from otsolve.examples.catalogue import example_path
from otsolve.formats.loading import load
from otsolve.languages import (
    all_languages,
    all_winners,
    implications,
    redundant_constraints,
    top_languages,
    torder,
    typologies,
)
from otsolve.languages.sizes import language_counts, memo_counting, separation
from otsolve.languages.typology_problem import TypologyProblem
from otsolve.logic import most_informative_basis
from tests import strategies
from tests.oracles import naive, naive_typology


@st.composite
def systems(draw):
    """Tableaux with a few given rows, which may be disjunctive or inconsistent."""
    tableaux = draw(strategies.tableaux(max_size=6, max_inputs=5, max_candidates=5))
    size = len(tableaux.constraints)
    row = st.text("eeeWWL", min_size=size, max_size=size)
    return tableaux, ERCSet(draw(st.lists(row, max_size=2)), tableaux.constraints)


def random_tableaux(seed, size, inputs, density=0.25):
    rng = np.random.default_rng(seed)
    marks = rng.integers(1, 3, (inputs, 3, size)) * (rng.random((inputs, 3, size)) < density)
    tableaux = [Tableau(f"in{i}", "abc", rows) for i, rows in enumerate(marks)]
    return Tableaux(tableaux, map(str, range(size)))


def chain(size):
    """Riggle's (16): each tableau compares two neighbouring constraints."""
    marks = np.eye(size, dtype=int)
    pairs = [Tableau(f"in{i}", "ab", marks[i : i + 2]) for i in range(size - 1)]
    return Tableaux(pairs, map(str, range(size)))


def memo_counts(tableaux, rows=None):
    """The count after each step."""
    system = TypologyProblem(load(tableaux, given=rows))
    return [count for count, _ in language_counts.memo_counts(system, system.search().possible)]


@given(systems())
def test_languages_match_brute_force(system):
    tableaux, rows = system
    expected = naive_typology.languages(tableaux, rows)
    assert sorted(all_winners(tableaux, given=rows)) == sorted(expected)
    result = otsolve.typology(tableaux, given=rows)
    assert (result.count, result.exact, result.refuted) == (len(expected), True, not expected)
    by_forms = {naive_typology.forms(tableaux, key): orders for key, orders in expected.items()}
    for language in result.languages:
        orders = by_forms.pop(tuple(language.winners.values()))
        assert language.rankings == len(orders)
        assert naive.fitting(language.ercs) == orders
        assert language.ercs == most_informative_basis(language.ercs)
        assert not language.ranking.failures(language.ercs)
    assert not by_forms
    sizes = [language.volume for language in result.languages]
    assert sizes == sorted(sizes, reverse=True)
    if expected:
        assert sum(sizes) == 1
        assert memo_counts(tableaux, rows)[-1] == len(expected)


@given(systems())
def test_candidates_that_never_win_are_named(system):
    tableaux, rows = system
    result = otsolve.typology(tableaux, given=rows)
    if not result.refuted:
        contending = naive_typology.implications(tableaux)[0]
        assert set(result.bounded) == set(result.system.mappings) - contending
        assert set(result.excluded) == contending - naive_typology.implications(tableaux, rows)[0]
        assert len(result.merged) == sum(len(g) > 1 for t in tableaux for g in t.groups())


@given(strategies.tableaux())
def test_inventories_match_brute_force(tableaux):
    expected = Counter()
    for language, orders in naive_typology.languages(tableaux).items():
        expected[frozenset(sum(naive_typology.forms(tableaux, language), ()))] += len(orders)
    result = otsolve.typology(tableaux, by="inventory")
    assert {frozenset(each.forms): each.rankings for each in result.inventories} == expected
    assert sum(each.volume for each in result.inventories) == 1
    assert otsolve.typology(tableaux, by="inventory", count_only=True).count == len(expected)


@pytest.mark.parametrize("seed", range(12))
def test_the_memoised_count_agrees_with_the_search(seed):
    tableaux = random_tableaux(seed, size=12, inputs=9)
    rng = random.Random(seed)
    picks = [rng.sample(range(12), 3) for _ in range(seed % 4)]
    rows = [ERC(1 << a | 1 << b, 1 << c) for a, b, c in picks]
    expected = sum(1 for _ in all_winners(tableaux, given=rows))
    assert memo_counts(tableaux, rows)[-1] == expected > 50


@given(strategies.erc_sets(), st.integers(0, 63))
def test_projections_match_brute_force(ercs, removed):
    removed &= (1 << ercs.size) - 1

    def kept(rows):
        return {tuple(c for c in order if not removed >> c & 1) for order in naive.fitting(rows)}

    if expected := kept(ercs):
        assert kept(ercs.with_rows(separation.projected(ercs, removed))) == expected


@pytest.mark.parametrize("seed", range(8))
def test_setting_inputs_aside_keeps_the_count(seed, monkeypatch):
    monkeypatch.setattr(separation, "_LEAST_SAVING", 1)
    sides = [
        (random_tableaux(seed, 8, 7, 0.4), (0, 6)),
        (random_tableaux(seed + 50, 9, 5, 0.4), (5, 0)),
    ]
    padded = [np.pad(t.violations, [(0, 0), pad]) for side, pad in sides for t in side]
    tableaux = Tableaux(
        [Tableau(str(i), "abc", m) for i, m in enumerate(padded)], map(str, range(14))
    )
    rows = [ERC(1 << 2 | 1 << 6, 1 << 7)][: seed % 2]
    remaining, conditions = separation.separated(padded, ERCSet(rows, tableaux.constraints))
    assert len(remaining) < len(padded)
    assert len(conditions) > 1
    assert memo_counts(tableaux, rows)[-1] == sum(1 for _ in all_winners(tableaux, given=rows))


def test_a_memoised_count_short_of_memory_is_still_right_and_its_bounds_are_true(monkeypatch):
    tableaux = random_tableaux(1, size=16, inputs=15)
    expected = memo_counts(tableaux)[-1]
    monkeypatch.setattr(memo_counting, "bytes_left", lambda: 0)
    counts = memo_counts(tableaux)
    assert len(counts) > 5
    assert counts[-1] == expected == max(counts)
    assert 0 < counts[len(counts) // 2] < expected


def test_counts_past_64_bits_and_64_constraints():
    assert otsolve.typology(chain(100), count_only=True).count == 2**99


@pytest.mark.parametrize("by", ["language", "inventory"])
def test_counts_of_over_4300_digits_print(tmp_path, by):
    marks = np.eye(2, 1600, dtype=int)
    data = Tableaux([Tableau("x", "ab", marks), Tableau("y", "ba", marks)], map(str, range(1600)))
    result = otsolve.typology(data, by=by, output=tmp_path / "all.csv")
    (entry, *_) = entries = result.languages or result.inventories
    assert entry.rankings * len(entries) == result.rankings == math.factorial(1600)
    digits = str(entry.rankings)
    assert len(digits) > 4300
    assert digits in repr(entry)
    assert digits in json.dumps(result.to_json())
    assert digits in (tmp_path / "all.csv").read_text("utf-8")
    assert str(result.rankings) in repr(result)
    assert "Rankings" in str(result)


def test_constraints_past_the_first_word():
    small = random_tableaux(3, size=6, inputs=4, density=0.5)
    spread = [Tableau(t.input, "abc", np.pad(t.violations, [(0, 0), (61, 3)])) for t in small]
    wide = otsolve.typology(Tableaux(spread, map(str, range(70))))
    expected = {str(each.winners): each.volume for each in all_languages(small)}
    assert {str(each.winners): each.volume for each in wide.languages} == expected
    for language in wide.languages:
        assert language.ercs == most_informative_basis(language.ercs)
        assert not language.ranking.failures(language.ercs)


def test_a_tableau_with_many_contenders_is_quick_to_count():
    marks = np.eye(40, dtype=int)
    rivals = Tableau("rivals", map(str, range(40)), np.pad(marks, [(0, 0), (0, 13)]))
    others = [Tableau(t.input, "ab", np.pad(t.violations, [(0, 0), (40, 0)])) for t in chain(13)]
    tableaux = Tableaux([rivals, *others], map(str, range(53)))
    assert otsolve.typology(tableaux, count_only=True).count == 40 * 2**12


def test_degenerate_systems_have_one_language():
    for tableaux in Tableaux([], "AB"), Tableaux([Tableau("x", "ab", [[1, 0], [1, 0]])], "AB"):
        (language,) = (result := otsolve.typology(tableaux)).languages
        assert (language.volume, language.texts) == (1, [])
        assert "Languages:  1\n" in str(result)


def test_gordon():
    gordon = otsolve.example("gordon")
    languages = otsolve.typology(gordon).languages
    assert (len(languages), languages[0].rankings, languages[-1].rankings) == (302, 72712320, 2304)
    union = set()
    for last in "MainL", "MainR":
        rows = [f"{name} >> {last}" for name in gordon.constraints.names if name != last]
        union |= set(all_winners(gordon, given=rows))
    assert len(union) == 152


@pytest.mark.parametrize(
    ("name", "languages", "inventories"), [("korean", 56, 40), ("azba", 41, 37), ("vowels", 14, 10)]
)
def test_magris_systems(name, languages, inventories):
    result = otsolve.typology(otsolve.example(name), by="inventory")
    assert (result.listed, result.count) == (languages, inventories)


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("otsoft/TinyIllustrativeFile.txt", 4),
        ("otsoft/IlokanoHiatusResolution.txt", 12),
        ("otsoft/HayesPseudoKorean-RichBase.txt", 56),
        ("otsoft/AnttilaFinnishGenitivePlurals.txt", 146),
        ("otsoft/Albright_VoicingAssim-CCC.tsv", 54),
        ("otsoft/Albright_VoicingAssim-Degemination.tsv", 11_072),
        ("otsoft/Albright_VoicingAssim-AssimilationDegemination.categorical.tsv", 29_617),
        ("otsoft/Albright_Degemination-Coalescence.tsv", 122_556),
        ("otsoft/Albright_Degemination-Coalescence-Categorical.tsv", 1_170_156),
        ("otsoft/Albright_Degemination-sts.tsv", 4_201_061),
        ("otsoft/Albright_RM2.tsv", 1_043_220_048),
        ("otsoft/Sandell_C_Skt_Stress_final_concrete.txt", 2_166),
        ("otsoft/Sandell_Old_Lat_Stress.txt", 1_494),
        ("otsoft/Sandell_Vedic_Str_Wk_Stress.txt", 158_386),
        ("otsoft/Sandell_C_Skt_for_RIP.txt", 7_235_493),
        ("csv/SPOT_Japanese_tableau.txt", 274),
        ("csv/SPOT_Kinyambo_tableau.txt", 8),
        ("xlsx/SPOT_Japanese.xlsx", 274),
        ("xlsx/SPOT_Kinyambo.xlsx", 8),
    ],
)
def test_published_files(shared, file, expected):
    data = otsolve.read(shared / "real" / file)
    assert otsolve.typology(data, count_only=True).count == expected
    if expected < 20_000:
        assert sum(language.volume for language in all_languages(data)) == 1


@pytest.mark.parametrize("count_only", [True, False])
def test_a_limit_leaves_a_lower_bound(count_only):
    otsolve.typology(random_tableaux(0, 16, 15), count_only=True)  # The kernels are now loaded.
    result = otsolve.typology(random_tableaux(0, 40, 60), count_only=count_only, time_limit=0.4)
    assert (result.stopped, result.exact) == ("time limit reached", False)
    assert result.count >= result.listed >= len(result.languages)
    assert f"at least {result.count:,}" in str(result)


def test_top_keeps_the_largest():
    tableaux = random_tableaux(2, size=14, inputs=14)
    everything = sorted((each.rankings for each in all_languages(tableaux)), reverse=True)
    result = otsolve.typology(tableaux, top=7)
    assert [each.rankings for each in result.languages] == everything[:7]
    assert result.count == len(everything) > 6000


@given(systems())
def test_torders_match_brute_force(system):
    tableaux, rows = system
    nodes, edges = naive_typology.implications(tableaux, rows)
    if not nodes:
        with pytest.raises(InputError, match="no ranking satisfies"):
            torder(tableaux, given=rows)
        return
    full, diagram = implications(tableaux, given=rows), torder(tableaux, given=rows)
    assert (set(full), set(full.edges)) == (nodes, edges)
    condensed = nx.condensation(full)
    named = dict(condensed.nodes(data="members"))
    reduced = nx.transitive_reduction(condensed).edges
    assert {(frozenset(a), frozenset(b)) for a, b in diagram.edges} == {
        (frozenset(named[a]), frozenset(named[b])) for a, b in reduced
    }


def test_ilokano_torder_agrees_with_otsoft(shared):
    text = (shared / "real/outputs/Ilokano_ft.txt").read_text(encoding="cp1252")
    lines = text.partition("If this input")[2].partition("Nothing is")[0].strip().splitlines()[1:]
    words = [[word.strip("/[]") for word in line.split()] for line in lines]
    graph = implications(shared / "real/otsoft/IlokanoHiatusResolution.txt")
    assert set(graph.edges) == {((a, b), (c, d)) for a, b, c, d in words}
    assert len(graph.edges) == 15


@pytest.mark.parametrize(
    ("numbers", "given_text", "volumes"),
    [
        ((1, 1, 1), None, "1/3 1/6 1/3 1/6"),
        ((1, 1, 1), "*FrontRound >> *BackUnround", "1/3 1/3 1/3 0"),
        ((1, 2, 1), None, "5/12 1/4 1/4 1/12"),
        ((1, 3, 2), None, "7/12 1/6 1/6 1/12"),
        ((1, 8, 3), None, "13/18 1/6 1/12 1/36"),
    ],
)
def test_table_1(numbers, given_text, volumes):
    rounding = otsolve.example("rounding")
    named = dict(zip(rounding.constraints.names, numbers, strict=True))
    comparison = otsolve.typology(rounding, copies=named, given=given_text).comparison
    expected = list(map(Fraction, volumes.split()))
    assert [pattern.volume for pattern in comparison.patterns] == expected
    shares = [n / 451 for n in (324, 80, 32, 15)]
    pairs = list(zip(shares, expected, strict=True))
    divergence = sum(p * math.log2(p / q) if q else math.inf for p, q in pairs)
    assert comparison.divergence == pytest.approx(divergence)
    assert comparison.correlation == pytest.approx(np.corrcoef(np.array(pairs, float).T)[0, 1])


@given(strategies.tableaux(max_size=4), st.lists(st.integers(1, 2), min_size=4, max_size=4))
def test_copies_and_formulas_match_brute_force(tableaux, numbers):
    numbers = [*numbers[: len(tableaux.constraints) - 1], 1]
    named = dict(zip(tableaux.constraints.names, numbers, strict=True))
    expected = naive_typology.languages(naive_typology.with_copies(tableaux, numbers))
    result = otsolve.typology(tableaux, copies=named, formulas=True)
    assert {tuple(each.winners.values()): each.rankings for each in result.languages} == {
        naive_typology.forms(tableaux, key): len(orders) for key, orders in expected.items()
    }
    for language, formula in zip(result.languages, result.formulas, strict=True):
        assert formula.subs({s: named[s.name] for s in formula.free_symbols}) == language.volume


def test_best_copies(monkeypatch):
    rounding = otsolve.example("rounding")
    names = rounding.constraints.names
    every = (dict(zip(names, numbers, strict=True)) for numbers in product((1, 2, 3), repeat=3))
    least = min(otsolve.typology(rounding, copies=each).comparison.divergence for each in every)
    assert otsolve.typology(rounding, fit_copies=3).comparison.divergence == pytest.approx(least)
    result = otsolve.typology(rounding, fit_copies=8)
    assert (list(result.copies.values()), result.copies_proved) == ([1, 8, 3], True)
    monkeypatch.setattr(redundant_constraints, "_EXHAUSTIVE_STEPS", 1)
    result = otsolve.typology(rounding, fit_copies=8)
    assert (list(result.copies.values()), result.copies_proved) == ([1, 8, 3], False)


def test_a_limit_leaves_the_best_copies_so_far(monkeypatch):
    calls = count()

    def checkpoint(progress):
        if next(calls) == 12:
            raise otsolve.Stopped(otsolve.Stop.INTERRUPT)

    monkeypatch.setattr(redundant_constraints, "checkpoint", checkpoint)
    monkeypatch.setattr(redundant_constraints, "_EXHAUSTIVE_STEPS", 1)
    rounding = otsolve.example("rounding")
    result = otsolve.typology(rounding, fit_copies=8)
    answer = result.to_json()
    assert (answer["stopped"], answer["copies_proved"]) == ("interrupted", False)
    assert "not proved best" in str(result)
    fitted, plain = (otsolve.typology(rounding, copies=each) for each in (answer["copies"], None))
    assert fitted.comparison.divergence < plain.comparison.divergence


def test_copies_are_not_fitted_to_impossible_patterns():
    attested = {("ruotsi-i", "suome-a"): 3}
    with pytest.raises(InputError, match="no ranking gives any attested pattern"):
        otsolve.typology(otsolve.example("finnish"), attested=attested, fit_copies=3, given="WLe")


def test_fewer_long_languages_are_kept(monkeypatch):
    monkeypatch.setattr(typologies, "_MOST_CELLS_KEPT", 100)
    result = otsolve.typology(chain(8))
    assert (result.count, len(result.languages)) == (128, 7)
    assert "Only the largest 7 are kept" in result.notes[0]


@pytest.mark.parametrize(("separator", "encoding"), [(",", "utf-8-sig"), ("\t", "utf-16")])
def test_attested_table_may_name_some_inputs(tmp_path, separator, encoding):
    table = tmp_path / "attested.txt"
    text = "Name,suome-a,Attested\r\nplain,suome-a,6\r\nmerging,suome-e,1\r\n,suome-e,1\r\n"
    table.write_bytes(text.replace(",", separator).encode(encoding))
    comparison = otsolve.typology(otsolve.example("finnish"), attested=table).comparison
    assert comparison.patterns == (("plain", 6, Fraction(1, 2)), ("merging", 2, Fraction(1, 2)))
    assert comparison.correlation is None


@pytest.mark.parametrize("by", ["language", "inventory"])
def test_written_files_hold_every_entry_and_can_be_attested(tmp_path, by):
    korean = otsolve.example("korean")
    result = otsolve.typology(korean, by=by, output=tmp_path / "all.jsonl")
    lines = (tmp_path / "all.jsonl").read_text(encoding="utf-8").splitlines()
    assert sorted(map(json.loads, lines), key=str) == sorted(result.to_json()["languages"], key=str)

    otsolve.typology(korean, by=by, output=tmp_path / "all.csv", top=1)
    with open(tmp_path / "all.csv", encoding="utf-8-sig", newline="") as stream:
        rows = list(csv.DictReader(stream))
    assert (len(rows), sum(int(row["rankings"]) for row in rows)) == (result.count, 40320)
    for row in rows:
        ranking = Ranking.parse(row["ranking"], korean.constraints)
        assert not ranking.failures(ERCSet(row["ercs"].split()))
        assert all(t.candidates[t.optimal(ranking.order)[0]] == row[t.input] for t in korean)
    with open(tmp_path / "attested.csv", "w", encoding="utf-8", newline="") as stream:
        writer = csv.DictWriter(stream, [*rows[0], "attested"])
        writer.writeheader()
        writer.writerows(row | {"attested": row["rankings"]} for row in rows)
    comparison = otsolve.typology(korean, by=by, attested=tmp_path / "attested.csv").comparison
    assert (comparison.divergence, comparison.correlation) == pytest.approx((0, 1))


def test_labels_stay_text(tmp_path):
    tableau = Tableau("=in", ["=1+1", "$a^$"], [[0, 1], [1, 0]], [3, 1])
    result = otsolve.typology(Tableaux([tableau], "AB"), output=tmp_path / "all.csv")
    with open(tmp_path / "all.csv", encoding="utf-8-sig", newline="") as stream:
        assert not any(cell.startswith("=") for row in csv.reader(stream) for cell in row)
    assert b"$a^$" in image(plot_volumes(result))


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("suome-a,attested\nsuome-x,1\n", "row 2: 'suome-a' has no candidate 'suome-x'"),
        ("suome-a,ruotsi,attested\nsuome-a,x,1\n", "row 1, column 2: 'ruotsi' is not an input"),
        ("suome-a,ruotsi-a\nsuome-a,ruotsi-a\n", "a column named 'attested'"),
        ("suome-a,attested\nsuome-a,-1\n", "row 2: the frequency -1 is negative"),
        ("suome-a,attested\nsuome-a,0\n", "no pattern has an attested frequency"),
    ],
)
def test_bad_attested_tables(cli, tmp_path, table, message):
    (path := tmp_path / "attested.csv").write_text(table)
    error = cli("typology", example_path("finnish"), "--attested", path, code=2).stderr
    assert message in error
    assert "attested.csv" in error


def test_command_line(cli, tmp_path):
    finnish = example_path("finnish")
    answer = cli("typology", finnish, "--json", "--formulas", "--plot", tmp_path / "volumes.png")
    assert [language["rankings"] for language in answer["languages"]] == ["3", "2", "1"]
    assert answer["languages"][1]["winners"] == {"ruotsi-a": ["ruotsi-i"], "suome-a": ["suome-e"]}
    assert answer["languages"][1]["formula"] == "n3/(n1 + n2 + n3)"
    assert (tmp_path / "volumes.png").read_bytes().startswith(b"\x89PNG")
    assert cli("typology", finnish, "--count-only", "--json")["count"] == 3
    assert cli("typology", finnish, "--json", "--given", "WLe", "--given", "LWe", code=1)[
        "conflict"
    ]
    for arguments in ["-o", "x.txt"], ["--copies", "Max=2"], ["--copies", "2"], ["--fit-copies", 3]:
        assert "Error" in cli("typology", finnish, *arguments, code=2).stderr


def test_an_input_is_never_replaced(cli, tmp_path):
    otsolve.write(otsolve.example("finnish"), path := tmp_path / "finnish.csv")
    before = path.read_bytes()
    assert "is an input" in cli("typology", path, "-o", path, code=2).stderr
    assert path.read_bytes() == before


@pytest.mark.parametrize("by", ["language", "inventory"])
def test_a_stopped_run_keeps_the_earlier_files(tmp_path, monkeypatch, by):
    def interrupt(progress=""):
        raise otsolve.Stopped(otsolve.Stop.INTERRUPT)

    monkeypatch.setattr(top_languages, "checkpoint", interrupt)
    earlier = [tmp_path / name for name in ("all.jsonl", "all.svg", "all.partial.jsonl")]
    for path in earlier:
        path.write_text("earlier")
    result = otsolve.typology(chain(14), by=by, output=earlier[0], plot=earlier[1])
    assert {path.read_text() for path in earlier} == {"earlier"}
    partial = tmp_path / "all.partial-2.jsonl"
    assert (result.stopped, result.written) == ("interrupted", str(partial))
    assert set(tmp_path.iterdir()) == {*earlier, partial, tmp_path / "all.partial.svg"}
    found = result.listed if by == "language" else result.count
    assert 0 < len(partial.read_text().splitlines()) == found < 2**13


def test_a_finished_run_leaves_one_file_and_a_table(tmp_path):
    (path := tmp_path / "all.csv").write_text("earlier")
    result = otsolve.typology(otsolve.example("finnish"), output=path)
    assert list(tmp_path.iterdir()) == [path]
    table = result.to_dataframe()
    assert path.read_text(encoding="utf-8-sig").splitlines()[0] == ",".join(table.columns)
    assert table["rankings"].tolist() == [3, 2, 1]
    inventories = otsolve.typology(otsolve.example("korean"), by="inventory").to_dataframe()
    assert (inventories["languages"].sum(), inventories["rankings"].sum()) == (56, 40320)
