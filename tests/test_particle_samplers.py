"""PMCMC and particle Gibbs leave the joint distribution of data and unknowns unchanged.

Each trial draws everything from the prior, with a simulator that shares no code with the samplers,
and then, as in Geweke's test, alternates sweeps with new readings of the paths. If the sweeps are
exact, no statistic changes on average. Trials are independent, so the standard errors need no
allowance for autocorrelation.
"""

import os
import pickle
import shutil
import subprocess
import sys
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

import hgep
from hgep.emissions import FAMILIES, NUMERIC_FAMILIES, draw_emissions, log_marginal
from hgep.franchise import EVENT, History, add_subject, empty_franchise
from hgep.pmcmc import ParticleChain
from hgep.priors import Prior
from hgep.smc import Hyperparameters, possible_endings
from hgep.visits import Outcomes, Readings, Visits, categorical_visits

PRIOR = Prior(
    gamma=1.0,
    log_beta_mean=0.3,
    log_beta_sd=0.5,
    log_eta_mean=-1.5,
    log_eta_sd=0.7,
    ending_rate=5.0,
)
SUBJECTS, SCHEDULE = 3, [0.0, 0.6, 1.5, 1.5, 3.0]
CONSTANTS = {"categorical": [0, 0, 0], "normal": [0, 1, 0.05], "poisson": [1.5, 0.5, 0]}


class Case(NamedTuple):
    families: list[str]
    endings: int = 0  # the first is exactly timed, and with endings comes censoring


CASES = {
    "categorical": Case(["categorical"]),
    "normal": Case(["normal"]),
    "poisson": Case(["poisson"]),
    "death": Case(["categorical"], endings=2),
    "everything": Case(["categorical", "normal", "poisson"], endings=2),
}


def simulate_paths(rng, hyper):
    "Each subject's events as (time, state, table). A row lists the table of each guest."
    dishes, guests, time_in_state, ended = [], {}, {}, {}
    for _ in range(SUBJECTS):
        state, time, events = 0, 0.0, []
        while state >= 0:
            row = guests.setdefault(state, [])
            shapes = ended.setdefault(state, hyper.ending_weights * (state > 0))
            shape = len(row) + hyper.mass + shapes.sum()
            if state:
                wait = (hyper.rate + time_in_state.get(state, 0.0)) * rng.pareto(shape)
                time_in_state[state] = time_in_state.get(state, 0.0) + min(
                    wait, SCHEDULE[-1] - time
                )
                if (time := time + wait) > SCHEDULE[-1]:
                    break
            pick = rng.random() * shape
            if pick >= len(row) + hyper.mass:
                ending = shapes.cumsum().searchsorted(pick - len(row) - hyper.mass)
                shapes[ending] += 1
                state, table = -1 - ending, -1
            else:
                if pick >= len(row):
                    old = int(rng.random() * (len(dishes) + hyper.concentration))
                    dishes.append(dishes[old] if old < len(dishes) else max(dishes, default=0) + 1)
                table = row[int(pick)] if pick < len(row) else len(dishes) - 1
                row.append(table)
                state = dishes[table]
            events.append((time, state, table))
        yield events


def simulate_features(rng, outcomes, emission):
    "What a live state emits."
    parts = []
    for family, own, constants in zip(
        outcomes.family, emission.reshape(-1, 3), outcomes.constants.reshape(-1, 3), strict=True
    ):
        if numeric := NUMERIC_FAMILIES.get(family):
            parts.append(numeric.features(numeric.simulate(rng, own, constants), constants))
        else:
            parts.append(rng.multinomial(1, own))
    return np.concatenate(parts).astype(float)


def simulate_hyperparameters(rng, case):
    concentration = rng.gamma(PRIOR.alpha_shape, 1 / PRIOR.alpha_rate)
    return Hyperparameters(
        concentration,
        rng.gamma(concentration, 1 / PRIOR.gamma),
        rng.lognormal(PRIOR.log_beta_mean, PRIOR.log_beta_sd),
        rng.gamma(PRIOR.ending_shape, 1 / PRIOR.ending_rate, case.endings),
        rng.lognormal(PRIOR.log_eta_mean, PRIOR.log_eta_sd, len(case.families)),
    )


