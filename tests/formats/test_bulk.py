"""Converting cells in bulk gives what converting them one by one would."""

import gc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import otsolve
from otsolve import InputError, Tableau, Tableaux
from otsolve.formats import bulk
from otsolve.formats.grids import text_grid


@given(st.lists(st.text("01*é☞", max_size=10), min_size=1, max_size=30))
def test_each_cell_gets_the_value_of_its_text(texts):
    lengths = np.array([len(text.encode()) for text in texts])
    starts = np.cumsum(lengths + 1) - lengths - 1
    found = bulk.cell_values(bulk.encoded("\0".join(texts)), starts, lengths, texts.index)
    assert found.tolist() == list(map(texts.index, texts))


@pytest.mark.parametrize("suffix", [".txt", ".csv", ".OTGrammar"])
def test_tableaux_that_span_blocks(suffix, tmp_path, monkeypatch):
    rng = np.random.default_rng(0)
    marks = rng.choice([0, 1, 2, -3, 12, 300], (40, 7, 3))
    tableaux = [Tableau(f"in{i}", "abcdefg", m, np.arange(7) == 0) for i, m in enumerate(marks)]
    otsolve.convert(Tableaux(tableaux, ["Max", "Dep", "*Coda"]), path := tmp_path / f"t{suffix}")
    monkeypatch.setattr(bulk, "CELLS_PER_BLOCK", 50)
    assert np.array_equal([t.violations for t in otsolve.read(path)], marks)


def test_a_zero_character_in_a_python_string_parts_no_cells():
    rows = [["input", "output", "frequency", "Max"], ["a\0b", "c", 1, 2], ["a\0b", "d\0", 0, 3]]
    assert otsolve.read(rows)[0].violations.tolist() == [[2], [3]]
    with pytest.raises(InputError, match="row 3, column 4"):
        otsolve.read([*rows[:2], ["a\0b", "d", 0, "3\0"]])


@pytest.mark.parametrize("cell", ["{}b", "b{}", '"{}b"', '"b{}"'])
def test_every_kind_of_space_is_trimmed(cell):
    spaces = {chr(code) for code in range(0x10000) if chr(code).isspace()} - set("\r\n\t")
    for space in spaces | ({"\n"} if '"' in cell else set()):
        padded = cell.format(space)
        assert text_grid(f"{padded},1,2").rows[0].cells == ["b", "1", "2"]
        assert text_grid(f"1,2,{padded}").rows[0].cells == ["1", "2", "b"]


def test_the_collector_is_left_as_it_was():
    with bulk.without_cycle_collection():
        with bulk.without_cycle_collection():
            pass
        assert not gc.isenabled()
    with pytest.raises(KeyError), bulk.without_cycle_collection():
        raise KeyError
    assert gc.isenabled()
