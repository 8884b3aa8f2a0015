"""The answers of a Markov fit against msm's, as the largest relative difference of each.

python -m benchmarks.msm_answers [folder with cav.csv, psor.csv, msm_reference.json]
"""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.msm_examples import cases
from benchmarks.peer import RESULTS


def pairs(fit, msm: dict):
    "For each answer, our figures and msm's."
    times = [1, 5, 10]
    moves = fit.transition_probabilities(times).estimate
    yield "transition_probabilities", moves, [msm["P"][f"t{t}"] for t in times]
    yield "mean_stay", fit.states().mean_stay, msm["sojourn"]["estimates"]
    limits = fit.states()[["lower", "upper"]].T
    yield "mean_stay_limits", limits.to_numpy().ravel(), [msm["sojourn"][end] for end in "LU"]
    onward = np.array(msm["pnext"])[:3]
    table = fit.next_states()
    yield "next_states", table.estimate, onward[table["from"] - 1, table["to"] - 1]
    yield "time_in_level", fit.time_in_level(10, origin=1).estimate, msm["totlos_from1_0_to_10"]
    yield "passage_probabilities", fit.passage_probabilities(10).estimate, msm["passage_prob_by_10"]
    to_last = fit.passage_times().query("to == 4").estimate
    yield "passage_times", to_last, msm["expected_first_passage_to_last_state"]


if __name__ == "__main__":
    folder = Path(sys.argv[1] if len(sys.argv) > 1 else "../shared/data")
    references, rows = json.loads((folder / "msm_reference.json").read_text()), []
    for name, _, model, panel, _ in cases(folder):
        if name in ("cav_plain", "psor_plain", "cav_deathexact"):
            row = {"case": name}
            for answer, ours, theirs in pairs(model.fit(panel, seed=0), references[name]):
                theirs = np.ravel(theirs)
                error = np.abs(np.asarray(ours) - theirs) / np.where(theirs == 0, 1, theirs)
                row[answer] = float(f"{error.max():.2g}")
            rows.append(row)
    table = pd.DataFrame(rows)
    table.to_csv(RESULTS / "msm_answers.csv", index=False)
    print(table.to_string(index=False))
