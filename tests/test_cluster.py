"""On a local Dask cluster, one seed gives what it gives on threads."""

import joblib
import numpy as np
import pytest
from dask.distributed import Client

import hgep


def study(seed):
    panel = hgep.datasets.simulate_panel([[0, 0.5], [0.3, 0]], subjects=20, visits=5, seed=seed)
    fit = hgep.HGEP().fit(panel, seed=seed, warmup=20, draws=20, progress=False, n_jobs=1)
    return fit.log_likelihoods


def everything():
    panel = hgep.datasets.simulate_panel([[0, 0.5], [0.3, 0]], subjects=40, visits=5, seed=0)
    fit = hgep.HGEP().fit(panel, seed=0, warmup=40, draws=40, progress=False)
    models = [hgep.Markov(), hgep.HiddenMarkov(2), hgep.HGEP()]
    options = {"HGEP": {"warmup": 20, "draws": 20}}
    scores = hgep.compare(models, panel, repeats=2, options=options, progress=False)
    studies = joblib.Parallel(2, prefer="threads")(joblib.delayed(study)(seed) for seed in range(2))
    return fit.draws.rates, scores.log_loss, studies


@pytest.mark.filterwarnings("ignore::hgep.ConvergenceWarning")
def test_two_worker_processes_match_threads():
    on_threads = everything()
    cluster = Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with cluster, joblib.parallel_config(backend="dask"):
        on_cluster = everything()
        done = cluster.run(lambda dask_worker: dask_worker.state.executed_count)
    assert len(done) == 2
    assert min(done.values()) > 0
    assert all(map(np.array_equal, on_threads, on_cluster))
