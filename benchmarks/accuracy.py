"""Held-out log loss of HGEP, with probabilities floored at 1e-4.

A row is held out where `default_rng(split).random(rows) < 0.1`: one split of each simulated panel
of 1,000 x 10, beside the true model's loss, and five of each real one. On the real panels every
level is an ordinary one, so that deaths are held out and scored too. Each fit is 4 x 150 draws.
"""

import numpy as np

from benchmarks.panels import (
    RANDOM_MODELS,
    REAL_PANELS,
    TEST_MODELS,
    keep,
    panel_named,
    quiet_fit,
    true_model,
)
from hgep.draws import plain_process
from hgep.filtering import smooth_states


def losses(name: str, split: int) -> tuple[float, float]:
    panel = panel_named(name, absorbing=[])
    held = np.random.default_rng(split).random(len(panel)) < 0.1
    frame, fit = panel.to_frame()[held], quiet_fit(panel.without(held), seed=split + 1, draws=150)
    seen = np.arange(len(frame)), np.searchsorted(panel.levels, frame[panel.values[0]])

    def loss(probabilities):
        return -np.log(np.maximum(np.asarray(probabilities)[seen], 1e-4)).mean()

    if name in REAL_PANELS:
        return loss(fit.predict(frame)), np.nan
    model = true_model(name)
    truth = plain_process(model["entry"], model["rates"], model["emission"])
    return loss(fit.predict(frame)), loss(
        smooth_states(truth, fit.histories()[1])[held] @ truth.emissions
    )


def rows():
    for name in [*TEST_MODELS, *RANDOM_MODELS, *REAL_PANELS]:
        ours, true = np.mean(
            [losses(name, s) for s in range(5 if name in REAL_PANELS else 1)], axis=0
        )
        yield {"panel": name, "HGEP": ours, "true model": true, "excess": ours - true}


if __name__ == "__main__":
    keep("accuracy", rows())
