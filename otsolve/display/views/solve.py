"""The view of ``solve``: the ranking and what was proved of it, or the conflict in the data."""

from collections.abc import Iterable, Iterator

from otsolve.display.blocks import Block, Facts, Table, describe
from otsolve.display.views.analysis_tables import analyses_text, parse_blocks
from otsolve.display.views.data import MU_MEANING, strata_table
from otsolve.display.views.inconsistency import inconsistency_blocks
from otsolve.display.views.inventory_tables import forms_text, inventory_facts, mapping_blocks
from otsolve.restrictive.solutions import Solution
from otsolve.utils.options import option

_OBJECTIVES = {
    "mu": "least μ_PT",
    "specific": "least specific count, then least μ_PT",
    "language": "fewest surface forms, then least μ_PT",
}
_PAIRS = "pairs of a faithfulness constraint above a markedness constraint"
_CLAIMS = {
    "mu": f"has fewer {_PAIRS} (μ_PT)",
    "specific": f"has fewer {_PAIRS}, if a general constraint also counts for each of its more "
    "specific versions (the specific count)",
    "language": "gives fewer surface forms from these inputs and candidates",
}
_ROUTES = {
    "search": "search over sets of faithfulness constraints",
    "cpsat": "CP-SAT",
    "certificate": "a separate checker, from a certificate of the lower bound",
    "selectors": "CP-SAT, with a selector for each parse",
    "listing": "listing every minimal inventory",
}


def _listed(names: Iterable[str]) -> str:
    return ", ".join(names) or "none"


@describe.register
def _(solution: Solution) -> Iterator[Block]:
    if solution.inconsistency:
        yield from inconsistency_blocks(solution.inconsistency)
        if solution.weights_fit:
            yield f"Weights do fit: {option('framework', 'hg')} finds them."
        elif solution.weights_fit is False:
            yield "No weights fit either."
        return
    assert solution.ranking
    yield Facts(list(_facts(solution)))
    yield strata_table(solution.ranking)
    yield from parse_blocks(solution.parses)
    if solution.language:
        yield from mapping_blocks(solution.language)
    yield _what_was_proved(solution)
    yield from _all_optima(solution)


def _what_was_proved(solution: Solution) -> str:
    fits = "this ranking fits the data, in any order within each stratum"
    rival = "ranking that fits"
    if solution.fewest_ties:
        fits += "; under none that fits do more observed forms win alone"
        rival = "such ranking"
    if solution.objective != "language" and not solution.faithfulness:
        return (
            f"Proved: {fits}. No constraint is taken as faithfulness, so every {rival} "
            f"is optimal. Name the faithfulness constraints with {option('faith')}."
        )
    parsed = "" if solution.analyses == 1 else ", with any parses,"
    claim = f"no {rival}{parsed} {_CLAIMS[solution.objective]}"
    if not _attains_bound(solution):
        return f"Proved: {fits}. Not proved: that {claim}."
    text = f"Proved: {fits}, and {claim}."
    if solution.status != "optimal":
        text += " Not proved: that the tie-break is the best."
    if solution.objective != "language":
        text += (
            " Low faithfulness tends to exclude unobserved forms, but need not exclude the most."
        )
    return text


def _attains_bound(solution: Solution) -> bool:
    """Whether the objective's own count is proved least, whatever is known of its tie-break."""
    if solution.objective == "mu":
        return solution.mu == solution.lower_bound
    if solution.objective == "specific":
        return solution.specific is not None and solution.specific == solution.specific_bound
    language = solution.language
    return language is not None and len(language.inventory.forms) == language.size_bound


def _facts(solution: Solution) -> Iterator[tuple[str, object]]:
    proved = solution.status == "optimal"
    yield "Objective", _OBJECTIVES[solution.objective]
    yield "Status", "optimal (proved)" if proved else "feasible (not proved optimal)"
    if language := solution.language:
        yield from inventory_facts(language)
    # A count that only breaks ties has no bound over all rankings, so none is printed.
    mu_bound = f" (lower bound {solution.lower_bound})" * (solution.objective == "mu")
    counts = [("μ_PT", f"{solution.mu}{mu_bound}, {MU_MEANING}")]
    uses_specifics = solution.specific is not None and solution.more_specific
    if solution.objective == "specific" and solution.specific is not None:
        bound = f"(lower bound {solution.specific_bound})"
        counts.insert(0, ("Specific count", f"{solution.specific} {bound}"))
    elif uses_specifics:
        counts.append(("Specific count", str(solution.specific)))
    yield from counts
    yield "Faithfulness", _listed(solution.faithfulness)
    if uses_specifics:
        yield "More specific", "; ".join(f"{s} than {g}" for s, g in solution.more_specific)
    if solution.parses and (analyses := analyses_text(solution.analyses, solution.stopped)):
        yield "Analyses", analyses
    if solution.checked_by:
        yield "Confirmed by", _ROUTES[solution.checked_by]


def _all_optima(solution: Solution) -> Iterator[Block]:
    if (arrangements := solution.arrangements) is not None:
        count = solution.arrangement_count or f"at least {len(arrangements)}"
        caption = f"Optimal arrangements of the Fs among the Ms: {count}"
        if solution.arrangement_count != len(arrangements):
            caption += f", of which these are the first {len(arrangements)}"
        yield Table(["", "Ranking"], list(enumerate(arrangements, 1)), labels=2, caption=caption)
    if (minimal := solution.minimal_inventories) is not None:
        caption = f"Inclusion-minimal inventories: {'at least ' * bool(solution.stopped)}"
        rows = [
            [len(found.forms), forms_text(found.unobserved), found.ranking] for found in minimal
        ]
        header = ["Forms", "Unobserved forms", "Ranking"]
        yield Table(header, rows, labels=3, caption=f"{caption}{len(minimal)}")
