"""Maximum likelihood beside msm on simulated panels, and alone on a large one.

python -m benchmarks.likelihood [folder with cases.json]
"""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.peer import RESULTS, msm_hidden, msm_markov, peer_panel, timed_fit
from hgep import HiddenMarkov, Markov, Panel
from hgep.datasets import simulate_panel


def pairs(matrix) -> list:
    "The places off the diagonal that hold something."
    return [(j, k) for j, k in np.argwhere(np.array(matrix) > 0).tolist() if j != k]


def row(case: str, model, panel, peer: dict | None = None) -> dict:
    "One line of the table."
    fit, seconds = timed_fit(model, panel)
    ours = {
        "case": case,
        "rows": len(panel),
        "converged": fit.converged,
        "minus2loglik": round(-2 * fit.log_likelihood, 4),
        "cpu_seconds": round(seconds, 4),
    }
    if peer is None:
        return ours
    return ours | {
        "msm_minus2loglik": round(peer["minus2loglik"], 4),
        "msm_cpu_seconds": peer["cpu_seconds"],
        "times_faster": round(peer["cpu_seconds"] / seconds),
    }


def beside_msm(cases: dict):
    "The same moves, misreadings and entry for both."
    markov, hidden = cases["peer_markov"], cases["peer_hidden"]
    entry = dict(enumerate(hidden["entry"]))
    model = HiddenMarkov(misreadings=pairs(hidden["emission"]), entry=entry)
    for subjects in (1000, 10_000):
        panel = peer_panel(markov, subjects)
        yield row("peer_markov", Markov(), panel, msm_markov(panel, markov))
        panel = peer_panel(hidden, subjects)
        yield row("peer_hidden", model, panel, msm_hidden(panel, hidden))


def nine_states():
    "A ladder of nine states with four skips: 20 moves, in two units of time."
    ladder = np.eye(9, k=1) + np.eye(9, k=-1) + np.diag([1, 0, 1, 0, 1, 0, 1], k=2)
    rates = ladder * np.random.default_rng(0).uniform(0.05, 0.8, ladder.shape)
    years = simulate_panel(rates, subjects=30_000, visits=10, seed=0)
    frame = years.to_frame()
    days = Panel(frame.assign(time=frame["time"] * 365.25), "subject", "time", "value")
    for unit, panel in {"years": years, "days": days}.items():
        yield row(f"9 states, 20 moves, in {unit}", Markov(pairs(ladder)), panel)


if __name__ == "__main__":
    folder = Path(sys.argv[1] if len(sys.argv) > 1 else "../shared/data")
    cases = json.loads((folder / "cases.json").read_text())
    table = pd.DataFrame([*beside_msm(cases), *nine_states()]).convert_dtypes()
    table.to_csv(RESULTS / "likelihood.csv", index=False)
    print(table.to_string(index=False))
