"""Wall time of HGEP fits: beside msm, on one core and two, and as the panel grows. Needs R."""

import os
import resource
import subprocess
import sys
import tempfile
import time

import numpy as np

from benchmarks.panels import keep, load_kernels, panel_named, quiet_fit, true_model
from benchmarks.peer import msm_hidden, msm_markov
from hgep.chains import run_chains
from hgep.coding import Coding
from hgep.priors import default_prior
from hgep.warming import SearchingChain

TINY_FIT = """
import hgep, warnings
warnings.simplefilter("ignore")
panel = hgep.datasets.simulate_panel([[0, 1], [1, 0]], subjects=5, visits=4, seed=0)
hgep.HGEP().fit(panel, seed=0, warmup=10, draws=10, progress=False).predict(panel.to_frame())
"""
SAVED_FIT = "import hgep; fit = hgep.load({!r}); fit.predict(fit.panel.to_frame())"


def gibbs_chain(visits, rng):
    chain = SearchingChain(visits, default_prior(visits), rng)
    chain.hamiltonian = None
    return chain


def in_turn(*actions, repeats=1):
    "The median wall time of each `action(repeat)`. They take turns, since a machine's pace drifts."
    times = np.empty((repeats, len(actions)))
    for repeat, place in np.ndindex(times.shape):
        started = time.perf_counter()
        actions[place](repeat)
        times[repeat, place] = time.perf_counter() - started
    return np.median(times, axis=0).tolist()


def seconds(action, repeats=1):
    return in_turn(action, repeats=repeats)[0]


def converged_fit(panel, **settings):
    def fit(seed):
        if not quiet_fit(panel, seed, **settings).converged:
            raise RuntimeError("A fit that is timed to convergence did not converge.")

    return fit


def python(code, **environment):
    command, environment = [sys.executable, "-c", code], {**os.environ, **environment}
    return lambda _: subprocess.run(command, env=environment, check=True)


def row(what, ours, against="", theirs=np.nan):
    return {
        "what": what,
        "seconds": ours,
        "against": against,
        "its seconds": theirs,
        "ratio": ours / theirs,
    }


def rows():
    panel = panel_named("peer_markov")
    msm = msm_markov(panel, true_model("peer_markov"))["wall_seconds"]
    sweeps = seconds(lambda _: quiet_fit(panel, warmup=150, draws=1850))
    yield row("peer_markov, 4 x 2,000 sweeps", sweeps, "msm's Markov fit", msm)
    coding = Coding.of(panel, "categorical")
    settings = coding.encode(panel), coding, 0, 4, 150, 1850, np.inf, False, None
    sweeps = seconds(lambda _: run_chains(gibbs_chain, *settings))
    yield row("the same, Gibbs steps alone", sweeps, "msm's Markov fit", msm)
    yield row("peer_markov, converged", seconds(converged_fit(panel), 5), "msm's Markov fit", msm)

    panel = panel_named("peer_hidden")
    msm = msm_hidden(panel, true_model("peer_hidden"))["wall_seconds"]
    usual, one_core = in_turn(converged_fit(panel), converged_fit(panel, n_jobs=1), repeats=5)
    yield row("peer_hidden, converged", usual, "msm's hidden fit", msm)
    yield row("peer_hidden, on one core", one_core, "two cores", usual)
    larger = seconds(converged_fit(panel_named("peer_hidden", 10_000)))
    yield row("peer_hidden, 100,000 rows", larger, "10,000 rows", usual)

    libraries = "numba, pandas, scipy.linalg"
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "tiny.hgep")
        quiet_fit(panel_named("random 3", subjects=5), warmup=10, draws=10).save(path)
        programs = f"import {libraries}", SAVED_FIT.format(path), TINY_FIT
        imports, loading, fitting = in_turn(*map(python, programs), repeats=9)
    yield row("import, load a tiny fit, predict", loading, f"importing {libraries}", imports)
    yield row("import, tiny fit, predict", fitting, f"importing {libraries}", imports)
    with tempfile.TemporaryDirectory() as empty:
        yield row("the same, first run", seconds(python(TINY_FIT, NUMBA_CACHE_DIR=empty)))

    panel = panel_named("peer_hidden", 100_000)
    spent = seconds(lambda _: quiet_fit(panel, warmup=20, draws=10))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    yield row("1,000,000 rows, 4 x 30 sweeps", spent) | {"peak GB": peak}


if __name__ == "__main__":
    load_kernels()
    keep("posterior", rows())
