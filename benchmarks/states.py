"""How often `fit.states()` finds the true number of states, in simulated panels of 1,000 x 10.

The search starts from one draw, so the fits are short: two chains of 50 draws after warm-up.

python -m benchmarks.states [folder with cases.json] [panels for each model]
"""

import json
import sys
import time
import warnings
from collections import Counter
from pathlib import Path

import pandas as pd

import hgep
from benchmarks.peer import RESULTS

if __name__ == "__main__":
    warnings.simplefilter("ignore", hgep.ConvergenceWarning)
    folder = Path(sys.argv[1] if len(sys.argv) > 1 else "../shared/data")
    panels = int(sys.argv[2]) if len(sys.argv) > 2 else 20
    cases, rows = json.loads((folder / "cases.json").read_text()), []
    for name in ["markov", "noisy", "relapse"]:
        model, found, seconds = [cases[name][k] for k in ("rates", "entry", "emission")], [], []
        for seed in range(panels):
            panel = hgep.datasets.simulate_panel(*model, subjects=1000, visits=10, seed=seed)
            fit = hgep.HGEP().fit(panel, seed=seed, chains=2, draws=50, n_jobs=1, progress=False)
            started = time.process_time()
            found.append(len(fit.states()))
            seconds.append(time.process_time() - started)
        rows.append(
            {
                "model": name,
                "true_states": len(model[0]),
                "panels": panels,
                "right": found.count(len(model[0])),
                "found": ", ".join(f"{k} in {n}" for k, n in sorted(Counter(found).items())),
                "median_cpu_seconds": round(pd.Series(seconds).median(), 2),
            }
        )
        print(rows[-1], flush=True)
    pd.DataFrame(rows).to_csv(RESULTS / "states.csv", index=False)
