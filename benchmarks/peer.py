"""Fit a panel with R's msm, the peer that the benchmarks are measured against.

msm takes minutes on the larger panels, so each fit is kept in `results/msm/`, under a hash of its
data, its call and the processor. Delete that folder to time msm afresh. Needs R, msm and jsonlite
(Debian: r-cran-msm, r-cran-jsonlite).
"""

import hashlib
import json
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from llvmlite.binding import get_host_cpu_name

RESULTS = Path(__file__).parent / "results"

# Only the call is timed: not R's start, nor reading the file. It includes msm's limits.
SCRIPT = """
suppressMessages(library(msm))
d <- read.csv("panel.csv")
clock <- system.time(fit <- {call})
rates <- qmatrix.msm(fit)
jsonlite::write_json(list(
  cpu_seconds = clock[["user.self"]] + clock[["sys.self"]],
  wall_seconds = clock[["elapsed"]],
  minus2loglik = fit$minus2loglik,
  converged = isTRUE(fit$foundse) && !isTRUE(fit$opt$convergence != 0),
  rates = unname(rates$estimates), lower = unname(rates$L), upper = unname(rates$U),
  hazard_ratios = if (fit$qcmodel$ncovs > 0) lapply(hazard.msm(fit), unname) else list(),
  version = as.character(packageVersion("msm"))
), "fit.json", digits = NA, auto_unbox = TRUE, na = "null")
"""


def r_matrix(matrix) -> str:
    "R's spelling of a matrix."
    rows = (", ".join(f"{x:g}" for x in row) for row in np.asarray(matrix, float))
    return "rbind(" + ", ".join(f"c({row})" for row in rows) + ")"


def run_msm(frame: pd.DataFrame, call: str) -> dict:
    "Time `call`, in which `d` is the frame. Returns seconds, -2 log L, rates and their limits."
    data, processor = frame.to_csv(index=False, float_format="%.12g"), get_host_cpu_name()
    key = hashlib.sha256((data + call + processor).encode()).hexdigest()[:12]
    kept = RESULTS / "msm" / f"{key}.json"
    if not kept.exists():
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "panel.csv").write_text(data)
            Path(folder, "fit.R").write_text(SCRIPT.format(call=call))
            subprocess.run(["Rscript", "fit.R"], cwd=folder, check=True)
            fit = json.loads(Path(folder, "fit.json").read_text())
        kept.parent.mkdir(exist_ok=True)
        record = {"call": call, "rows": len(frame), "processor": processor, **fit}
        kept.write_text(json.dumps(record) + "\n")
    return json.loads(kept.read_text())


def timed_fit(model, panel, repeats: int = 3):
    "Our fit, limits included, and its median CPU seconds once the kernels are loaded."
    fit, seconds = model.fit(panel, seed=0, progress=False), []
    for _ in range(repeats):
        started = time.process_time()
        model.fit(panel, seed=0, progress=False)
        seconds.append(time.process_time() - started)
    return fit, float(np.median(seconds))


def peer_panel(case: dict, subjects: int):
    "A simulated panel from one of the peer models: ten visits each, 0.2 to 1.8 apart."
    from hgep.datasets import simulate_panel

    model = case["rates"], case["entry"], case["emission"]
    return simulate_panel(*model, subjects=subjects, visits=10, gaps=(0.2, 1.8), seed=0)


def _for_msm(panel) -> pd.DataFrame:
    frame = panel.to_frame()
    return frame.assign(value=frame["value"].astype(int) + 1)  # msm numbers states from one


def _moves(case: dict) -> str:
    return r_matrix(np.array(case["rates"]) > 0)


def msm_markov(panel, case: dict) -> dict:
    "msm's Markov model with the case's moves, by its fastest converging settings."
    return run_msm(
        _for_msm(panel),
        f"msm(value ~ time, subject = subject, data = d, qmatrix = {_moves(case)}, "
        'gen.inits = TRUE, opt.method = "fisher")',
    )


def msm_hidden(panel, case: dict) -> dict:
    """msm's hidden model with the case's moves, misreadings and entry, likewise.

    The entry distribution is given, since msm has no analytic gradient when it is estimated.
    """
    misreadings = 0.1 * (np.array(case["emission"]) > 0) * (1 - np.eye(len(case["emission"])))
    return run_msm(
        _for_msm(panel),
        "msm(value ~ time, subject = subject, data = d, "
        f"qmatrix = crudeinits.msm(value ~ time, subject, {_moves(case)}, data = d), "
        f"ematrix = {r_matrix(misreadings)}, initprobs = c({r_matrix([case['entry']])}), "
        "control = list(fnscale = nrow(d), maxit = 1000))",
    )
