"""Display the results of ``hard make`` and ``hard check``."""

from otsolve.display.blocks import Blocks, FactPairs, Facts, describe
from otsolve.display.views.wording import counted
from otsolve.formats.manifests import MANIFEST, PROBLEM
from otsolve.hardness.checking import InstanceCheck
from otsolve.hardness.instances import Instance
from otsolve.hardness.random_sources import RandomSource
from otsolve.hardness.sources import Formula

_FAILURES_SHOWN = 5


def _question(instance: Instance) -> str:
    threshold = instance.threshold
    return {
        "mu": f"does a ranking fit with μ_PT at most {threshold}?",
        "language": f"does a ranking fit with at most {threshold} surface forms?",
        "minimal": "does a ranking fit with only u and v as surface forms?",
    }[instance.to]


def _fitting(result: InstanceCheck, value: int | None) -> str:
    measure = f"μ_PT {value}" if result.to == "mu" else f"{value} forms"
    return f"a ranking that fits, with {measure}"


@describe.register
def _(instance: Instance) -> Blocks:
    yield Facts(_contents(instance))
    if instance.to == "mu":
        yield "μ_PT counts the pairs of a faithfulness constraint above a markedness constraint."


def _contents(instance: Instance) -> FactPairs:
    if isinstance(origin := instance.origin, RandomSource):
        yield "Drawn", f"{origin.kind} {origin.of}, seed {origin.seed}"
    if isinstance(source := instance.source, Formula):
        variables = counted(source.variables, "variable")
        yield "Formula", f"{variables}, {counted(len(source.clauses), 'clause')}"
    n, m = instance.elements, instance.triples.size
    rows, columns = instance.target.shape(n, m)
    yield "Cyclic Ordering", f"{counted(n, 'element')}, {counted(m, 'triple')}"
    yield "Tableaux", f"{counted(rows, 'candidate')}, {counted(columns, 'constraint')}"
    yield "Question", _question(instance)
    if instance.folder is not None:
        yield "Wrote", f"{PROBLEM} and {MANIFEST} in {instance.folder}"


@describe.register
def _(result: InstanceCheck) -> Blocks:
    if result.faults:
        yield "The files are not what their source gives, so no ranking of them proves anything."
        yield Facts([(f"Fault {number}", fault) for number, fault in enumerate(result.faults, 1)])
        return
    yield Facts(_findings(result))
    if result.claimed:
        yield _verdict(result)


def _findings(result: InstanceCheck) -> FactPairs:
    yield "Question", _question(result.instance)
    yield "Reduction", "derived again from the source, and the same"
    ws = result.most_ws
    yield "Rows", f"at most {ws} Ws each, and no L under faithfulness" if ws else "none"
    yield "Source, by SAT", result.source_answer
    if result.forward_value is not None:
        yield "Mapped forward", _fitting(result, result.forward_value)
    if result.failures:
        more = len(result.failures) - _FAILURES_SHOWN
        shown = "; ".join(result.failures[:_FAILURES_SHOWN])
        yield "Claim fails on", f"{shown} and {more} more" if more > 0 else shown
    elif result.claimed:
        yield "Claim", _fitting(result, result.value)
    elif result.ranking:
        found = _fitting(result, result.value)
        yield "Solver", found if result.order else f"{found}; lower bound {result.lower_bound}"
    if result.order:
        yield "Cyclic order", " ".join(f'"{e}"' if " " in e else e for e in result.order)
    if result.assignment:
        yield "Assignment", " ".join(map(str, result.assignment))
    yield "Answer", result.answer


def _verdict(result: InstanceCheck) -> str:
    if result.failures:
        return "The claim does not fit the data, so it proves nothing."
    if result.answer == "yes":
        return "The claim is within the threshold, which proves that the source has a solution."
    beyond = "The claim is past the threshold, so it proves nothing about the source."
    if result.source_answer == "yes":
        return f"{beyond} It is not optimal: the ranking mapped forward does better."
    return beyond
