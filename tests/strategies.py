"""Random problems for property tests."""

from hypothesis import strategies as st

from otsolve import Constraint, ERCSet, Tableau, Tableaux
from tests.oracles import naive


def constraints(size):
    kinds = st.lists(st.sampled_from("FM"), min_size=size, max_size=size)
    return kinds.map(lambda ks: [Constraint(f"{k}{i}", kind=k) for i, k in enumerate(ks)])


@st.composite
def erc_sets(draw, max_size=6, max_rows=7, consistent=None):
    """ERC sets, among them empty ones, rows with only Ls and duplicate columns."""
    size = draw(st.integers(1, max_size))
    row = st.lists(st.sampled_from("eeWL"), min_size=size, max_size=size)
    rows = draw(st.lists(row, max_size=max_rows))
    if draw(st.booleans()):
        original, copy = draw(st.integers(0, size - 1)), draw(st.integers(0, size - 1))
        for marks in rows:
            marks[copy] = marks[original]
    if consistent or (consistent is None and draw(st.integers(0, 3))):
        hidden = draw(st.permutations(range(size)))
        for marks in rows:
            if top := [constraint for constraint in hidden if marks[constraint] != "e"]:
                marks[top[0]] = "W"
    return ERCSet(["".join(marks) for marks in rows], draw(constraints(size)))


@st.composite
def tableaux(draw, max_size=5, max_inputs=4, max_candidates=4):
    """Tableaux in which some inputs have the winner that one hidden ranking gives."""
    size = draw(st.integers(1, max_size))
    hidden = draw(st.permutations(range(size)))
    marks = st.lists(st.integers(0, 2), min_size=size, max_size=size)
    drawn = []
    for number in range(draw(st.integers(1, max_inputs))):
        violations = draw(st.lists(marks, min_size=1, max_size=max_candidates))
        forms = draw(st.permutations("abcdefgh"))[: len(violations)]
        frequencies = [0] * len(forms)
        if draw(st.booleans()):
            frequencies[naive.winners(Tableau("", forms, violations), hidden)[0]] = 1
        drawn.append(Tableau(f"in{number}", forms, violations, frequencies))
    return Tableaux(drawn, draw(constraints(size)))


@st.composite
def tied_tableaux(draw, max_size=4, max_inputs=3, max_candidates=6):
    """Tableaux in which rows often tie and forms often have several parses.

    The observed forms are those of one hidden ranking, and each of their parses is marked.
    """
    size = draw(st.integers(2, max_size))
    hidden = draw(st.permutations(range(size)))
    marks = st.lists(st.integers(0, 1), min_size=size, max_size=size)
    drawn = []
    for number in range(draw(st.integers(1, max_inputs))):
        profiles = st.sampled_from(draw(st.lists(marks, min_size=2, max_size=4)))
        violations = draw(st.lists(profiles, min_size=2, max_size=max_candidates))
        overt = [draw(st.sampled_from("aabcd")) for _ in violations]
        parses = [f"{form}{row}" for row, form in enumerate(overt)]
        heard = overt[naive.winners(Tableau("", parses, violations), hidden)[0]]
        count = 1 if number == 0 else draw(st.integers(0, 3))
        frequencies = [count * (form == heard) for form in overt]
        drawn.append(Tableau(f"in{number}", parses, violations, frequencies, overt))
    return Tableaux(drawn, draw(constraints(size)))


@st.composite
def shuffled(draw, data):
    """The same tableaux, with their inputs, rows and constraints in another order."""
    columns = draw(st.permutations(range(len(data.constraints))))
    drawn = []
    for t in draw(st.permutations(data.tableaux)):
        rows = draw(st.permutations(range(len(t.candidates))))
        labels, counts, overt = (
            [x[r] for r in rows] for x in (t.candidates, t.frequencies, t.overt)
        )
        drawn.append(Tableau(t.input, labels, t.violations[rows][:, columns], counts, overt))
    return Tableaux(drawn, [data.constraints[column] for column in columns])
