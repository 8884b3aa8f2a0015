"""msm's own examples: agreement with its reference values, and time side by side.

python -m benchmarks.msm_examples [folder with cav.csv, psor.csv, fev.csv, msm_reference.json]
"""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.peer import RESULTS, r_matrix, run_msm, timed_fit
from hgep import HiddenMarkov, Markov, Panel

CAV = [(1, 2), (1, 4), (2, 1), (2, 3), (2, 4), (3, 2), (3, 4)]
CAV_TRUE = [(1, 2), (1, 4), (2, 3), (2, 4), (3, 4)]
CAV_MISREAD = [(1, 2), (2, 1), (2, 3), (3, 2)]
PSOR = [(1, 2), (2, 3), (3, 4)]
FEV = [(1, 2), (1, 999), (2, 999)]

FISHER, SCALED = 'opt.method = "fisher"', "control = list(fnscale = nrow(d), maxit = 1000)"


def matrix(pairs, value=1.0):
    "R's matrix of four states with `value` at these pairs."
    table = np.zeros((4, 4))
    table[tuple((np.array(pairs) - 1).T)] = value
    return r_matrix(table)


def cases(folder: Path):
    "For each case: the table, our model and panel, and msm's fastest converging call."
    names = ["cav", "cav_censored", "psor", "fev"]
    cav, censored, psor, fev = (pd.read_csv(folder / f"{name}.csv") for name in names)

    def heart(frame, model, msm, **options):
        call = f"msm(state ~ years, subject = PTNUM, data = d, {msm})"
        return frame, model, Panel(frame, "PTNUM", "years", "state", **options), call

    crude = f"qmatrix = {matrix(CAV)}, gen.inits = TRUE"
    exact, markov = f"{crude}, deathexact = 4, {SCALED}", Markov(CAV)
    yield "cav_plain", *heart(cav, markov, f"{crude}, {FISHER}")
    yield "cav_deathexact", *heart(cav, markov, exact, death=4)
    sets = f"{exact}, censor = 99, censor.states = 1:3"
    yield "cav_censored", *heart(censored, markov, sets, death=4, censored={99: [1, 2, 3]})
    yield "cav_sex", *heart(cav, markov, f"{exact}, covariates = ~sex", death=4, covariates=["sex"])
    yield "cav_age", *heart(cav, markov, f"{exact}, covariates = ~age", death=4, covariates=["age"])
    hidden = f"qmatrix = {matrix(CAV_TRUE, 0.1)}, ematrix = {matrix(CAV_MISREAD, 0.1)}"
    model = HiddenMarkov(allowed=CAV_TRUE, misreadings=CAV_MISREAD, entry=1)
    yield "cav_misc", *heart(cav, model, f"{hidden}, deathexact = 4, {SCALED}", death=4)

    call = f"msm(state ~ months, ptnum, d, qmatrix = {matrix(PSOR)}, gen.inits = TRUE, {FISHER}"
    columns = "ptnum", "months", "state"
    yield "psor_plain", psor, Markov(PSOR), Panel(psor, *columns), call + ")"
    # msm drops a row that lacks a covariate unless it is a subject's last, where none is used.
    covariates, last = ["ollwsdrt", "hieffusn"], ~psor["ptnum"].duplicated(keep="last")
    kept = psor[psor[covariates].notna().all(axis=1) | last]
    kept = kept[kept["ptnum"].duplicated(keep=False)]
    panel = Panel(kept, *columns, covariates=covariates, missing_covariates="carry")
    yield "psor_cov", psor, Markov(PSOR), panel, call + ", covariates = ~ollwsdrt + hieffusn)"

    call = (
        "msm(fev ~ days, ptnum, d, qmatrix = rbind(c(0, 2, 1), c(0, 0, 2), c(0, 0, 0)) / 5000, "
        "deathexact = 3, hmodel = list(hmmNorm(100, 16), hmmNorm(54, 18), hmmIdent(999)), "
        f"{SCALED})"
    )
    model = HiddenMarkov(2, allowed=FEV, entry=1, emission="normal")
    yield "fev_normal", fev, model, Panel(fev, "ptnum", "days", "fev", death=999), call


def worst_errors(fit, reference: dict) -> dict:
    "The largest relative differences from msm's reference values, over what the data determine."
    rates, ratios = fit.rates(), pd.DataFrame(fit.details["hazard_ratios"])
    if "hazard_ratios" in reference:  # msm centres covariates elsewhere, so its rates differ
        errors = [
            row["estimate"]
            / reference["hazard_ratios"][row["covariate"]][
                f"State {row['from']} - State {row['to']}"
            ]["HR"]
            for _, row in ratios[ratios["determined"]].iterrows()
        ]
        return {"hazard_ratio_error": np.abs(np.array(errors) - 1).max()}
    cells = tuple(rates[end].replace(999, 3).to_numpy(int) - 1 for end in ["from", "to"])
    estimate, lower, upper = (
        np.abs(rates[ours] / np.array(reference[theirs])[cells] - 1).max()
        for ours, theirs in [("estimate", "Q"), ("lower", "Q_lower"), ("upper", "Q_upper")]
    )
    return {"rate_error": estimate, "limit_error": max(lower, upper)}


if __name__ == "__main__":
    folder = Path(sys.argv[1] if len(sys.argv) > 1 else "../shared/data")
    references, rows = json.loads((folder / "msm_reference.json").read_text()), []
    for name, frame, model, panel, call in cases(folder):
        (fit, seconds), peer = timed_fit(model, panel), run_msm(frame, call)
        reference = references.get(name, {"minus2loglik": np.nan})
        rows.append(
            {
                "case": name,
                "converged": fit.converged,
                "minus2loglik": round(-2 * fit.log_likelihood, 4),
                "above_reference": -2 * fit.log_likelihood - reference["minus2loglik"],
                "msm_minus2loglik": round(peer["minus2loglik"], 4),
                **(worst_errors(fit, reference) if name in references else {}),
                "cpu_seconds": round(seconds, 4),
                "msm_cpu_seconds": peer["cpu_seconds"],
                "times_faster": round(peer["cpu_seconds"] / seconds),
            }
        )
    table = pd.DataFrame(rows)
    errors = ["above_reference", "rate_error", "limit_error", "hazard_ratio_error"]
    table[errors] = table[errors].map(lambda x: float(f"{x:.2g}"))
    table.to_csv(RESULTS / "msm_examples.csv", index=False)
    print(table.to_string(index=False))
