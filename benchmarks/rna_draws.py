"""HGEP against the Markov model on other random draws of the RNA panel's sites and leaves.

python -m benchmarks.rna_draws [folder]    needs what scripts/make_rna.py needs
"""

import numpy as np
import pandas as pd

from benchmarks.peer import RESULTS
from hgep import HGEP, Markov, Panel, compare
from scripts.make_rna import (
    choose_species,
    follow_sites,
    gap_free_alignment,
    reconstruct,
    source_folder,
)

SEEDS = range(1, 21)  # 0 gave the panel that ships

if __name__ == "__main__":
    folder = source_folder()
    alignment, columns = gap_free_alignment(folder, list(choose_species(folder)["id"]))
    ancestry, rows = reconstruct(alignment), []
    for seed in SEEDS:
        paths = follow_sites(ancestry, columns, np.random.default_rng(seed))
        table = compare([Markov(), HGEP()], Panel(paths, "site", "distance", "letter"))
        losses, se = table["log_loss"].round(6).to_dict(), round(table["log_loss_se"].max(), 6)
        rows.append({"seed": seed, **losses, "se": se, "converged": table["converged"].all()})
        print(rows[-1], flush=True)
    pd.DataFrame(rows).to_csv(RESULTS / "rna_draws.csv", index=False)
