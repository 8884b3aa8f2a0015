"""An HGEP's survival curve on msm's heart transplant panel, beside Kaplan-Meier's.

python -m benchmarks.survival [folder with cav.csv]
"""

import sys
import warnings
from pathlib import Path

import pandas as pd
from scipy import stats

import hgep
from benchmarks.peer import RESULTS

YEARS = [5, 10, 15]

if __name__ == "__main__":
    cav = pd.read_csv(Path(sys.argv[1] if len(sys.argv) > 1 else "../shared/data") / "cav.csv")
    fit = hgep.HGEP().fit(
        hgep.Panel(cav, "PTNUM", "years", "state", death=4), seed=0, progress=False
    )
    dead, last = fit.prevalence(YEARS).query("level == 4"), cav.groupby("PTNUM").tail(1)
    curve = stats.ecdf(stats.CensoredData.right_censored(last.years, last.state != 4)).sf
    with warnings.catch_warnings(action="ignore"):  # they are undefined before the first death
        limits = curve.confidence_interval()
    year_after = last[last.state == 4].assign(years=lambda rows: rows.years + 1)
    table = pd.DataFrame(
        {
            "years": YEARS,
            "hgep": 1 - dead.estimate.to_numpy(),
            "lower": 1 - dead.upper.to_numpy(),
            "upper": 1 - dead.lower.to_numpy(),
            "kaplan_meier": curve.evaluate(YEARS),
            "km_lower": limits.low.evaluate(YEARS),
            "km_upper": limits.high.evaluate(YEARS),
        }
    ).round(3)
    table["alive_after_death"] = fit.predict(year_after).drop(columns=4).sum(axis=1).max()
    table["converged"] = fit.converged
    table.to_csv(RESULTS / "survival.csv", index=False)
    print(table.to_string(index=False))
