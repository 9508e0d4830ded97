"""The candidate table agrees with the tableaux that it holds."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from otsolve import InputError, Tableau, Tableaux

rows = st.lists(st.lists(st.integers(-1, 2), min_size=3, max_size=3), min_size=1, max_size=5)


@given(st.lists(rows, max_size=4), st.permutations(range(3)))
def test_winners_groups_and_ranks(matrices, order):
    table = Tableaux([Tableau("x", "abcde"[: len(m)], m) for m in matrices], "ABC").table
    flat = [(input, row) for input, matrix in enumerate(matrices) for row in matrix]
    best = [min(m, key=lambda row: [row[c] for c in order]) for m in matrices]
    assert table.optimal(order).tolist() == [r for r, (i, row) in enumerate(flat) if row == best[i]]
    groups = dict.fromkeys(tuple(r for r, b in enumerate(flat) if a == b) for a in flat)
    assert table.group_rows == tuple(groups)
    assert table.merged.violations.tolist() == [flat[group[0]][1] for group in groups]
    assert table.merged.input_of.tolist() == [flat[group[0]][0] for group in groups]
    assert table.ranks.tolist() == [
        [len({other[c] for other in matrices[i] if other[c] < row[c]}) for c in range(3)]
        for i, row in flat
    ]


def test_an_observation_counts_its_frequency_once():
    parses = Tableau("ss", ["(S)s", "(Ss)", "(sS)"], [[0], [1], [2]], [3, 3, 1], ["Ss", "Ss", "sS"])
    found = Tableaux([parses], "A").observations
    assert [(o.overt, o.frequency, o.parses) for o in found] == [("Ss", 3, (0, 1)), ("sS", 1, (2,))]


def test_tableaux_are_found_by_input():
    data = Tableaux([Tableau(input, "a", [[0]]) for input in ("/pa/", "ta", "ta")], "A")
    assert data["pa"] is data["/pa/"] is data[0]
    with pytest.raises(InputError, match="2 tableaux"):
        data["ta"]
    with pytest.raises(InputError, match="no input 'ka'"):
        data["ka"]
