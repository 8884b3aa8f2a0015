"""Default fits: whether and how soon they converge, and how far seeds move their estimates.

The spread is the standard deviation of an estimate over the seeds, in units of its posterior
standard deviation, for the quantities of `diagnostics()`: the root mean square, and the largest.
"""

import time

import numpy as np

from benchmarks.panels import (
    RANDOM_MODELS,
    TEST_MODELS,
    keep,
    load_kernels,
    panel_named,
    quiet_fit,
)
from hgep.diagnostics import traces


def rows():
    for name in [*TEST_MODELS, "pbcseq", *RANDOM_MODELS]:
        seeds = 1 if name in RANDOM_MODELS else 4
        started = time.process_time()
        fits = [quiet_fit(panel_named(name), seed) for seed in range(1, seeds + 1)]
        row = {
            "panel": name,
            "seeds": seeds,
            "converged": sum(fit.converged for fit in fits),
            "regrouped": sum(fit.details["warmups"] > 1 for fit in fits),
            "CPU seconds": (time.process_time() - started) / seeds,
            "least ESS": min(fit.diagnostics().ess.min() for fit in fits),
        }
        if seeds > 1:
            draws = [np.array([v.ravel() for v in traces(fit).values()][:-1]) for fit in fits]
            posterior = np.mean([d.std(axis=1) for d in draws], axis=0)
            spread = np.std([d.mean(axis=1) for d in draws], axis=0, ddof=1)[posterior > 1e-8]
            spread /= posterior[posterior > 1e-8]
            row |= {"spread": np.sqrt(np.mean(spread**2)), "largest spread": spread.max()}
        yield row


if __name__ == "__main__":
    load_kernels()
    keep("convergence", rows())