def observe(rng, case, hyper, paths):
    "A history and its visits, with emissions from the prior and readings from those."
    families, endings = case
    codes = np.array([FAMILIES[name] for name in families])
    constants = np.concatenate([CONSTANTS[name] for name in families]).astype(float)
    outcomes = Outcomes(codes, 3 * np.arange(len(codes) + 1), constants)
    states = 1 + max(state for path in paths for _, state, _ in path)
    emissions = draw_emissions(rng, outcomes, np.zeros((states, len(constants))), hyper.eta)
    rows, events, offsets, tables = [], [], [(0, 0)], {-1}
    for path in paths:
        starts, last = [time for time, _, _ in path], path[-1]
        times = [*(t for t in SCHEDULE if t < last[0]), last[0]] if last[1] == -1 else SCHEDULE
        for time, state, table in path:
            row = len(rows) + np.searchsorted(times, time)
            events.append((time, row, state, table not in tables, table, -1))
            tables.add(table)
        for time in times:
            state = path[np.searchsorted(starts, time, "right") - 1][1]
            alive, ended = state > 0, np.arange(endings) == -1 - state
            seen = simulate_features(rng, outcomes, emissions[state]) if alive else 0 * constants
            features = seen.copy()
            if endings and state != -1 and rng.random() < 0.2:  # "alive, or in the second ending"
                alive, ended, seen, features = True, np.arange(endings) == 1, 0 * seen, 0 * seen
            elif endings and features[:2].any() and rng.random() < 0.4:  # "level 0 or 1"
                features[:2] = 1
            rows.append((time, seen, features, alive, ended, state == -1))
        offsets.append((len(rows), len(events)))
    times, seen, *readings = map(np.array, zip(*rows, strict=True))
    row_offsets, event_offsets = np.array(offsets).T.copy()
    covariates = np.zeros((len(rows), 0))
    readings = Readings(*readings, outcomes)
    visits = Visits(row_offsets, times, np.arange(len(rows)), covariates, readings)
    return History(event_offsets, np.array(events, EVENT), seen), visits


def statistics(chain):
    history, hyper, visits = chain.history, chain.hyper, chain.visits
    events = history.events[: history.offsets[-1]]
    franchise = empty_franchise(visits, events["state"].max() + 1, events["table"].max() + 1)
    for subject in range(len(visits.offsets) - 1):
        add_subject(chain.rng, franchise, visits, history, subject)
    outcomes = visits.readings.outcomes
    return {
        "states": franchise.jumps.any(axis=0).sum(),
        "tables": np.log1p(franchise.tables_to.sum()),
        "events": np.log(len(events)),
        "self-jumps": np.log1p(franchise.jumps.trace()),
        "shared entries": (franchise.jumps[0] ** 2).sum(),
        "longest time": franchise.time_in_state.max(),
        "ending times": events["time"][events["state"] < 0].sum(),
        "shared endings": (franchise.endings**2).sum(),
        "level 0": history.seen[:, 0].sum(),
        "fit": sum(log_marginal(outcomes, row, hyper.eta) for row in franchise.emitted),
        "alpha": np.sqrt(hyper.concentration),
        "W": np.sqrt(hyper.mass),
        "W by events": np.sqrt(hyper.mass) * np.log(len(events)),
        "beta": np.log(hyper.rate),
        "beta squared": np.log(hyper.rate) ** 2,
        "eta": np.log(hyper.eta[0]),
        "ending weights": np.sqrt(hyper.ending_weights).sum(),
    }


def largest_drift(label, gibbs, trials=3000, rounds=4):
    "By how many standard errors the mean of a statistic changed, at most."
    case, rng, changes = CASES[label], np.random.default_rng(0), []
    for _ in range(trials):
        hyper = simulate_hyperparameters(rng, case)
        history, visits = observe(rng, case, hyper, list(simulate_paths(rng, hyper)))
        chain = ParticleChain(visits, PRIOR, rng, particles=2, gibbs=gibbs)
        chain.hyper, chain.history = hyper, history
        before = statistics(chain)
        for _ in range(rounds):
            for _ in range(3):
                chain.advance()
            events = chain.history.events[["time", "state", "table"]]
            paths = [events[a:b].tolist() for a, b in pairwise(chain.history.offsets)]
            chain.history, chain.visits = observe(rng, case, chain.hyper, paths)
            chain.endings = possible_endings(chain.visits)
        changes.append([value - before[name] for name, value in statistics(chain).items()])
    errors = np.std(changes, axis=0) / np.sqrt(trials)
    drifts = abs(np.mean(changes, axis=0)) / np.maximum(errors, 1e-12)
    name, drift = list(before)[drifts.argmax()], drifts.max()
    print(f"{label}, gibbs={gibbs}: {name} drifts by {drift:.1f}")
    return drift


@pytest.mark.parametrize("gibbs", [False, True])
@pytest.mark.parametrize("case", ["categorical", "everything"])
def test_joint_distribution(case, gibbs):
    assert largest_drift(case, gibbs, trials=500, rounds=2) < 4


@pytest.mark.slow
@pytest.mark.parametrize("gibbs", [False, True])
@pytest.mark.parametrize("case", CASES)
def test_joint_distribution_at_length(case, gibbs):
    assert largest_drift(case, gibbs) < 4


