"""Every call of a fit, on every kind of model, outcome, label and clock."""

import io
import warnings

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import hgep

HOSTILE = ["<script>", "=1+1", "$x^", "_dead $a$"]
RATES = [[0, 0.5, 0, 0.03], [0.4, 0, 0.4, 0.1], [0, 0.5, 0, 0.3], [0, 0, 0, 0]]
SHORT = {"chains": 2, "warmup": 20, "draws": 20}


def clinic() -> pd.DataFrame:
    "Simulated visits with dates, awkward labels, deaths, a measurement, a count and a covariate."
    rows = hgep.datasets.simulate_panel(RATES, [0.6, 0.3, 0.1, 0], None, 60, 6, seed=0).to_frame()
    rows = rows[rows.groupby("subject").value.shift() != 3]
    rng, alive = np.random.default_rng(0), rows.value < 3
    return pd.DataFrame(
        {
            "id": "p" + rows.subject.astype(str),
            "date": pd.Timestamp("2020-01-01")
            + pd.to_timedelta(rows.time * 365, "D").dt.round("s"),
            "grade": np.array(HOSTILE)[rows.value],
            "size": (rows.value + rng.normal(0, 0.5, len(rows))).round(1).where(alive),
            "count": pd.Series(rng.poisson(1 + 2 * rows.value), rows.index).where(alive),
            "arm": np.array(["$a", "<b>"])[rows.subject % 2],
        }
    )


def fitted(name: str) -> hgep.Fit:
    rows, numeric = clinic(), {"size": "normal", "count": "poisson"}
    graded = hgep.Panel(rows, "id", "date", "grade", death=HOSTILE[3], covariates="arm")
    rich = hgep.Panel(rows, "id", "date", ["grade", *numeric], death=HOSTILE[3], covariates="arm")
    measured = hgep.Panel(
        rows.dropna().assign(date=rows.date - rows.date.min()), "id", "date", "size"
    )
    constant = hgep.Panel(
        pd.DataFrame({"id": 1, "date": [0, 1], "grade": "a"}), "id", "date", "grade"
    )
    model, panel, options = {
        "HGEP": (hgep.HGEP(numeric), rich, SHORT),
        "HGEP, measurements only": (hgep.HGEP("normal"), measured, SHORT),
        "HGEP, one level": (hgep.HGEP(), constant, SHORT),
        "GEP": (hgep.GEP(), hgep.Panel(rows, "id", "date", "grade"), SHORT),
        "Markov": (hgep.Markov(), graded, {}),
        "HiddenMarkov": (hgep.HiddenMarkov(2, emission=numeric, starts=2), rich, {}),
        "MostFrequent": (hgep.MostFrequent(), graded, {}),
    }[name]
    with warnings.catch_warnings(action="ignore", category=hgep.ConvergenceWarning):
        return model.fit(panel, seed=0, progress=False, **options)


NAMES = [
    "HGEP",
    "HGEP, measurements only",
    "HGEP, one level",
    "GEP",
    "Markov",
    "HiddenMarkov",
    "MostFrequent",
]
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.fixture(scope="module", params=NAMES)
def fit(request):
    return fitted(request.param)


def test_cohort_answers_add_up(fit):
    for value in fit.panel.values:
        shares = fit.prevalence([0, 300], value=value)
        assert np.allclose(shares.groupby("time").estimate.sum(), 1)
        assert ((shares.lower <= shares.estimate) & (shares.estimate <= shares.upper)).all()
        assert np.isclose(
            fit.time_in_level(pd.Timedelta(days=300), value=value).estimate.sum(), 300
        )
        moves = fit.transition_probabilities(100, start=50, value=value)
        assert np.allclose(moves.groupby("from").estimate.sum(), 1)
        assert len(fit.passage_times(value=value)) == len(moves)
        assert not (fit.passage_probabilities(100, value=value).estimate > 1).any()
    assert np.isclose(fit.states().share.sum(), 1)
    onward = fit.next_states().groupby("from").estimate.sum()
    assert np.allclose(onward[onward > 0], 1)


def test_subject_answers(fit):
    frame, subject = fit.panel.to_frame(), fit.panel.subjects[0]
    at = frame.sample(frac=1, random_state=0)
    for outcome in fit.coding.outcomes:
        predicted = fit.predict(at, value=outcome.name)
        assert predicted.index.equals(at.index)
        if outcome.family == "categorical":
            assert np.allclose(predicted.sum(axis=1), 1)
        else:
            measured = at[outcome.name].dropna()
            band = predicted.loc[measured.index]
            assert measured.between(band.lower, band.upper).mean() > 0.9
    own = frame[frame.id == subject]
    assert np.allclose(fit.predict(own, given=own), fit.predict(own))
    paths = fit.sample_paths(subject, 5, seed=0)
    assert (paths.groupby("path").start.min() == own.date.min()).all()
    assert fit.most_probable(subject).time.is_monotonic_increasing
    assert np.isfinite(fit.log_score()).all(axis=None)


def test_simulated_panels_are_read_like_the_fitted_one(fit):
    for at in (None, fit.panel.to_frame()):
        simulated = fit.simulate(at, seed=0)
        assert simulated.subjects.equals(fit.panel.subjects)
        assert simulated.to_frame().equals(fit.simulate(at, seed=0).to_frame())
        assert np.isfinite(fit.log_score(simulated).log_score).all()


