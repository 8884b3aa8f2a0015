"""The panels on which the sampler is measured, and the way that its tables are kept.

Benchmarks that need the test models or msm's data sets take their folder as an argument.
"""

import json
import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

import hgep
from benchmarks.peer import RESULTS
from hgep.datasets import pbcseq, simulate_panel

TEST_MODELS = ["markov", "noisy", "relapse", "cycle"]
# Drawn after the sampler was tuned, which used other seeds.
RANDOM_MODELS = ["random 3", "random 4", "random 6", "random 7", "random 10"]
REAL_PANELS = ["pbcseq", "cav", "psor"]


def data_folder() -> Path:
    return Path(sys.argv[1] if len(sys.argv) > 1 else "../shared/data")


def true_model(name: str) -> dict:
    "Rates, entry and emission: of a named case, or of a sparse random model such as 'random 6'."
    if not name.startswith("random"):
        return json.loads((data_folder() / "cases.json").read_text())[name]
    states = int(name.split()[1])
    rng, shape = np.random.default_rng(1000 + states), (states, states)
    rates = rng.exponential(size=shape) * (rng.random(shape) < 0.4) + np.roll(
        0.2 * np.eye(states), 1, 1
    )
    np.fill_diagonal(rates, 0)
    rates *= (rng.uniform(0.2, 1.2, states) / rates.sum(axis=1))[:, None]
    levels = min(states, 4)
    emission = 0.9 * np.eye(levels)[np.arange(states) % levels] + 0.1 * rng.dirichlet(
        np.ones(levels), states
    )
    return {
        "rates": rates - np.diag(rates.sum(axis=1)),
        "entry": np.full(states, 1 / states),
        "emission": emission,
    }


def panel_named(name: str, subjects: int = 1000, visits: int = 10, seed=0, **options) -> hgep.Panel:
    "A real panel, or one simulated from `true_model(name)`."
    if name == "pbcseq":
        return hgep.Panel(pbcseq(), "id", "years", "edema", **options)
    if name in REAL_PANELS:
        columns = {"cav": ("PTNUM", "years"), "psor": ("ptnum", "months")}[name]
        return hgep.Panel(pd.read_csv(data_folder() / f"{name}.csv"), *columns, "state", **options)
    model, gaps = true_model(name), (0.2, 1.8) if name.startswith("peer") else 0.6
    parameters = model["rates"], model["entry"], model["emission"]
    return simulate_panel(
        *parameters, subjects=subjects, visits=visits, gaps=gaps, seed=seed, **options
    )


def quiet_fit(panel: hgep.Panel, seed=0, **settings) -> hgep.Fit:
    "An HGEP fit with no progress bar and no warning: the tables say which converged."
    with warnings.catch_warnings(category=hgep.ConvergenceWarning, action="ignore"):
        return hgep.HGEP().fit(panel, seed=seed, progress=False, **settings)


def load_kernels() -> None:
    "So that no timing includes compilation."
    quiet_fit(panel_named("random 3", subjects=20), warmup=2, draws=8)


def keep(name: str, rows) -> None:
    "Print each row as it comes, and write them all to results/`name`.csv."
    table = []
    for row in rows:
        table.append(row)
        print(row, flush=True)
    pd.DataFrame(table).to_csv(RESULTS / f"{name}.csv", index=False, float_format="%.4g")