# Each trap is a list of (module, old text, new text).
TRAPS = {
    "a stale estimate": [
        ("pmcmc", "fresh: History) -> int:", "fresh: History, kept) -> int:"),
        ("pmcmc", "self.gibbs, fresh)", "self.gibbs, fresh, self.kept)"),
        ("pmcmc", "self.room = ", "self.kept = np.zeros(len(visits.offsets)); self.room = "),
        (
            "pmcmc",
            "log_current, chosen = log_estimate, draw_index(rng, swarm.weights)",
            "log_current = log_estimate if proposing or kept[subject] == 0 else kept[subject]; "
            "kept[subject], chosen = log_current, draw_index(rng, swarm.weights) * proposing",
        ),
    ],
    "flags in place of tables": [
        ("franchise", '+= table["guests"] == 0', '+= event["opened"]'),
        ("franchise", 'event["opened"] = franchise.tables[event["table"]]["guests"] == 0', "pass"),
        ("franchise", "if opened and tables", "if tables"),
        ("franchise", "franchise.tables_to[state] == 0", "franchise.jumps[:, state].sum() == 0"),
        ("smc", "shared.tables_to[state] == 0", "shared.jumps[:, state].sum() == 0"),
    ],
    "forgetting the stay so far": [
        (
            "smc",
            "draw_wait(rng, shape, scale)",
            "draw_wait(rng, shape, "
            'scale - particle["clock"] + swarm.events[particle["last_event"]]["time"])',
        ),
    ],
}


@pytest.mark.slow
@pytest.mark.parametrize("trap", TRAPS)
def test_a_planted_trap_is_caught(trap, tmp_path):
    shutil.copytree(Path(hgep.__file__).parent, tmp_path / "hgep")
    for module, old, new in TRAPS[trap]:
        path = tmp_path / "hgep" / f"{module}.py"
        source = path.read_text(encoding="utf-8")
        assert source.count(old) == 1
        path.write_text(source.replace(old, new), encoding="utf-8")
    environment = {**os.environ, "PYTHONPATH": str(tmp_path)}
    trials = "9000" if trap == "a stale estimate" else "2000"  # its bias is the smallest
    report = subprocess.check_output([sys.executable, __file__, trials], env=environment, text=True)
    print(f"{trap}: {report}")
    assert float(report.split()[-1]) > 4


def small_chain(**options):
    rng = np.random.default_rng(1)
    times, codes = rng.exponential(size=(8, 5)).cumsum(axis=1), rng.integers(-1, 3, (8, 5))
    return ParticleChain(categorical_visits(times, codes, 3), Prior(), rng, **options)


def test_room_and_pickling_do_not_change_the_draws():
    roomy, cramped = small_chain(), small_chain()
    roomy.room = {name: 8 * size for name, size in roomy.room.items()}
    cramped.room = dict.fromkeys(cramped.room, 1)
    for _ in range(10):
        cramped = pickle.loads(pickle.dumps(cramped))
        assert roomy.sweep()[1] == cramped.sweep()[1]


def test_a_sparse_prior_does_not_strand_the_chain_in_one_state():
    rng = np.random.default_rng(0)
    levels = rng.integers(3, size=(60, 1)).repeat(5, axis=1)
    visits = categorical_visits(np.tile(np.arange(5.0), (60, 1)), levels, 3)
    chain = ParticleChain(visits, Prior(alpha_rate=1e9), rng)
    chain.warm_up(60)
    # Nobody changes level. Three states give about -66, and two at most about -200.
    assert chain.sweep()[1] > -130


@pytest.mark.parametrize("particles", [1, 0, -3, 2.5, "many"])
def test_bad_particle_counts_are_refused(particles):
    with pytest.raises(ValueError, match="particles"):
        small_chain(particles=particles)


@pytest.mark.filterwarnings("ignore::hgep.ConvergenceWarning")
@pytest.mark.parametrize("sampler", ["pmcmc", "particle_gibbs"])
def test_a_clinical_panel_fits(sampler):
    frame = hgep.datasets.pbcseq(deaths=True).query("id <= 25")
    columns = {"subject": "id", "time": "years", "value": ["edema", "log_bili"], "death": "dead"}
    model, panel = hgep.HGEP(emission={"log_bili": "normal"}), hgep.Panel(frame, **columns)
    settings = {"sampler": sampler, "particles": 8, "warmup": 20, "draws": 20, "progress": False}
    fit, again = (model.fit(panel, seed=0, n_jobs=n_jobs, **settings) for n_jobs in (1, 2))
    assert np.array_equal(fit.draws.rates, again.draws.rates)
    assert 0 < fit.details["acceptance"] < 1
    after_death = frame.query("edema == 'dead'").assign(years=20.0)
    assert np.allclose(fit.predict(after_death)["dead"], 1)
    with pytest.raises(ValueError, match="covariates"):
        model.fit(hgep.Panel(frame, covariates="age", **columns), sampler=sampler)


if __name__ == "__main__":
    largest_drift("categorical", gibbs=False, trials=int(sys.argv[1]))