def test_a_fit_without_its_data_still_answers(fit, tmp_path):
    fit.save(tmp_path / "fit.hgep", data=False)
    bare, rows = hgep.load(tmp_path / "fit.hgep"), fit.panel.to_frame()
    pd.testing.assert_frame_equal(bare.predict(rows, given=rows), fit.predict(rows))
    pd.testing.assert_frame_equal(bare.states(), fit.states())
    assert bare.converged == fit.converged
    assert fit.model in bare.summary()
    with pytest.raises(hgep.DataError, match="without its subjects' data"):
        bare.predict(rows)


def test_plots_draw_and_labels_stay_text(fit):
    value = fit.panel.values[-1]
    plots = [fit.plot_panel(), fit.plot_prevalence(), fit.plot_states(), fit.plot_check()]
    plots += [fit.plot_subject(fit.panel.subjects[0], value=value)]
    plots += [fit.plot_traces()] if fit.log_likelihoods is not None else []
    for ax in plots:
        ax.figure.savefig(io.BytesIO(), dpi=20)  # Matplotlib raises here on broken mathematics
    if fit.coding.endings:
        shown = {text.get_text() for text in plots[1].get_legend().get_texts()}
        assert {text.replace("\\$", "$").lstrip("\u200b") for text in shown} == set(HOSTILE)
        assert "&lt;script&gt;" in fit._repr_html_()
    assert "<script>" not in fit._repr_html_()
    plt.close("all")


@pytest.mark.parametrize("fit", ["Markov"], indirect=True)
@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda fit: fit.prevalence(-1), "not negative"),
        (lambda fit: fit.prevalence([]), "times must"),
        (lambda fit: fit.prevalence("2020-01-01"), "since a subject's first row"),
        (lambda fit: fit.prevalence(1e30), "too long"),
        (lambda fit: fit.prevalence(1, {"age": 3}), "no covariate 'age'"),
        (lambda fit: fit.prevalence(1, {"arm": "c"}), "must be one of"),
        (lambda fit: fit.prevalence(1, value="size"), "no outcome 'size'"),
        (lambda fit: fit.prevalence(1, cuts=[1]), "categorical"),
        (lambda fit: fit.simulate([0, 1]), "must be a DataFrame"),
        (lambda fit: fit.mean_value(1), "no mean"),
        (lambda fit: fit.time_in_level(1, origin="x"), "no level 'x'"),
        (lambda fit: fit.transition_probabilities(1, start=[0, 1]), "single time"),
        (lambda fit: fit.most_probable("nobody"), "no subject 'nobody'"),
        (lambda fit: fit.most_probable("p0", "2019-01-01"), "before the subject's first row"),
    ],
)
def test_bad_questions_get_a_reason(fit, call, message):
    with pytest.raises(hgep.DataError, match=message):
        call(fit)


def test_times_on_the_panels_own_clock_draw_a_warning():
    rows = hgep.datasets.simulate_panel([[0, 1], [1, 0]], seed=0).to_frame()
    fit = hgep.Markov().fit(hgep.Panel(rows.assign(time=rows.time + 1980), *rows.columns))
    with pytest.warns(UserWarning, match="Is 1985 a value of 'time'"):
        fit.prevalence([1985, 1990])
    with pytest.warns(UserWarning, match="start= counts from"):
        fit.transition_probabilities(1, start=1985)
    with warnings.catch_warnings(action="error"):
        fit.prevalence(100), fit.prevalence([0, 1985]), fit.prevalence(1e4)


def test_an_origin_that_no_state_has_gets_a_reason():
    fit = fitted("MostFrequent")
    rarest = fit.prevalence(0).set_index("level").estimate.drop(HOSTILE[3]).idxmin()
    with pytest.raises(hgep.DataError, match="no state of the fit has that level"):
        fit.time_in_level(100, origin=rarest, underlying=True)


def test_a_history_that_the_model_forbids_is_refused():
    panel = hgep.datasets.simulate_panel(
        [[0, 1], [0, 0]], [1, 0], None, 30, 3, seed=0, absorbing=[]
    )
    fit = hgep.Markov(allowed=[(0, 1)]).fit(panel, seed=0)
    given = pd.DataFrame({"subject": 1, "time": [0, 1], "value": [1, 0]})
    with pytest.raises(hgep.DataError, match=r"no chance .* row 1"):
        fit.predict(given, given=given)
    assert fit.log_score(given).log_score.iloc[0] == -np.inf


@pytest.mark.parametrize("fit", ["Markov"], indirect=True)
def test_the_dead_stay_dead(fit):
    dates = pd.to_datetime(["2020-01-01", "2020-06-01", "2020-03-01"])
    given = pd.DataFrame(
        {"id": [1, 1, 2], "date": dates, "grade": [HOSTILE[i] for i in (0, 3, 3)], "arm": "$a"}
    )
    at = pd.DataFrame(
        {"id": [1, 2, 1], "date": pd.to_datetime(["2020-06-01", "2025-01-01", "2020-05-31"])}
    )
    assert fit.predict(at, given)[HOSTILE[3]].tolist() == [1, 1, 0]
