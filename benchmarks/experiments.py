"""The held-out comparisons that the chapter on experiments shows.

python -m benchmarks.experiments [--converge] [panels to redo; by default all]
"""

import argparse
import warnings

import pandas as pd

from benchmarks.peer import RESULTS
from hgep import HGEP, ConvergenceWarning, HiddenMarkov, Markov, MostFrequent, compare
from hgep.experiments import PANELS

SHORT_RUN = {"chains": 2, "draws": 200, "n_jobs": 1}
LARGE = 100_000  # a panel with more rows gets one split, and HGEP a time limit


def run(name: str, converge: bool) -> pd.DataFrame:
    "All the models that suit one panel."
    panel = PANELS[name]()
    emission = {"log_bili": "normal"} if "log_bili" in panel.values else "categorical"
    models = [kind(emission=emission) for kind in (MostFrequent, HiddenMarkov, HGEP)]
    if len(panel.values) == 1:
        models.insert(1, Markov())
    large = len(panel) > LARGE
    settings = ({} if converge else SHORT_RUN) | ({"max_time": 300} if large else {})
    table = compare(models, panel, repeats=1 if large else 5, options={"HGEP": settings})
    table = table.round(5).round({"seconds": 2}).reset_index()
    table.insert(0, "panel", name)
    described = ", ".join(f"{key}={value}" for key, value in settings.items()) or "defaults"
    table["settings"] = [described if model == "HGEP" else "defaults" for model in table["model"]]
    return table.assign(sequences=len(panel.subjects), rows=len(panel))


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("panels", nargs="*", help=f"some of {list(PANELS)}")
    parser.add_argument("--converge", action="store_true", help="run HGEP with its defaults")
    arguments, file = parser.parse_args(), RESULTS / "experiments.csv"
    warnings.simplefilter("ignore", ConvergenceWarning)  # the table has a column for that
    tables = dict(list(pd.read_csv(file).groupby("panel"))) if file.exists() else {}
    for name in arguments.panels or PANELS:
        tables[name] = run(name, arguments.converge)
        print(tables[name].to_string(index=False), flush=True)
        pd.concat([tables[done] for done in PANELS if done in tables]).to_csv(file, index=False)
