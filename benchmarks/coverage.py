"""How often 95% intervals hold the truth, over simulated panels.

The four test models get default fits. The trials get two chains of 300 draws.
"""

import numpy as np
import pandas as pd
from scipy.linalg import expm

import hgep
from benchmarks.panels import TEST_MODELS, keep, panel_named, quiet_fit, true_model
from hgep.datasets import simulate_panel

SHORT = {"chains": 2, "warmup": 100, "draws": 300, "n_jobs": 1}


def holds(table, truth):
    return np.mean((table.lower <= truth) & (truth <= table.upper))


def prevalence(model, time):
    return model["entry"] @ expm(np.array(model["rates"]) * time) @ model["emission"]


def answers(subjects, visits, panels):
    "Prevalence at times 0, 1 and 2, and transitions over 0.6; the four test models take turns."
    found = []
    for seed in range(panels):
        name = TEST_MODELS[seed % 4]
        model = true_model(name)
        panel = panel_named(name, subjects, visits, seed, levels=range(4), absorbing=[])
        fit, emission = quiet_fit(panel, seed + 1, n_jobs=1), np.array(model["emission"])
        joint = (emission.T * model["entry"]) @ expm(np.array(model["rates"]) * 0.6) @ emission
        moves = fit.transition_probabilities(0.6)
        truth = (joint / joint.sum(axis=1, keepdims=True)).ravel()
        shares = np.concatenate([prevalence(model, time) for time in (0, 1, 2)])
        found.append(
            [
                holds(fit.prevalence([0, 1, 2]), shares),
                holds(moves, truth),
                holds(moves[::5], truth[::5]),
            ]
        )
    by_panel = np.transpose(found)
    for what, column in zip(
        ["prevalence", "transitions", "staying in a level"], by_panel, strict=True
    ):
        yield summarised(f"{subjects} x {visits}", what, column)
    for name, column in zip(TEST_MODELS, by_panel[1].reshape(-1, 4).T, strict=True):
        if subjects > 3:
            yield summarised(f"{subjects} x {visits}", f"transitions of `{name}`", column)


def summarised(panels, what, covered):
    error = np.std(covered) / np.sqrt(len(covered))
    return {
        "panels": panels,
        "count": len(covered),
        "interval": what,
        "coverage": np.mean(covered),
        "error": error,
    }


def trial(seed, onset=1.0, entry=(0.7, 0.3)):
    "Two arms of 60 x 5, well or ill and misread one time in ten. The drug multiplies the onset."
    rng, emission, frames, arms = np.random.default_rng(seed), [[0.9, 0.1], [0.1, 0.9]], [], []
    for arm, factor, first in [("placebo", 1.0, (0.7, 0.3)), ("drug", onset, entry)]:
        rates = np.array([[-0.4 * factor, 0.4 * factor], [0.5, -0.5]])
        frame = simulate_panel(rates, first, emission, subjects=60, visits=5, seed=rng).to_frame()
        frames.append(frame.assign(subject=arm + frame.subject.astype(str), arm=arm))
        arms.append(
            prevalence({"entry": np.array(first), "rates": rates, "emission": emission}, 2.0)[1]
        )
    panel = hgep.Panel(
        pd.concat(frames, ignore_index=True), "subject", "time", "value", covariates=["arm"]
    )
    return quiet_fit(panel, seed + 1, **SHORT), arms[1] - arms[0]


def contrasts(trials):
    for what, onset in [("contrast, onset halved", 0.5), ("contrast, no effect", 1.0)]:
        covered = []
        for seed in range(trials):
            fit, truth = trial(seed, onset)
            covered.append(
                holds(fit.contrast({"arm": "drug"}, {"arm": "placebo"}, [2.0])[1:], truth)
            )
        yield summarised("2 x 60 x 5", what, covered)
    covered = []
    for seed in range(trials // 4):
        draws = trial(seed, entry=(0.25, 0.75))[0].draws
        well = np.where(draws.entry.sum(axis=1) > 0.1, draws.emissions[:, :, 0], 0).argmax(axis=1)
        lower, upper = np.quantile(
            draws.effects[np.arange(len(well)), 0, well, well], [0.025, 0.975]
        )
        covered.append(lower <= 0 <= upper)
    yield summarised("2 x 60 x 5", "effect on onset, arms differ only at entry", covered)


if __name__ == "__main__":
    keep(
        "coverage",
        (row for part in [answers(72, 6, 200), answers(3, 6, 100), contrasts(200)] for row in part),
    )
