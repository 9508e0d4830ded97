import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import otsolve
from benchmarks import families
from otsolve import ERC, Constraint, ERCSet, Stopped
from otsolve.formats.claims.claim_sources import read_ranking
from otsolve.formats.loading import load
from otsolve.restrictive.heuristics import bcd, lfcd, rcd
from otsolve.runtime.limits import limits
from tests import strategies
from tests.oracles import naive, naive_heuristics


def strata(ranking):
    return ranking and ranking.strata


@pytest.mark.parametrize("learner", [rcd, bcd, lfcd])
@given(ercs=strategies.erc_sets())
def test_strata_fit_exactly_when_some_ranking_does(learner, ercs):
    ranking = learner(ercs)
    assert (ranking is not None) == bool(naive.fitting(ercs))
    assert ranking is None or not ranking.failures(ercs)


@settings(max_examples=200)
@given(strategies.erc_sets(max_size=8, max_rows=9))
def test_bcd_agrees_with_trying_every_subset(ercs):
    assert strata(bcd(ercs)) == naive_heuristics.bcd(ercs)


def test_bcd_agrees_where_it_needs_several_fs_at_once():
    for seed in range(60):
        ercs = families.phonotactic(16, seed)
        assert bcd(ercs).strata == naive_heuristics.bcd(ercs)


@settings(max_examples=200)
@given(strategies.tableaux(max_size=7, max_inputs=5), st.data())
def test_lfcd_agrees_with_its_definition(tableaux, data):
    pair = data.draw(st.permutations(range(len(tableaux.constraints))))[:2]
    a_priori = [ERC(1 << pair[0], 1 << pair[1])] if pair[1:] and data.draw(st.booleans()) else []
    problem = load(tableaux, given=a_priori)
    assert strata(lfcd(problem)) == naive_heuristics.lfcd(problem)


def test_bcd_misses_the_least_mu():
    problem = load(["WeeLeee", "eWeeLLL", "eeWeLLL"], faith=["C1", "C2", "C3"])
    assert bcd(problem).mu == 10


@pytest.fixture
def many_tied_sets():
    """One M that any of 3^40 least sets of Fs would free."""
    constraints = [Constraint(f"F{i}", kind="F") for i in range(120)] + [Constraint("M")]
    triangles = [(i + a, i + b) for i in range(0, 120, 3) for a, b in ((0, 1), (1, 2), (0, 2))]
    return ERCSet([ERC(1 << f | 1 << g, 1 << 120) for f, g in triangles], constraints)


def test_bcd_reports_a_long_search_and_obeys_the_limit(many_tied_sets):
    heard = []
    with pytest.raises(Stopped), limits(0.2, on_progress=heard.append):
        bcd(many_tied_sets)
    assert "BCD" in heard[-1]


def test_bcd_with_bounded_effort_still_fits(many_tied_sets):
    ranking = bcd(many_tied_sets, effort=100)
    assert not ranking.failures(many_tied_sets)
    assert ranking.mu == 80


@pytest.mark.parametrize(
    ("data", "learner", "result", "a_priori"),
    [
        ("TinyIllustrativeFile", "rcd", "Tiny_rcd_apriori", "TinyIllustrativeFile_apriori"),
        ("IlokanoHiatusResolution", "rcd", "Ilokano_rcd", None),
        ("IlokanoHiatusResolution", "bcd", "Ilokano_bcd", None),
        ("IlokanoHiatusResolution", "lfcd", "Ilokano_lfcd", None),
        ("Vesik_simpleNEst_LFCD", "lfcd", "Vesik_simpleNEst_LFCD_DraftOutput", None),
        ("Vesik_Fin_LFCD", "lfcd", "Vesik_Fin_LFCD_strata", None),
        ("Vesik_NEst_LFCD", "lfcd", "Vesik_NEst_LFCD_strata", None),
        ("Vesik_SSeto_LFCD", "lfcd", "Vesik_SSeto_LFCD_strata", None),
    ],
)
def test_learn_gives_the_strata_that_otsoft_published(cli, shared, data, learner, result, a_priori):
    real = shared / "real"
    path = real / "otsoft" / f"{data}.txt"
    options = ["--given", real / "apriori" / f"{a_priori}.txt"] if a_priori else []
    published = read_ranking(real / "outputs" / f"{result}.txt", otsolve.read(path).constraints)
    learned = cli("learn", path, "--learner", learner, *options, "--json")
    assert learned["strata"] == [list(stratum) for stratum in published.strata]


@pytest.mark.parametrize("learner", ["rcd", "bcd", "lfcd"])
def test_learn_obeys_a_priori_rankings(cli, learner):
    arguments = ["-e", "WeL", "--faith", "C1", "--faith", "C2", "--given", "C2 >> C1"]
    learned = cli("learn", *arguments, "--learner", learner, "--json")
    assert learned["strata"] == [["C2"], ["C1"], ["C3"]]
