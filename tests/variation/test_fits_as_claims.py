"""Every kind of fit is a claim, as an object and as JSON."""

import json

import pytest

import otsolve
from tests.variation.test_comparison import hidden_tableaux

ORDER = "*Ct >> Release >> Transition >> Max >> Max-PreVowel >> Max-PreFinal"
KINDS = ["maxent", "stochastic", "categorical", "strata", "partial", "ercs:2"]
AAVE = otsolve.example("td-aave")


@pytest.mark.parametrize(
    ("data", "options"),
    [
        *((AAVE, {"grammar": kind}) for kind in KINDS),
        (AAVE, {"rankings": {ORDER: 3, " >> ".join(ORDER.split(" >> ")[::-1]): 1}}),
        (hidden_tableaux(0), {}),
    ],
)
def test_verify_and_show_evaluate_the_fitted_grammar(data, options):
    fit = otsolve.fit(data, **options)
    expected = pytest.approx(fit.grammar.probabilities(data.table), abs=0.02)
    for claim in fit, json.dumps(fit.to_json()):
        assert otsolve.verify(data, claim).log_likelihood == pytest.approx(fit.log_likelihood)
        assert otsolve.show(data, claim).grammar.probabilities(data.table) == expected


def test_a_comparison_gives_a_verdict_for_each_fit():
    assert len(otsolve.verify(AAVE, otsolve.fit(AAVE, grammar=KINDS[:4])).verdicts) == 4


@pytest.mark.parametrize(
    "sampled", [{"erc_sets": []}, {"erc_sets": [[1]]}, {"erc_sets": [[], []]}, {"rankings": 3}]
)
def test_a_damaged_grammar_is_refused(sampled):
    with pytest.raises(otsolve.InputError, match=r"'sampled' must have|share a ranking"):
        otsolve.verify(AAVE, otsolve.fit(AAVE).to_json() | {"sampled": sampled})
