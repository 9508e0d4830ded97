"""Display the result of ``learn``: the final strata, and any trace of mistakes."""

from collections.abc import Sequence
from math import factorial

from otsolve.display.blocks import Blocks, Facts, Table
from otsolve.display.views.data import comparative_tableau, strata_table, the_rest
from otsolve.display.views.inconsistency import describe_if_consistent
from otsolve.display.views.wording import MU_MEANING, faithfulness_text
from otsolve.learning.training.runs import LearningRun, Mistake
from otsolve.utils.numerals import printable

_ROWS_SHOWN = 25
_VERDICTS = {
    "converged": "converged",
    "stalled": "did not converge: its mistakes ceased, but its strata do not fit the data",
    "finished": "finished",
    "unfinished": "did not converge before it was stopped",
}


def value_texts(values: Sequence[float]) -> list[str]:
    """Ranking values to three decimals, without trailing zeros."""
    return [f"{value:.3f}".rstrip("0").rstrip(".") for value in values]


@describe_if_consistent
def _(run: LearningRun) -> Blocks:
    assert run.ranking
    if run.trace:
        yield _trace_table(run.trace)
    constraints, ranking = run.constraints, run.ranking
    misfit = ", but its strata do not fit the data" * (run.status == "finished" and run.refuted)
    facts = [("Learner", f"{run.learner}, {_VERDICTS[run.status]}{misfit}")]
    if run.tableaux is not None:
        facts.append(("Data", f"{run.tableaux:,} drawn by frequency, with noise {run.noise:g}"))
    if run.mistakes is not None:
        bound = factorial(len(constraints)).bit_length() - 1
        promise = f" (never more than {bound})" if run.learner == "rvl" else ""
        facts.append(("Mistakes", f"{run.mistakes:,}{promise}"))
    ties = f" (up to {ranking.worst_mu} once ties are broken)" * (ranking.worst_mu > ranking.mu)
    facts.append(("μ_PT", f"{ranking.mu}{ties}, {MU_MEANING}"))
    facts.append(("Faithfulness", faithfulness_text(constraints)))
    yield Facts(facts)
    strata = strata_table(ranking)
    if run.values is not None:
        values = value_texts(sorted(set(run.values), reverse=True))
        rows = [[*row, value] for row, value in zip(strata.rows, values, strict=True)]
        strata = Table([*strata.header, "Value"], rows, labels=2)
    yield strata
    if run.ercs:
        yield Table(["Stored ERCs"], [[text] for text in run.ercs.texts])
    if run.failures:
        shown = run.failures.with_rows(run.failures.rows[:_ROWS_SHOWN])
        yield comparative_tableau(shown, "Rows that the strata do not satisfy:")
        yield from the_rest(run.failures, _ROWS_SHOWN)


def _trace_table(trace: Sequence[Mistake]) -> Table:
    first = trace[0]
    states: list[Sequence[object]]
    if first.viable is not None:
        header: Sequence[str] = ["Its volume", "Rankings left"]
        states = [[mistake.volume, f"{printable(mistake.viable):,}"] for mistake in trace]
    elif first.values is not None:
        header = first.ranking.constraints.names
        states = [value_texts(mistake.values or ()) for mistake in trace]
    else:
        header, states = ["Ranking after"], [[mistake.ranking] for mistake in trace]
    rows = [
        [mistake.step, *mistake.pair, *state] for mistake, state in zip(trace, states, strict=True)
    ]
    return Table(["Step", "Input", "Winner", "Predicted", *header], rows, labels=4)
