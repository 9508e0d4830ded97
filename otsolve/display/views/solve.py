"""The most restrictive ranking, or the conflict that rules out every ranking."""

from collections.abc import Iterable, Iterator

from otsolve.api.solve import Solution
from otsolve.display.blocks import Block, Facts, Table, describe
from otsolve.display.views.data import strata_table
from otsolve.display.views.inconsistency import inconsistency_blocks

_OBJECTIVES = {
    "mu": "least μ_PT",
    "specific": "least specific count, then least μ_PT",
    "language": "fewest surface forms, then least μ_PT",
}
_ROUTES = {
    "search": "search over sets of faithfulness constraints",
    "cpsat": "CP-SAT",
    "listing": "listing every minimal inventory",
}


def _listed(names: Iterable[str]) -> str:
    return ", ".join(names) or "none"


@describe.register
def _(solution: Solution) -> Iterator[Block]:
    if solution.inconsistency:
        yield from inconsistency_blocks(solution.inconsistency)
        return
    assert solution.ranking
    yield Facts(list(_facts(solution)))
    yield strata_table(solution.ranking)
    if solution.language and (mappings := solution.language.inventory.mappings):
        rows = [[input, ", ".join(forms)] for input, forms in mappings]
        yield Table(["Unobserved input", "Output"], rows, labels=2)
    if solution.objective == "mu" and not solution.faithfulness:
        yield (
            "No constraint is taken as faithfulness, so every ranking that fits is optimal. "
            "Name the faithfulness constraints with --faith."
        )
    yield from _all_optima(solution)


def _facts(solution: Solution) -> Iterator[tuple[str, object]]:
    proved = solution.status == "optimal"
    yield "Objective", _OBJECTIVES[solution.objective]
    yield "Status", "optimal (proved)" if proved else "feasible (not proved optimal)"
    if language := solution.language:
        forms, unobserved = language.inventory.forms, language.inventory.unobserved
        yield "Surface forms", f"{len(forms)} (lower bound {language.size_bound})"
        yield "Inventory", _listed(forms)
        yield "Unobserved, admitted", _listed(unobserved)
        if unobserved:
            so_far = " (so far)" if language.stopped else ""
            yield "No ranking excludes", _listed(language.unavoidable) + so_far
    yield "μ_PT", f"{solution.mu} (lower bound {solution.lower_bound})"
    yield "Faithfulness", _listed(solution.faithfulness)
    if solution.checked_by:
        yield "Confirmed by", _ROUTES[solution.checked_by]


def _all_optima(solution: Solution) -> Iterator[Block]:
    if (arrangements := solution.arrangements) is not None:
        caption = f"Optimal arrangements of the Fs among the Ms: {solution.arrangement_count}"
        if solution.arrangement_count != len(arrangements):
            caption += f", of which these are the first {len(arrangements)}"
        yield Table(["", "Ranking"], list(enumerate(arrangements, 1)), labels=2, caption=caption)
    if (minimal := solution.minimal_inventories) is not None:
        caption = f"Inclusion-minimal inventories: {'at least ' * bool(solution.stopped)}"
        rows = [[len(found.forms), _listed(found.unobserved), found.ranking] for found in minimal]
        header = ["Forms", "Unobserved forms", "Ranking"]
        yield Table(header, rows, labels=3, caption=f"{caption}{len(minimal)}")
