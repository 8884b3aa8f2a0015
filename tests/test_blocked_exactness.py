"""Joint-distribution (Geweke) tests of the blocked sampler.

Each replicate draws parameters, paths and readings from the model, by explicit stick-breaking that
shares no code with the sampler. It then alternates sweeps with fresh readings. If every move is
exact, the joint distribution stays as it was, so each statistic's mean change is zero.
"""

import numpy as np
import pytest
from scipy.special import gammaln, softmax

from hgep import blocked, hamiltonian
from hgep.blocked import BlockedChain
from hgep.draws import Process
from hgep.effects import ENTRY_ROWS, Effects
from hgep.emissions import CATEGORICAL, NORMAL, POISSON
from hgep.paths import Paths
from hgep.priors import Prior
from hgep.visits import Outcomes, Readings, Visits

PRIOR = Prior(alpha_shape=6.0, alpha_rate=4.0, log_beta_sd=0.5, log_eta_mean=-1.0, log_eta_sd=0.7)
SUBJECTS, TIMES = 4, np.array([0.0, 0.5, 0.5, 1.7, 3.0])
CONSTANTS = {CATEGORICAL: [0.0, 0, 0], NORMAL: [0.0, 1, 1e-3], POISSON: [2.0, 1, 0]}
CASES = {
    "categorical": {},
    "Gibbs steps alone": {"gibbs_alone": True},  # the Hamiltonian move could hide their faults
    "few states active": {"threshold": 0.3},  # so that gaps are often pinned
    "normal": {"family": NORMAL},
    "poisson": {"family": POISSON},
    "censored": {"censored": True},
    "absorbing": {"endings": 1},
    "exact deaths": {"endings": 2, "exact": True},
    "covariates": {"endings": 1, "exact": True, "covariates": 2},
}


def log_gammas(rng, shapes):
    return np.log(rng.gamma(shapes + 1)) - rng.exponential(size=np.shape(shapes)) / shapes


def draw_emission(rng, family, eta):
    if family == NORMAL:
        sd = rng.gamma(1.5, 1 / 0.1) ** -0.5
        return [rng.normal(0, sd / 0.1**0.5), sd, 0]
    if family == POISSON:
        return [rng.gamma(2.0), 0, 0]
    return softmax(log_gammas(rng, np.full(3, eta)))


def draw_features(rng, family, emissions, censored):
    if family == NORMAL:
        z = rng.normal(emissions[:, 0], emissions[:, 1])
        return np.c_[np.ones(len(z)), z, z * z]
    if family == POISSON:
        y = rng.poisson(emissions[:, 0])
        return np.c_[np.ones(len(y)), y, gammaln(y + 1)]
    features = rng.multinomial(1, emissions).astype(float)
    if censored:  # every other visit cannot tell the first two levels apart
        features[::2, :2] = features[::2, :2].sum(axis=1, keepdims=True)
    return features


def with_fresh_readings(rng, visits, states, emissions, exact, censored):
    "Each row gets a reading of its own; every fifth living one is empty."
    outcomes, endings = visits.readings.outcomes, visits.readings.ended.shape[1]
    alive, features = np.r_[True, states >= endings], np.zeros((len(states) + 1, 3))
    measured = alive[1:] & (np.arange(len(states)) % 5 != 3)
    features[1:][measured] = draw_features(
        rng, outcomes.family[0], emissions[states[measured]], censored
    )
    ended = np.r_[-1, states][:, None] == np.arange(endings)
    return visits._replace(readings=Readings(features, alive, ended, ~alive & exact, outcomes))


