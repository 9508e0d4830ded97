"""A hardness instance, and the audit of one."""

from collections.abc import Iterator

from otsolve.display.blocks import Block, Facts, describe
from otsolve.formats.dimacs import Formula
from otsolve.hardness.checking import Audit
from otsolve.hardness.drawing import Draw
from otsolve.hardness.instances import Instance
from otsolve.hardness.manifests import MANIFEST, PROBLEM

_FAILURES_SHOWN = 5


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _question(instance: Instance) -> str:
    threshold = instance.threshold
    return {
        "mu": f"does a ranking fit with μ_PT at most {threshold}?",
        "language": f"does a ranking fit with at most {threshold} surface forms?",
        "minimal": "is {u, v} the one inclusion-minimal inventory?",
    }[instance.to]


def _measured(audit: Audit, value: int | None) -> str:
    return f"μ_PT {value}" if audit.instance.to == "mu" else f"{value} forms"


@describe.register
def _(instance: Instance) -> Iterator[Block]:
    facts: list[tuple[str, object]] = []
    if isinstance(origin := instance.origin, Draw):
        facts.append(("Drawn", f"{origin.kind} {origin.of}, seed {origin.seed}"))
    if isinstance(source := instance.source, Formula):
        size = f"{_count(source.variables, 'variable')}, {_count(len(source.clauses), 'clause')}"
        facts.append(("Formula", size))
    n, m = len(instance.triples.elements), len(instance.triples.triples)
    rows, columns = instance.target.shape(n, m)
    facts += [
        ("Cyclic Ordering", f"{_count(n, 'element')}, {_count(m, 'triple')}"),
        ("Tableaux", f"{_count(rows, 'candidate')}, {_count(columns, 'constraint')}"),
        ("Question", _question(instance)),
    ]
    if instance.folder is not None:
        facts.append(("Wrote", f"{PROBLEM} and {MANIFEST} in {instance.folder}"))
    yield Facts(facts)


@describe.register
def _(audit: Audit) -> Iterator[Block]:
    if audit.faults:
        yield "The files are not what their source gives, so no ranking of them proves anything."
        yield Facts([(f"Fault {number}", fault) for number, fault in enumerate(audit.faults, 1)])
        return
    yield Facts(list(_findings(audit)))
    if audit.claimed:
        yield _verdict(audit)


def _findings(audit: Audit) -> Iterator[tuple[str, object]]:
    yield "Question", _question(audit.instance)
    yield "Reduction", "derived again from the source, and the same"
    yield (
        "Rows",
        f"at most {audit.most_ws} Ws each, and no F is ever L" if audit.most_ws else "none",
    )
    yield "Source, by SAT", audit.source_answer
    if audit.forward_value is not None:
        yield "Mapped forward", f"a ranking that fits, with {_measured(audit, audit.forward_value)}"
    if audit.failures:
        more = len(audit.failures) - _FAILURES_SHOWN
        shown = "; ".join(audit.failures[:_FAILURES_SHOWN])
        yield "Claim fails on", f"{shown} and {more} more" if more > 0 else shown
    elif audit.claimed:
        yield "Claim", f"a ranking that fits, with {_measured(audit, audit.value)}"
    elif audit.ranking:
        found = f"a ranking that fits, with {_measured(audit, audit.value)}"
        yield "Solver", found if audit.order else f"{found}; lower bound {audit.lower_bound}"
    if audit.order:
        yield "Cyclic order", " ".join(f'"{e}"' if " " in e else e for e in audit.order)
    if audit.assignment:
        yield "Assignment", " ".join(map(str, audit.assignment))
    yield "Answer", audit.answer


def _verdict(audit: Audit) -> str:
    if audit.failures:
        return "The claim does not fit the data, so it proves nothing."
    if audit.answer == "yes":
        return "The claim is within the threshold, which proves that the source has a solution."
    beyond = "The claim is past the threshold, so it proves nothing about the source."
    if audit.source_answer == "yes":
        return f"{beyond} It is not optimal: the ranking mapped forward does better."
    return beyond
