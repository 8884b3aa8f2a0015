"""Least effective sample size per CPU second, warm-up included: the default against a baseline.

The baseline is the plain blocked sampler: Gibbs steps alone, with the rate of alpha's prior at 1.
It shares the default's kernels. Both run four chains on one core, until converged or out of time.
"""

import time

from benchmarks.panels import (
    RANDOM_MODELS,
    REAL_PANELS,
    TEST_MODELS,
    keep,
    load_kernels,
    panel_named,
    quiet_fit,
)
from hgep.blocked import BlockedChain
from hgep.chains import run_chains
from hgep.coding import Coding
from hgep.priors import Prior

SECONDS = 30


def plain_chain(visits, rng):
    chain = BlockedChain(visits, Prior(), rng)
    chain.hamiltonian, chain.threshold = None, 0.01
    return chain


def baseline(panel):
    coding = Coding.of(panel, "categorical")
    return run_chains(
        plain_chain, coding.encode(panel), coding, 0, 4, 300, None, SECONDS, False, 1
    )[2]


def default(panel):
    return quiet_fit(panel, max_time=SECONDS, n_jobs=1).details


def rows():
    for name in [*TEST_MODELS, "peer_hidden", *RANDOM_MODELS, *REAL_PANELS]:
        row = {"panel": name}
        for sampler in (baseline, default):
            panel, started = panel_named(name), time.process_time()
            table = sampler(panel)["diagnostics"]
            row[f"{sampler.__name__} ESS/s"] = min(table["ess"]) / (time.process_time() - started)
            row[f"{sampler.__name__} R-hat"] = max(table["r_hat"])
        yield row | {"ratio": row["default ESS/s"] / row["baseline ESS/s"]}


if __name__ == "__main__":
    load_kernels()
    keep("mixing", rows())