def chain_from_the_prior(
    rng, family=CATEGORICAL, endings=0, exact=False, covariates=0, censored=False
):
    alpha = rng.gamma(PRIOR.alpha_shape, 1 / PRIOR.alpha_rate)
    beta = rng.lognormal(PRIOR.log_beta_mean, PRIOR.log_beta_sd)
    eta = rng.lognormal(PRIOR.log_eta_mean, PRIOR.log_eta_sd)
    left = np.exp(-np.cumsum(rng.exponential(1 / alpha, 50)))
    live = rng.gamma(alpha, 1 / PRIOR.gamma) * -np.diff(np.r_[1, left])
    weights = np.r_[rng.gamma(PRIOR.ending_shape, 1 / PRIOR.ending_rate, endings), live + 1e-200]
    size, rows = len(weights), ENTRY_ROWS if covariates else 1
    rates = rng.gamma(weights, 1 / beta, (size, size)) * (1 - np.eye(size))
    rates[:endings] = 0
    entry = np.zeros((rows, size))
    entry[:, endings:] = softmax(log_gammas(rng, np.tile(weights[endings:], (rows, 1))), axis=1)
    common = rng.normal(0, PRIOR.effect_sd, covariates)
    by_state = rng.normal(common, PRIOR.effect_spread, (size, covariates))
    by_state[:endings] = rng.normal(0, PRIOR.effect_sd, (endings, covariates))
    on_entry = rng.normal(0, PRIOR.entry_effect_sd, (1 + covariates, rows))

    offsets, times, xs, states, jump_offsets, jump_times, targets = [0], [], [], [], [0], [], []
    for _ in range(SUBJECTS):
        x = rng.choice([-0.7, 0.7], (len(TIMES), covariates))
        state, now = rng.choice(size, p=softmax(np.r_[1, x[0]] @ on_entry) @ entry), 0.0
        for visit, time in enumerate(TIMES):
            while visit and state >= endings:
                owner = np.where(np.arange(size) < endings, np.arange(size), state)
                row = rates[state] * np.exp(by_state[owner] @ x[visit - 1])
                now += rng.exponential() / (row.sum() + 1e-300)
                if now > time:
                    break
                state = rng.choice(size, p=row / row.sum())
                jump_times.append(now)
                targets.append(state)
            now = now if exact and state < endings else time
            times.append(now), xs.append(x[visit]), states.append(state)
            jump_offsets.append(len(targets))
            if state < endings:
                break
        offsets.append(len(times))

    kept = np.unique(np.r_[:endings, states, targets].astype(int))
    states, targets = np.searchsorted(kept, states), np.searchsorted(kept, targets)
    emissions = np.array([draw_emission(rng, family, eta) for _ in kept])
    outcomes = Outcomes(np.array([family]), np.array([0, 3]), np.array(CONSTANTS[family]))
    blank = Readings(None, None, np.zeros((0, endings)), None, outcomes)
    visits = Visits(
        np.array(offsets), np.array(times), np.arange(1, len(times) + 1), np.array(xs), blank
    )
    chain = BlockedChain(
        with_fresh_readings(rng, visits, states, emissions, exact, censored), PRIOR, rng
    )
    chain.alpha, chain.beta, chain.eta = alpha, beta, np.array([eta])
    chain.weights, chain.rest = weights[kept], np.delete(weights, kept).sum()
    chain.effects = Effects(by_state[kept], common, on_entry)
    chain.paths = Paths(states, np.array(jump_offsets), np.array(jump_times, float), targets)
    rates -= np.diag(rates.sum(axis=1))
    chain.process = Process(
        entry[:, kept].copy(), on_entry, rates[np.ix_(kept, kept)], None, emissions
    )
    return chain


