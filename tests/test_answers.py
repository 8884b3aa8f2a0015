"""Every answer of an HGEP, against paths simulated one jump at a time from the same draws."""

import numpy as np
import pandas as pd
import pytest

import hgep
from hgep.draws import entry_at, process_at
from hgep.fitted import thin

HORIZON, START, LAG = 4.0, 1.0, 2.0
TIMES = [0, START, LAG, START + LAG, HORIZON]  # those at which a path's state is kept
PATHS = 6000  # for each draw


@pytest.fixture(scope="module", params=["plain", "covariate"])
def fit(request):
    rates = [[0, 0.5, 0, 0.03], [0.4, 0, 0.4, 0.1], [0, 0.5, 0, 0.3], [0, 0, 0, 0]]
    emission = [[0.9, 0.1, 0, 0], [0.05, 0.9, 0.05, 0], [0, 0.1, 0.9, 0], [0, 0, 0, 1]]
    panel = hgep.datasets.simulate_panel(rates, [0.5, 0.3, 0.2, 0], emission, 150, 6, seed=0)
    frame = panel.to_frame().assign(dose=lambda rows: rows.subject % 3)
    covariates = ["dose"] if request.param == "covariate" else []
    panel = hgep.Panel(frame, "subject", "time", "value", absorbing=3, covariates=covariates)
    with pytest.warns(hgep.ConvergenceWarning):
        fit = hgep.HGEP().fit(panel, seed=0, chains=2, warmup=40, draws=20, progress=False)
    return hgep.Fit("HGEP", fit.coding, panel, thin(fit.draws, 6))


def pick(rng, weights):
    "One column for each row, in proportion to its weights."
    totals = weights.cumsum(axis=1)
    return (totals < rng.random((len(totals), 1)) * totals[:, -1:]).sum(axis=1)


class Paths:
    "Paths of one draw until death, with the covariates of random fitted subjects."

    def __init__(self, rng, fit, index, covariates=None, until=HORIZON):
        process, visits = process_at(fit.draws, index), fit.histories()[1]
        rows = fit.coding.encode_covariates(covariates, visits.covariates[visits.offsets[:-1]])
        profiles, own = np.unique(rows, axis=0, return_inverse=True)
        own = rng.choice(own, PATHS)
        rates = process.rates * np.exp(np.einsum("pc,cjk->pjk", profiles, process.effects))
        rates *= 1 - np.eye(len(process.rates))
        state = pick(rng, np.array([entry_at(process, x) for x in profiles])[own])
        self.rng, self.states = rng, {time: state.copy() for time in TIMES}
        self.stays = np.zeros((PATHS, len(process.rates)))  # up to the horizon
        self.arrivals = np.full(self.stays.shape, np.inf)
        running, start = np.arange(PATHS), np.zeros(PATHS)
        while len(running):
            onward = rates[own[running], state]
            with np.errstate(divide="ignore"):
                end = start + rng.exponential(size=len(running)) / onward.sum(axis=1)
            self.stays[running, state] += end.clip(max=HORIZON) - start.clip(max=HORIZON)
            self.arrivals[running, state] = np.minimum(self.arrivals[running, state], start)
            for time, states in self.states.items():
                states[running[start <= time]] = state[start <= time]
            going = end < until
            running, state, start = running[going], pick(rng, onward[going]), end[going]
        self.shows = np.column_stack([process.emissions, np.arange(len(process.rates)) == 0])
        likeliest = self.shows == self.shows.max(axis=1, keepdims=True)
        self.underlying = np.where(likeliest.sum(axis=1) == 1, likeliest.argmax(axis=1), -1)

    def recorded(self, time):
        return pick(self.rng, self.shows[self.states[time]])

    def time_in_level(self):
        return self.stays @ self.shows

    def arrival(self, level):
        return self.arrivals[:, self.underlying == level].min(axis=1, initial=np.inf)


def simulated(fit, **options):
    rng = np.random.default_rng(1)
    return [Paths(rng, fit, index, **options) for index in range(len(fit.draws.sizes))]


def assert_agrees(estimates, samples):
    "Each draw gives a sample, and the estimates should be the mean of the samples' means."
    mean = np.mean([sample.mean(axis=0) for sample in samples], axis=0)
    variances = [(sample.var(axis=0) + 1 / len(sample)) / len(sample) for sample in samples]
    error = np.sqrt(np.sum(variances, axis=0)) / len(samples)
    assert (np.abs(np.asarray(estimates) - mean) < 4.5 * error).all()


def test_prevalence_and_time_in_level(fit):
    paths = simulated(fit)
    assert_agrees(fit.prevalence(LAG).estimate, [np.eye(4)[p.recorded(LAG)] for p in paths])
    assert_agrees(fit.time_in_level(HORIZON).estimate, [p.time_in_level() for p in paths])
    from_two = [p.time_in_level()[p.recorded(0) == 2] for p in paths]
    assert_agrees(fit.time_in_level(HORIZON, origin=2).estimate, from_two)


def test_transition_probabilities(fit):
    pairs = [(p.recorded(START), p.recorded(START + LAG)) for p in simulated(fit)]
    for origin, rows in fit.transition_probabilities(LAG, START).groupby("from"):
        assert_agrees(rows.estimate, [np.eye(4)[later[first == origin]] for first, later in pairs])


def test_passage_probabilities(fit):
    paths, table = simulated(fit), fit.passage_probabilities(LAG)
    for origin in range(3):
        reached = [
            np.column_stack([p.arrival(b) <= LAG for b in range(4)])[p.arrival(origin) == 0]
            for p in paths
        ]
        assert_agrees(table[table["from"] == origin].estimate, reached)


def test_passage_times(fit):
    one = hgep.Fit("HGEP", fit.coding, fit.panel, thin(fit.draws, 1))  # medians do not average
    (paths,), table = simulated(one, until=2000), one.passage_times().set_index(["from", "to"])
    for origin, level in [(0, 2), (2, 0), (1, 3)]:
        arrivals = paths.arrival(level)[paths.arrival(origin) == 0]
        assert_agrees(table.ever[origin, level], [np.isfinite(arrivals)])
        assert_agrees(table.estimate[origin, level], [arrivals[np.isfinite(arrivals)]])


@pytest.mark.parametrize("fit", ["covariate"], indirect=True)
def test_contrast(fit):
    high, low = (simulated(fit, covariates={"dose": dose}) for dose in (2, 0))
    differences = [a.time_in_level() - b.time_in_level() for a, b in zip(high, low, strict=True)]
    assert_agrees(
        fit.contrast({"dose": 2}, {"dose": 0}, HORIZON, "time_in_level").estimate, differences
    )


def test_prediction_for_a_new_subject(fit):
    "Keep the simulated subjects whose two readings are those of the new one."
    given = pd.DataFrame({"subject": "new", "time": [0, LAG], "value": [0, 1], "dose": 1})
    paths = simulated(fit, covariates={"dose": 1} if fit.coding.covariates else None)
    kept = [(p.recorded(0) == 0) & (p.recorded(LAG) == 1) for p in paths]
    for time in (START, HORIZON):
        chances = fit.predict(pd.DataFrame({"subject": ["new"], "time": [time]}), given).iloc[0]
        assert_agrees(
            chances, [np.eye(4)[p.recorded(time)[k]] for p, k in zip(paths, kept, strict=True)]
        )
    assert_agrees(np.exp(fit.log_score(given).log_score), kept)
