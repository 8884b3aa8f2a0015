"""The talk's samplers beside the blocked one, on simulated panels.

    python -m benchmarks.particles [cost] [efficiency] [agreement]

cost:       CPU time of a PMCMC sweep as subjects, visits and particles grow.
efficiency: effective draws per CPU second, for the worst quantity that `fit.diagnostics` lists.
agreement:  how far PMCMC's predictions are from the blocked sampler's, at 40 x 6 visits.

An effective sample size from chains whose R-hat is well above 1.05 is only a rough guide.
"""

import sys
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

import hgep
from hgep.coding import Coding
from hgep.pmcmc import ParticleChain
from hgep.priors import Prior

RESULTS = Path(__file__).parent / "results"
RATES = [[0, 0.3, 0.05], [0.2, 0, 0.3], [0.3, 0.1, 0]]
EMISSION = [[0.9, 0.1, 0], [0.1, 0.8, 0.1], [0, 0.1, 0.9]]


def simulated(subjects, visits, seed=0):
    "Three hidden states, each read as a neighbouring level one time in ten."
    return hgep.datasets.simulate_panel(
        RATES, [0.6, 0.3, 0.1], EMISSION, subjects=subjects, visits=visits, seed=seed
    )


def cost():
    sizes = [(100, 10, n) for n in (8, 32, 128, 512)]
    sizes += [(1000, 10, 32), (10_000, 10, 32), (10, 100, 32), (10, 1000, 32), (10, 10_000, 32)]
    for subjects, visits, particles in sizes:
        panel = simulated(subjects, visits)
        encoded = Coding.of(panel, "categorical").encode(panel)
        chain = ParticleChain(encoded, Prior(), np.random.default_rng(0), particles)
        chain.warm_up(2)
        sweeps, start = max(2, 2_000_000 // (len(panel) * particles)), time.process_time()
        chain.warm_up(sweeps)
        seconds = (time.process_time() - start) / sweeps
        yield {
            "subjects": subjects,
            "visits": visits,
            "particles": particles,
            "ms per sweep": round(seconds * 1e3, 1),
            "ns per visit and particle": round(seconds * 1e9 / len(panel) / particles),
        }


def efficiency():
    for subjects, visits, draws in [(72, 6, 1000), (1000, 10, 150)]:
        panel = simulated(subjects, visits)
        for sampler in ["blocked", "pmcmc", "particle_gibbs"]:
            settings = {"sampler": sampler, "chains": 2, "progress": False, "n_jobs": 1}
            hgep.HGEP().fit(
                simulated(10, 3), seed=0, warmup=10, draws=10, **settings
            )  # loads the kernels
            start = time.process_time()
            fit = hgep.HGEP().fit(panel, seed=0, warmup=100, draws=draws, **settings)
            spent, table = time.process_time() - start, fit.diagnostics()
            yield {
                "panel": f"{subjects} x {visits}",
                "sampler": sampler,
                "draws": f"2 x {draws}",
                "CPU seconds": round(spent, 1),
                "acceptance": round(fit.details["acceptance"], 2) if sampler != "blocked" else None,
                "mean log-likelihood": round(fit.log_likelihoods.mean()),
                "worst R-hat": round(table["r_hat"].max(), 3),
                "least ESS": round(table["ess"].min()),
                "ESS per second": float(f"{table['ess'].min() / spent:.3g}"),
            }


def agreement():
    "Predictions half a gap after every visit. Long runs are eight independent chains each."
    panel = simulated(40, 6)
    at = panel.to_frame().assign(time=lambda rows: rows["time"] + 0.5)

    def predictions(sampler, seed, **settings):
        fit = hgep.HGEP().fit(panel, seed=seed, sampler=sampler, progress=False, **settings)
        print(f"{sampler}, seed {seed}: {fit!r}", file=sys.stderr)
        return fit.predict(at).to_numpy()

    def long_run(sampler):
        runs = np.array([predictions(sampler, n, chains=1, draws=1000) for n in range(1, 9)])
        return runs.mean(axis=0), runs.var(axis=0, ddof=1) / len(runs)

    default, (long, variance) = predictions("blocked", 0), long_run("blocked")
    for sampler in ["pmcmc", "particle_gibbs"]:
        other, other_variance = long_run(sampler)
        yield {
            "sampler": sampler,
            "defaults: largest difference": round(abs(predictions(sampler, 0) - default).max(), 4),
            "long: largest difference": round(abs(other - long).max(), 4),
            "long: rms difference": round(np.mean((other - long) ** 2) ** 0.5, 5),
            "long: rms Monte Carlo error": round(np.mean(variance + other_variance) ** 0.5, 5),
        }


def main():
    warnings.simplefilter("ignore", hgep.ConvergenceWarning)  # the tables give R-hat
    parts = {"cost": cost, "efficiency": efficiency, "agreement": agreement}
    for name in sys.argv[1:] or parts:
        table = pd.DataFrame(parts[name]())
        table.to_csv(RESULTS / f"particles_{name}.csv", index=False)
        print(table.to_string(index=False), flush=True)


if __name__ == "__main__":
    main()
