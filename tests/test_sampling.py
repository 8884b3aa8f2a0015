"""HGEP and GEP as users call them: awkward panels, invariance, seeds and stopping."""

import _thread
import signal
import threading
import time
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy.linalg import expm

import hgep
from hgep.datasets import simulate_panel
from hgep.draws import plain_process
from hgep.filtering import smooth_states

pytestmark = pytest.mark.filterwarnings("ignore::hgep.ConvergenceWarning")

RATES = np.array([[-0.4, 0.3, 0.1], [0.3, -0.6, 0.3], [0.1, 0.4, -0.5]])
MISREADING = 0.85 * np.eye(3) + 0.05
QUICK = {"seed": 0, "chains": 2, "warmup": 60, "draws": 60, "progress": False}


def panel_of(frame, **options):
    return hgep.Panel(frame, subject="subject", time="time", value="value", **options)


@pytest.fixture(scope="module")
def panel():
    return simulate_panel(RATES, None, MISREADING, subjects=60, visits=6, seed=1)


def test_held_out_loss_is_near_the_true_models():
    whole = simulate_panel(RATES, None, MISREADING, subjects=500, seed=2)
    held = np.random.default_rng(2).random(len(whole)) < 0.1
    frame, fit = whole.to_frame()[held], hgep.HGEP().fit(whole.without(held), **QUICK)
    truth = plain_process(np.full(3, 1 / 3), RATES, MISREADING)
    best = smooth_states(truth, fit.histories()[1])[held] @ MISREADING
    seen = np.arange(len(frame)), frame.value.to_numpy(int)
    assert np.log(best[seen] / fit.predict(frame).to_numpy()[seen]).mean() < 0.015


def test_units_origin_order_and_labels_do_not_matter(panel):
    frame = panel.to_frame()
    changed = frame.assign(
        subject="no. " + (997 * frame.subject % 101).astype(str),
        time=pd.Timestamp("2001-02-03") + pd.to_timedelta(365.25 * frame.time, unit="D"),
        value=frame.value.map({0: "z", 1: "a", 2: "m"}),
    ).sample(frac=1, random_state=0)

    def predictions(table, columns):
        fits = (hgep.HGEP().fit(panel_of(table), **{**QUICK, "seed": seed}) for seed in range(6))
        return np.array([fit.predict(table).sort_index()[columns] for fit in fits])

    one, other = predictions(frame, [0, 1, 2]), predictions(changed, ["z", "a", "m"])
    monte_carlo = (one.var(axis=0, ddof=1) + other.var(axis=0, ddof=1)).mean() / 6
    assert ((one.mean(axis=0) - other.mean(axis=0)) ** 2).mean() < 9 * monte_carlo


def test_one_seed_gives_one_result_on_any_number_of_threads(panel):
    one, two = (hgep.HGEP().fit(panel, seed=3, progress=False, n_jobs=n) for n in (1, 2))
    assert one.converged
    assert np.array_equal(one.draws.rates, two.draws.rates)


def test_a_very_long_sequence_fits_in_little_memory():
    panel = simulate_panel(RATES, None, MISREADING, subjects=1, visits=20_000, seed=0)
    hgep.HGEP().fit(panel, **{**QUICK, "warmup": 1, "draws": 1})  # compiles
    tracemalloc.start()
    fit = hgep.HGEP().fit(panel, **{**QUICK, "chains": 1, "warmup": 100, "draws": 20})
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6
    stationary = expm(1000 * RATES)[0] @ MISREADING
    assert np.allclose(fit.prevalence([500.0]).estimate, stationary, atol=0.05)


def test_independent_values_are_predicted_by_their_shares(panel):
    rng, shares = np.random.default_rng(0), [0.6, 0.3, 0.1]
    frame = panel.to_frame().assign(value=rng.choice(3, len(panel), p=shares))
    forecast = (
        hgep.HGEP().fit(panel_of(frame), **QUICK).predict(frame.assign(time=frame.time + 0.1))
    )
    assert np.abs(forecast - shares).to_numpy().mean() < 0.05


@pytest.mark.parametrize("model", [hgep.HGEP(), hgep.GEP()], ids=["HGEP", "GEP"])
def test_one_gap_of_ten_thousand_usual_gaps(model, panel):
    frame = panel.to_frame()
    usual = model.fit(panel, **QUICK).transition_probabilities(0.6)
    frame.loc[len(frame) - 1, "time"] += 6000
    fit = model.fit(panel_of(frame), **QUICK)
    assert np.isfinite(fit.predict(frame)).all(axis=None)
    change = fit.transition_probabilities(0.6).estimate - usual.estimate
    assert (change.abs() < (usual.upper - usual.lower) / 2).all()


def test_fast_switching_is_not_mistaken_for_noise():
    panel = simulate_panel([[0, 100], [100, 0]], subjects=400, gaps=1.0, seed=0)
    moves = hgep.HGEP().fit(panel, **QUICK).transition_probabilities(0.001)
    assert moves.estimate[0] > 0.7  # the truth is 0.91, and noise would give 0.5


def test_out_of_time_it_returns_what_it_has_and_warns():
    panel = simulate_panel(RATES, None, MISREADING, subjects=2000, seed=0)
    with pytest.warns(hgep.ConvergenceWarning, match="max_time"):
        fit = hgep.HGEP().fit(panel, seed=0, max_time=0.01, progress=False)
    assert not fit.converged
    assert np.isclose(fit.prevalence([1.0]).estimate.sum(), 1)


def test_ctrl_c_keeps_the_draws_so_far(panel, monkeypatch, request):
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)  # background jobs ignore it
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, handler))
    advance, interrupted = hgep.chains._advance, threading.Event()

    def advance_then_interrupt(runner, *others):
        if runner.sweeps > 50 and not interrupted.is_set():
            interrupted.set()
            _thread.interrupt_main()
            time.sleep(0.1)
        return advance(runner, *others)

    monkeypatch.setattr(hgep.chains, "_advance", advance_then_interrupt)
    fit = hgep.HGEP().fit(panel, seed=0, warmup=10, draws=10**6, max_time=20, progress=False)
    assert fit.details["stopped_by"] == "Ctrl-C"
    assert len(fit.draws.sizes) >= 4


def test_gep_refuses_two_levels_at_one_time():
    frame = pd.DataFrame({"subject": 1, "time": [0, 1, 1, 2], "value": list("aaba")})
    with pytest.raises(hgep.DataError, match=r"'value'.*rows 1 and 2"):
        hgep.GEP().fit(panel_of(frame))


@pytest.mark.parametrize(
    "setting", [{"chains": 0}, {"draws": 2.5}, {"max_time": -1}, {"sampler": "x"}]
)
def test_bad_settings_are_named(panel, setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        hgep.HGEP().fit(panel, **setting)