def statistics(chain):
    paths, process, visits, endings = chain.paths, chain.process, chain.visits, chain.endings
    firsts, live = paths.states[visits.offsets[:-1]], paths.states >= endings
    exits, features = -np.diag(process.rates), visits.readings.features[1:]
    found = {
        "alpha": chain.alpha,
        "log beta": np.log(chain.beta),
        "log eta": np.log(chain.eta[0]),
        "log mass": np.log(chain.weights[endings:].sum() + chain.rest),
        "first weight": np.log(chain.weights[firsts[0]]),
        "states": len(np.unique(np.r_[paths.states, paths.targets])),
        "jumps": np.log1p(len(paths.targets)),
        "jump times": np.log1p(np.sum(paths.times % 0.5)),
        "same entry": np.mean(firsts[1:] == firsts[0]),
        "entry chance": process.entry[0, firsts].mean(),
        "exit rate": np.sqrt(exits[paths.states[live]]).mean(),
        "spread of exits": np.sqrt(exits[paths.states[live]]).std(),
        "fit": np.tanh((features * process.emissions[paths.states]).sum(axis=1)).mean(),
        "emission": np.log1p(process.emissions[firsts] ** 2).mean(),
    }
    if endings:
        found["ending weight"] = np.log(chain.weights[0])
        found["ending rate"] = np.sqrt(process.rates[paths.states[live], 0]).mean()
    if visits.covariates.shape[1]:
        effects, x = chain.effects, visits.covariates[0]
        shares = softmax(np.r_[1, x] @ effects.entry)
        found["common effect"] = np.mean(effects.common**2)
        found["own effect"] = np.mean((effects.by_state[firsts] - effects.common) ** 2)
        found["ending effect"] = np.mean(effects.by_state[0] ** 2)
        found["effect on death"] = (visits.covariates[:-1] @ effects.by_state[0]) @ ~live[1:]
        found["effect on jumps"] = (visits.covariates[:-1] @ effects.common) @ (
            np.diff(paths.offsets)[1:] > 0
        )
        found["entry effect"] = np.mean(effects.entry**2)
        found["entry fit"] = shares @ process.entry[:, firsts[0]]
    return found


def z_scores(replicates, sweeps=6, gibbs_alone=False, threshold=BlockedChain.threshold, **case):
    "For each statistic, its mean change in standard errors."
    rng, changes = np.random.default_rng(0), []
    exact, censored = case.get("exact", False), case.get("censored", False)
    for _ in range(replicates):
        chain = chain_from_the_prior(rng, **case)
        chain.hamiltonian, chain.threshold = None if gibbs_alone else chain.hamiltonian, threshold
        before = statistics(chain)
        for sweep in range(sweeps):
            if sweep:
                states, emissions = chain.paths.states, chain.process.emissions
                chain.visits = with_fresh_readings(
                    rng, chain.visits, states, emissions, exact, censored
                )
            chain.sweep()
        after = statistics(chain)
        changes.append([after[name] - before[name] for name in before])
    errors = np.std(changes, axis=0) / np.sqrt(replicates) + 1e-12
    return dict(zip(before, np.mean(changes, axis=0) / errors, strict=True))


@pytest.mark.parametrize("replicates", [400, pytest.param(4000, marks=pytest.mark.slow)])
@pytest.mark.parametrize("case", CASES)
def test_sweeps_keep_the_joint_distribution(case, replicates):
    scores = z_scores(replicates, **CASES[case])
    print(case, replicates, "largest |z|:", max(map(abs, scores.values())))
    assert max(map(abs, scores.values())) < 4.2, scores


def wrap(monkeypatch, module, name, position, spoil):
    "Plant a bug: spoil one argument of a function that the sampler calls."
    function = getattr(module, name)

    def spoiled(*arguments):
        return function(
            *arguments[:position], spoil(arguments[position]), *arguments[position + 1 :]
        )

    monkeypatch.setattr(module, name, spoiled)


def twice_the_jumps(evidence):
    return evidence._replace(jumps=2 * evidence.jumps)


BUGS = {
    "tables from twice the jumps": (blocked, "draw_weights", 2, twice_the_jumps),
    "rates from twice the jumps": (blocked, "draw_process", 2, twice_the_jumps),
    "Hamiltonian move with half of beta": (hamiltonian, "propose", 7, lambda beta: beta / 2),
}


@pytest.mark.parametrize("bug", BUGS)
def test_a_planted_bug_is_caught(bug, monkeypatch):
    wrap(monkeypatch, *BUGS[bug])
    scores = z_scores(400, gibbs_alone=BUGS[bug][0] is blocked)
    print(bug, "largest |z|:", max(map(abs, scores.values())))
    assert max(map(abs, scores.values())) > 4.2
