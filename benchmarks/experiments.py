"""The held-out comparisons that the chapter on experiments shows. Every model has its defaults.

python -m benchmarks.experiments [panels to redo; by default all]
"""

import argparse
import warnings

import pandas as pd

from benchmarks.peer import RESULTS
from hgep import HGEP, ConvergenceWarning, HiddenMarkov, Markov, MostFrequent, compare
from hgep.experiments import PANELS

# Five splits leave 59% of the readings unscored, so the small real panels also get a longer run.
SPLITS = {
    "synthetic": [5],
    "simulated MS": [5],
    "RNA": [5, 100],
    "PBC edema": [5, 100],
    "PBC bilirubin": [5, 100],
    "PBC joint": [5, 20],
    "NAFLD HDL": [1],
}


def run(name: str, splits: int) -> pd.DataFrame:
    "All the models that suit one panel."
    panel = PANELS[name]()
    emission = {"log_bili": "normal"} if "log_bili" in panel.values else "categorical"
    models = [kind(emission=emission) for kind in (MostFrequent, HiddenMarkov, HGEP)]
    if len(panel.values) == 1:
        models.insert(1, Markov())
    table = compare(models, panel, repeats=splits).round(6).round({"seconds": 2}).reset_index()
    table.insert(0, "panel", name)
    return table.assign(splits=splits, sequences=len(panel.subjects), rows=len(panel))


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("panels", nargs="*", help=f"some of {list(PANELS)}")
    arguments, file = parser.parse_args(), RESULTS / "experiments.csv"
    warnings.simplefilter("ignore", ConvergenceWarning)  # the table has a column for that
    tables = dict(list(pd.read_csv(file).groupby("panel"))) if file.exists() else {}
    for name in arguments.panels or PANELS:
        tables[name] = pd.concat(run(name, splits) for splits in SPLITS[name])
        print(tables[name].to_string(index=False), flush=True)
        pd.concat([tables[done] for done in PANELS if done in tables]).to_csv(file, index=False)
