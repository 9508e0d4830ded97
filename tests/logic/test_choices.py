"""The search over choices, among them choices that appear as it goes."""

from collections import Counter
from random import Random

import pytest

from otsolve import ERC, ERCSet
from otsolve.logic.choices import Alternative, ChoiceSearch
from tests.oracles import naive, naive_choices


def random_case(seed):
    """Choices that bring one another, perhaps in a cycle. Some alternatives have no ERCs."""
    random = Random(seed)

    def ercs(most):
        rows = ("".join(random.choices("eWWL", k=4)) for _ in range(random.randint(0, most)))
        return ERCSet(rows, "ABCD")

    def alternative():
        return ercs(2), random.choice([0, 0, 1, 2]), random.choices(range(6), k=random.randrange(3))

    sizes = random.choices([0, 1, 2, 3], [1, 6, 12, 8], k=6)
    choices = [[alternative() for _ in range(size)] for size in sizes]
    return ercs(1), choices, range(random.randrange(3)), random.choice([None, None, 0, 2, 3])


def search_of(certain, choices, keys, most_penalty, built):
    def alternatives_of(key):
        built[key] += 1
        return [Alternative.of(*each) for each in choices[key]]

    return ChoiceSearch(certain, keys, alternatives_of, most_penalty)


@pytest.mark.parametrize("seed", range(200))
def test_the_leaves_are_those_of_brute_force(seed):
    case, built, extra = random_case(seed), Counter(), ERC.parse("WLeL")
    search, expected = search_of(*case, built), naive_choices.fitting_ways(*case)

    def found(leaves):
        pairs = [(frozenset(search.picks(leaf).items()), search.ercs(leaf)) for leaf in leaves]
        assert len(dict(pairs)) == len(pairs)
        return {picks: naive.fitting(ercs) for picks, ercs in pairs}

    assert found(search.leaves(allowing=extra)) == {
        picks: orders
        for picks, orders in expected.items()
        if any(naive.satisfies(order, extra) for order in orders)
    }
    assert found(search.leaves()) == expected
    assert set(built.values()) <= {1}


@pytest.mark.parametrize("seed", range(60))
def test_an_order_takes_the_first_alternative_that_it_satisfies(seed):
    certain, choices, keys, _ = random_case(seed)
    search = search_of(certain.with_rows([]), choices, keys, None, Counter())
    order, expected, reached = Random(seed).sample(range(4), 4), {}, list(keys)
    for key in reached:
        for position, (ercs, _, brings) in enumerate(choices[key]):
            if key not in expected and all(naive.satisfies(order, erc) for erc in ercs):
                expected[key] = position
                reached += brings
    assert search.picks(search.taken_under(order)) == expected


def test_a_choice_is_not_built_unless_a_consistent_alternative_brings_it():
    up, down, built = ERCSet(["WL"]), ERCSet(["LW"]), Counter()
    choices = {"first": [(up, 0, ["near"]), (down, 0, ["far"])], "near": [(up, 0, [])]}
    search = search_of(up, choices, ["first"], None, built)
    assert [search.picks(leaf) for leaf in search.leaves()] == [{"first": 0, "near": 0}]
    assert built == {"first": 1, "near": 1}
