"""The time of each call on a default HGEP fit to 100,000 simulated rows, beside that of the fit.

python -m benchmarks.answers [folder with cases.json]
"""

import json
import sys
import tempfile
import time
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import hgep
from benchmarks.peer import RESULTS


def calls(fit, path: Path) -> dict:
    "Each call by name. Predictions are for as many new times as the panel has rows."
    at = fit.panel.to_frame().assign(time=lambda rows: rows.time + 0.3)

    def drawn(plot):
        return lambda: (plot().figure.canvas.draw(), plt.close("all"))

    return {
        "predict": lambda: fit.predict(at),
        "prevalence": lambda: fit.prevalence(np.linspace(0, 5, 11)),
        "transition_probabilities": lambda: fit.transition_probabilities(1),
        "time_in_level": lambda: fit.time_in_level(5),
        "passage_probabilities": lambda: fit.passage_probabilities(5),
        "passage_times": fit.passage_times,
        "states": fit.states,
        "next_states": fit.next_states,
        "most_probable": lambda: fit.most_probable(0),
        "sample_paths": lambda: fit.sample_paths(0, seed=0),
        "log_score": fit.log_score,
        "simulate": lambda: fit.simulate(seed=0),
        "predictive_check": fit.predictive_check,
        "summary": fit.summary,
        "diagnostics": fit.diagnostics,
        "to_arviz": fit.to_arviz,
        "save": lambda: fit.save(path),
        "load": lambda: hgep.load(path),
        "plot_panel": drawn(fit.plot_panel),
        "plot_subject": drawn(lambda: fit.plot_subject(0)),
        "plot_prevalence": drawn(fit.plot_prevalence),
        "plot_states": drawn(fit.plot_states),
        "plot_traces": drawn(fit.plot_traces),
        "plot_check": drawn(fit.plot_check),
    }


def timed(call):
    "What the call returns, its CPU seconds and its wall seconds."
    cpu, wall = time.process_time(), time.perf_counter()
    return call(), time.process_time() - cpu, time.perf_counter() - wall


if __name__ == "__main__":
    folder = Path(sys.argv[1] if len(sys.argv) > 1 else "../shared/data")
    case = json.loads((folder / "cases.json").read_text())["noisy"]

    def fitted(subjects: int):
        model = case["rates"], case["entry"], case["emission"]
        panel = hgep.datasets.simulate_panel(*model, subjects=subjects, visits=10, seed=0)
        return hgep.HGEP().fit(panel, seed=0, progress=False)

    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "fit.hgep")
        for call in calls(fitted(50), path).values():  # loads the kernels and the libraries
            call()
        fit, *whole = timed(lambda: fitted(10_000))
        rows = {"fit": whole} | {name: timed(call)[1:] for name, call in calls(fit, path).items()}
    table = pd.DataFrame(rows, index=["cpu_seconds", "wall_seconds"]).T.rename_axis("call")
    table["cpu_share"], table["wall_share"] = (table / whole).T.to_numpy()
    table.round(3).to_csv(RESULTS / "answers.csv")
    print(table.round(3).to_string())
