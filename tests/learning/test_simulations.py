import json
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files
from math import factorial
from pathlib import Path

import pytest

import otsolve
from otsolve import InputError, Stopped
from otsolve.learning import chained_tableaux, make_learner
from otsolve.learning.simulations import trials, workers
from otsolve.utils.errors import Stop

CHAIN = files("otsolve.examples") / "riggle-chain.txt"
SMALL = {"learner": "edcd,rvl0", "constraints": "3-4", "trials": 6, "seed": 5}
OPTIONS = [word for name, value in SMALL.items() for word in (f"--{name}", value)]


def means(simulation):
    return {series.learner: series.mean for series in simulation.results}


def test_the_order_of_figure_3_at_twelve_constraints():
    found = means(otsolve.simulate(figure=3, constraints=12, trials=200, workers=1))
    order = ["ercs-error", "ercs-constant", "strata-error", "edcd", "strata-constant"]
    assert sorted(found, key=found.get) == order


def test_rvl_never_passes_its_bound():
    for series in otsolve.simulate(learner="rvl", constraints="2-7", trials=25, workers=1).results:
        assert 1 < 2 ** max(series.mistakes) <= factorial(series.constraints)


def test_uniform_error_driven_sampling_meets_its_exact_expectation():
    # On the chain of three, a uniform ranking shares each winner with the target half the time.
    one = otsolve.simulate(
        chained_tableaux(3), learner="uniform-error", trials=600, tableaux=1, workers=1
    )
    assert one.results[0].mean == pytest.approx(0.5, abs=0.07)


def test_asking_ahead_is_the_same_as_asking_one_by_one():
    class OneByOne:
        def __init__(self, given, rng):
            inner = make_learner("rvl", given, rng)
            self.predict, self.update = inner.predict, inner.update

    run = otsolve.simulate(learner=["rvl", OneByOne], constraints=5, trials=5, tableaux=120)
    assert run.results[0].mistakes == run.results[1].mistakes


def test_a_trial_depends_only_on_its_seed(monkeypatch):
    alone = otsolve.simulate(**SMALL, workers=1)
    with ThreadPoolExecutor(3) as threads:
        assert otsolve.simulate(**SMALL, executor=threads) == alone
    monkeypatch.setattr(workers, "_SECONDS_TO_MEASURE_SPEED", -1)
    monkeypatch.setattr(workers, "_MIN_SECONDS_FOR_POOL", -1)
    assert otsolve.simulate(**SMALL, workers=2) == alone
    fewer = otsolve.simulate(learner="rvl0", constraints=4, trials=3, seed=5, workers=1)
    assert fewer.results[0].mistakes == alone.results[-1].mistakes[:3]
    assert otsolve.simulate(**SMALL | {"seed": 6}, workers=1).results != alone.results


def test_a_dask_cluster_gives_the_same(cli):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        processes=False,
        protocol="tcp://",
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
    ) as cluster:
        there = cli("simulate", *OPTIONS, "--scheduler", cluster.scheduler_address, "--json")
    assert there == cli("simulate", *OPTIONS, "--workers", 1, "--json")


def test_a_scheduler_without_dask(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"otsolve\[dask\]"):
        otsolve.simulate(scheduler="never contacted")


@pytest.mark.parametrize("interruption", [Stopped(Stop.INTERRUPT), KeyboardInterrupt()])
def test_an_interrupted_sweep_keeps_its_trials_and_resumes(monkeypatch, tmp_path, interruption):
    journal, calls, run = tmp_path / "trials.jsonl", [], trials.Experiment.run

    def run_until_interrupted(experiment, tasks):
        calls.extend(tasks)
        if len(calls) == 5:
            raise interruption
        return run(experiment, tasks)

    whole = otsolve.simulate(**SMALL, workers=1)
    monkeypatch.setattr(trials.Experiment, "run", run_until_interrupted)
    part = otsolve.simulate(**SMALL, workers=1, journal=journal)
    assert part.stopped == "interrupted"
    assert [s.mistakes for s in part.results] == [s.mistakes[:2] for s in whole.results]
    assert "2 of 6 trials" in str(part)
    with journal.open("a") as stream:
        stream.write('{"learner": "ed')
    assert otsolve.simulate(**SMALL, workers=1, journal=journal) == whole
    assert len(calls) == 5 + 8
    assert len([json.loads(line) for line in journal.read_text().splitlines()]) == 1 + 24


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("my thesis", "not a journal"),
        ('{"format": "otsolve trials", "version": 2}\n', "version 2"),
        ('{"format": "otsolve trials", "version": 1, "seed": 4}\n', "seed: 4, now 5"),
        ('{"format": "otsolve trials", "version": 1, "seed": 5}\n[]\n', "row 2"),
    ],
)
def test_another_file_is_not_taken_for_the_journal(cli, tmp_path, content, cause):
    (path := tmp_path / "kept").write_text(content)
    assert cause in cli("simulate", *OPTIONS, "--journal", path, code=2).stderr
    assert path.read_text() == content


def test_a_files_tableaux_and_given_rankings(cli):
    (free,) = cli("simulate", CHAIN, "-l", "rvl", "--trials", 40, "--json")["results"]
    assert free["constraints"] == 4
    assert {0, 1, 2} <= set(free["mistakes"]) <= {0, 1, 2, 3}
    given = ["--given", "C4 >> C3 >> C2 >> C1"]
    fixed = cli("simulate", CHAIN, "-l", "rvl,edcd", "--trials", 9, *given, "--json")["results"]
    assert fixed[0]["mistakes"] == [0] * 9
    assert min(fixed[1]["mistakes"]) >= 3


def test_plots_show_the_results(cli, tmp_path):
    simulation = otsolve.simulate(**SMALL, workers=1)
    curve = simulation.plot().axes[0].containers[0].lines[0]
    assert list(curve.get_ydata()) == [series.mean for series in simulation.results[:2]]
    cli("simulate", "-l", "edcd,rvl", "-k", 3, "--trials", 4, "-o", tmp_path / "boxes.svg")
    assert "diamonds are means" in (tmp_path / "boxes.svg").read_text()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["-l", "rcd"], "is not one of"),
        (["-k", "12-2"], "such as 12"),
        (["-k", "5000"], "from 1 to 1000"),
        ([CHAIN, "-k", "3"], "only one of the two"),
        (["--given", "C1 >> C2"], "need a file"),
        (["-o", "plot.gif"], "must end in"),
    ],
)
def test_bad_options(cli, options, cause):
    assert cause in cli("simulate", *options, code=2).stderr


def test_a_journal_of_format_1_is_resumed(tmp_path):
    stored = (Path(__file__).parent / "data" / "journal-format-1.jsonl").read_bytes()
    (journal := tmp_path / "journal").write_bytes(stored)
    options = {"learner": "edcd,rvl0", "trials": 4, "seed": 5, "given": "C1 >> C2", "workers": 1}
    assert otsolve.simulate(CHAIN, journal=journal, **options) == otsolve.simulate(CHAIN, **options)
    assert journal.read_bytes().startswith(stored)
    assert len(journal.read_bytes().splitlines()) == len(stored.splitlines()) + 2


def test_a_simulation_as_a_table_and_a_plot_that_spares_the_journal(tmp_path):
    simulation = otsolve.simulate(**SMALL, workers=1, journal=tmp_path / "journal.svg")
    found = simulation.to_dataframe().groupby(["learner", "constraints"])["mistakes"].mean()
    assert list(found) == pytest.approx([series.mean for series in simulation.results])
    assert not simulation.proved
    with pytest.raises(InputError, match="is an input"):
        simulation.plot(tmp_path / "journal.svg")
