"""The view of ``solve``: the ranking and what was proved of it, or the conflict in the data."""

from collections.abc import Sequence

from otsolve.display.blocks import Blocks, FactPairs, Facts, Table, describe
from otsolve.display.views.data import first_rows, strata_table, the_rest
from otsolve.display.views.inconsistency import inconsistency_blocks
from otsolve.display.views.wording import MU_MEANING, analyses_text, counted, names_text
from otsolve.restrictive.inventories import BaseCheck, SmallestInventory
from otsolve.restrictive.solutions import Solution
from otsolve.utils.options import option

_PARSES_SHOWN = 100
_LISTED_IN_FULL = 60
_SHOWN_OF_MANY = 15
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


@describe.register
def _(solution: Solution) -> Blocks:
    if solution.inconsistency:
        yield from inconsistency_blocks(solution.inconsistency)
        if solution.weights_fit:
            yield f"Weights do fit: {option('framework', 'hg')} finds them."
        elif solution.weights_fit is False:
            yield "No weights fit either."
        return
    assert solution.ranking
    yield Facts(_facts(solution))
    yield strata_table(solution.ranking)
    parses = [[each.input, each.overt, each] for each in solution.parses]
    yield from first_rows(Table(["Input", "Overt form", "Parse"], parses, labels=3), _PARSES_SHOWN)
    if solution.language:
        yield from _mapping_blocks(solution.language)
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


def _facts(solution: Solution) -> FactPairs:
    proved = solution.status == "optimal"
    yield "Objective", _OBJECTIVES[solution.objective]
    yield "Status", "optimal (proved)" if proved else "feasible (not proved optimal)"
    if language := solution.language:
        yield from _inventory_facts(language)
    # A count that only breaks ties has no bound over all rankings, so none is printed.
    mu_bound = f" (lower bound {solution.lower_bound})" * (solution.objective == "mu")
    is_specific = solution.objective == "specific" and solution.specific is not None
    if is_specific:
        yield "Specific count", f"{solution.specific} (lower bound {solution.specific_bound})"
    yield "μ_PT", f"{solution.mu}{mu_bound}, {MU_MEANING}"
    uses_specifics = solution.specific is not None and solution.more_specific
    if uses_specifics and not is_specific:
        yield "Specific count", solution.specific
    yield "Faithfulness", names_text(solution.faithfulness)
    if uses_specifics:
        yield "More specific", "; ".join(f"{s} than {g}" for s, g in solution.more_specific)
    if solution.parses:
        yield "Analyses", analyses_text(solution.analyses, solution.stopped)
    if solution.checked_by:
        yield "Confirmed by", _ROUTES[solution.checked_by]


def _all_optima(solution: Solution) -> Blocks:
    if (arrangements := solution.arrangements) is not None:
        count = solution.arrangement_count or f"at least {len(arrangements)}"
        caption = f"Optimal arrangements of the Fs among the Ms: {count}"
        if solution.arrangement_count != len(arrangements):
            caption += f", of which these are the first {len(arrangements)}"
        yield Table(["", "Ranking"], list(enumerate(arrangements, 1)), labels=2, caption=caption)
    if (minimal := solution.minimal_inventories) is not None:
        caption = f"Inclusion-minimal inventories: {'at least ' * bool(solution.stopped)}"
        rows = [
            [len(found.forms), _forms_text(found.unobserved), found.ranking] for found in minimal
        ]
        header = ["Forms", "Unobserved forms", "Ranking"]
        yield Table(header, rows, labels=3, caption=f"{caption}{len(minimal)}")


def _forms_text(forms: Sequence[str]) -> str:
    return names_text(forms, _LISTED_IN_FULL, _SHOWN_OF_MANY)


def _inventory_facts(found: SmallestInventory) -> FactPairs:
    """The size of the inventory, its unobserved forms, and the length of a generated base."""
    forms, unobserved = found.inventory.forms, found.inventory.unobserved
    yield "Surface forms", f"{len(forms):,} (lower bound {found.size_bound:,})"
    yield "Inventory", _forms_text(forms)
    yield "Unobserved, admitted", _forms_text(unobserved)
    if unobserved:
        is_all = len(found.unavoidable) == len(unobserved) > _SHOWN_OF_MANY
        text = f"any of those {len(unobserved):,}" if is_all else _forms_text(found.unavoidable)
        yield "No ranking excludes", text + " (so far)" * bool(found.stopped)
    if found.base:
        yield "Rich base", _base_text(found.base)


def _base_text(base: BaseCheck) -> str:
    text = f"inputs of up to {counted(base.length, 'segment')}; one segment less"
    if base.shorter_ranking is None:
        return f"{text} was not compared"
    if base.same_ranking:
        return f"{text} gave the same ranking"
    if base.same_outputs:
        return f"{text} gave other strata, with the same outputs"
    if base.same_size:
        return f"{text} gave another ranking, with as few forms"
    return f"{text} gave another ranking, so try {option('length', base.length + 1)}"


def _mapping_blocks(found: SmallestInventory) -> Blocks:
    """What the unobserved inputs map to. Of many, only the first few that change are shown."""
    mappings = shown = found.inventory.mappings
    if len(mappings) > _LISTED_IN_FULL:
        changed = tuple(pair for pair in mappings if pair[1] != pair[:1])
        shown = (changed or mappings)[:_SHOWN_OF_MANY]
    if shown:
        rows = [[input, _forms_text(forms)] for input, forms in shown]
        yield Table(["Unobserved input", "Output"], rows, labels=2)
        yield from the_rest(mappings, len(shown))
