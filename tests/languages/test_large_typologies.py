import json
from fractions import Fraction
from math import factorial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import otsolve
from otsolve import ERC, ERCSet, Stop, Tableau, Tableaux
from otsolve.counting import count_rankings
from otsolve.counting.many_counts import count_bases
from otsolve.formats.loading import load
from otsolve.languages import (
    all_languages,
    count_languages,
    enumeration,
    largest_search,
    listing,
    top_languages,
    typologies,
)
from otsolve.languages.listing import RankingSpace, largest_first
from otsolve.languages.typology_problem import TypologyProblem
from otsolve.utils.bits import to_words
from tests.languages.test_typology import chain, random_tableaux, systems
from tests.oracles import naive_typology


def largest(tableaux, top, rows=None):
    system = TypologyProblem(load(tableaux, given=rows))
    return largest_search.largest_languages(RankingSpace(system, [1] * system.given.size), top)


@given(systems(), st.integers(1, 6))
def test_the_largest_match_brute_force(system, top):
    tableaux, rows = system
    if sizes := sorted(map(len, naive_typology.languages(tableaux, rows).values()), reverse=True):
        found = largest(tableaux, top, rows)
        assert [each.rankings for each in found.value] == sizes[:top]
        assert max(sizes[top:], default=0) <= -found.bound <= found.value[-1].rankings
        assert found.value == otsolve.typology(tableaux, given=rows).languages[:top]


def test_a_search_out_of_work_gives_true_languages_and_a_true_bound(monkeypatch):
    tableaux = random_tableaux(2, size=14, inputs=14)
    everything = largest_first(all_languages(tableaux))
    assert largest(tableaux, 25).value == tuple(everything[:25])
    monkeypatch.setattr(largest_search, "_WORK_PER_LANGUAGE", 0)
    found = largest(tableaux, 5)
    assert len(set(found.value) & set(everything)) == 5
    assert -found.bound > found.value[-1].rankings
    assert -found.bound >= max(each.rankings for each in set(everything) - set(found.value))


def test_a_typology_too_large_to_search_says_what_is_unproved(monkeypatch):
    monkeypatch.setattr(largest_search, "_WORK_PER_LANGUAGE", 1000)
    result = otsolve.typology(chain(30))
    assert (result.count, result.exact, len(result.languages)) == (2**29, True, 10)
    assert (result.largest_proved, result.proved, result.stopped) == (False, False, None)
    assert "among those found" in str(result)
    assert "No other language has a volume above" in str(result)


def test_a_slow_count_is_a_bound_that_depends_only_on_the_steps(monkeypatch):
    tableaux = random_tableaux(0, size=18, inputs=22)
    bounds = {count_languages(load(tableaux), steps=2) for _ in range(3)}
    ((bound, stopped),) = bounds
    assert stopped is Stop.GAVE_UP
    monkeypatch.setattr(typologies, "QUICK_STEPS", 2)
    result = otsolve.typology(tableaux, top=1)
    assert (result.count, result.exact, result.proved, result.stopped) == (
        bound,
        False,
        False,
        None,
    )
    assert f"at least {bound:,}" in str(result)


def test_exhaustive_visits_every_language():
    quick, whole = (otsolve.typology(chain(12), top=3, exhaustive=e) for e in (False, True))
    assert (quick.listed, whole.listed, quick.count) == (3, 2**11, 2**11)
    assert quick.languages == whole.languages
    assert quick.proved


@pytest.mark.parametrize(
    ("size", "rows"), [(8, 6), (22, 12), (40, 10), (70, 9), (12, 63), (20, 70), (36, 18)]
)
def test_counts_of_bases_agree_with_the_general_count(size, rows):
    rng = np.random.default_rng(size)
    sets = [[ERC(1 << c, 1 << c + 1) for c in range(0, size - 1, 2)][:rows]]
    for _ in range(5):
        order = rng.permutation(size).tolist()
        picks = [sorted(rng.choice(size, 4, replace=False)) for _ in range(rows)]
        bits = [[1 << order[place] for place in pick] for pick in picks]
        sets.append([ERC(a | c, b | d) for a, b, c, d in bits])
    flat = [row for each in sets for row in each]
    ws, ls = to_words([row.w for row in flat], size), to_words([row.l for row in flat], size)
    counts, _ = count_bases(size, ws, ls, np.cumsum([0, *map(len, sets)]))
    assert counts == [count_rankings(ERCSet(each, map(str, range(size)))) for each in sets]


@pytest.mark.parametrize("size", [2, 20, 21, 27, 28, 34, 35, 64, 65, 130])
def test_counts_are_exact_at_each_number_of_limbs(size):
    first, last, everything = 1, 1 << size - 1, (1 << size) - 1
    ws, ls = to_words([first, everything ^ last], size), to_words([everything ^ first, last], size)
    counts, _ = count_bases(size, ws, ls, np.array([0, 1, 1, 2]))
    whole = factorial(size)
    assert counts == [whole // size, whole, whole - whole // size]


@pytest.mark.parametrize("top", [1, 2, 5, 40])
def test_ties_for_the_last_place_kept_do_not_depend_on_the_batches(top, monkeypatch):
    everything = largest_first(all_languages(chain(9)))
    monkeypatch.setattr(listing, "_CELLS_PER_BATCH", 100)
    assert otsolve.typology(chain(9), top=top, exhaustive=True).languages == tuple(everything[:top])


@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
def test_empty_batches_change_neither_the_file_nor_the_progress(suffix, tmp_path, monkeypatch):
    whole, pieces = tmp_path / f"whole.{suffix}", tmp_path / f"pieces.{suffix}"
    otsolve.typology(chain(6), output=whole)
    monkeypatch.setattr(enumeration, "_ROWS_TESTED_PER_CALL", 1)
    monkeypatch.setattr(top_languages, "_SECONDS_BEFORE_COUNTING", -1)
    assert otsolve.typology(chain(6), output=pieces).count == 32
    assert pieces.read_bytes() == whole.read_bytes()


def test_awkward_names_are_written_as_they_are(tmp_path):
    tableaux = [Tableau(f'"ɛ\\{t.input}', ["ŋ", '\n"'], t.violations) for t in chain(5)]
    path = tmp_path / "all.jsonl"
    result = otsolve.typology(Tableaux(tableaux, ['a"', "b, c", "σ", "\\", "e"]), output=path)
    lines = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    assert sorted(lines, key=str) == sorted(result.to_json()["languages"], key=str)
    assert json.loads("".join(result.json_chunks())) == result.to_json()


def test_a_long_listing_says_how_long_it_will_take(monkeypatch):
    monkeypatch.setattr(top_languages, "_SECONDS_BEFORE_COUNTING", 0)
    lines = []
    with otsolve.limits(on_progress=lines.append):
        otsolve.typology(chain(15), exhaustive=True)
    assert any("of 16,384 languages; about" in line and line.endswith("left") for line in lines)


def test_74_constraints(shared, monkeypatch):
    monkeypatch.setattr(typologies, "QUICK_STEPS", 2)
    result = otsolve.typology(shared / "real/otsoft/Vesik_Fin_LFCD.txt")
    assert (result.largest_proved, result.exact) == (True, False)
    assert [each.volume for each in result.languages[:3]] == [
        Fraction(7, 48),
        Fraction(1, 7),
        Fraction(1, 23),
    ]
