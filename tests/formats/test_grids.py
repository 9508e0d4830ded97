"""Text is split into cells and values, whatever these hold."""

import csv
import gc
import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import otsolve
from otsolve import InputError, Tableau, Tableaux
from otsolve.formats.containers.delimited import text_grid
from otsolve.formats.grids import cell_values, without_cycle_collection
from otsolve.formats.praat.values import ValueStream


def filled(records):
    rows = [(number, [cell.strip() for cell in record]) for number, record in enumerate(records, 1)]
    for _, cells in rows:
        while cells and not cells[-1]:
            cells.pop()
    return [row for row in rows if row[1]]


RECORDS = st.lists(st.lists(st.text("01* é☞", max_size=2), max_size=6), min_size=1, max_size=8)


@given(RECORDS, st.sampled_from([1, 0.5, -1, 200]))
def test_each_cell_keeps_its_text_and_gets_its_value(records, scale):
    records = [["a", "b", *record] for record in records]
    rows = text_grid("".join("\t".join(record) + "\n" for record in records)).rows
    assert rows == filled(records)
    columns = [7, 2, 3]
    assert cell_values(rows, columns, lambda cell: scale * len(cell)).tolist() == [
        [scale * len(row.cell(column)) for column in columns] for row in rows
    ]


@given(st.lists(st.sampled_from(['"', '"', '""', ",", "\n", " ", "a", "1"]), max_size=14))
def test_quoted_cells_are_read_as_the_csv_module_reads_them(characters):
    text = "a,1,2\n" + "".join(characters) + "\n"
    try:
        expected = filled(csv.reader(io.StringIO(text), strict=True, skipinitialspace=True))
    except csv.Error:
        with pytest.raises(InputError, match="not closed properly"):
            text_grid(text)
    else:
        assert list(text_grid(text).rows) == expected


@given(st.lists(st.text('a1 \t\n"!<', max_size=5), min_size=1, max_size=4))
def test_a_praat_string_may_hold_anything(strings):
    quoted = ('"{}" 1 ! a "comment\n'.format(string.replace('"', '""')) for string in strings)
    values = ValueStream("".join(quoted))
    assert [(values.string(""), values.number("")) for _ in strings] == [(s, 1) for s in strings]
    values.finish()


@pytest.mark.parametrize("suffix", [".txt", ".csv", ".OTGrammar"])
def test_tableaux_with_large_and_negative_counts(suffix, tmp_path):
    rng = np.random.default_rng(0)
    marks = rng.choice([0, 1, 2, -3, 12, 300], (40, 7, 3))
    tableaux = [Tableau(f"in{i}", "abcdefg", m, np.arange(7) == 0) for i, m in enumerate(marks)]
    otsolve.convert(Tableaux(tableaux, ["Max", "Dep", "*Coda"]), path := tmp_path / f"t{suffix}")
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
    with without_cycle_collection():
        with without_cycle_collection():
            pass
        assert not gc.isenabled()
    with pytest.raises(KeyError), without_cycle_collection():
        raise KeyError
    assert gc.isenabled()
