"""compare keeps held-out values from the fits, and its scores do not depend on the workers."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from hgep import DataError, HiddenMarkov, Markov, MostFrequent, Panel, compare
from hgep.datasets import pbcseq, simulate_panel
from hgep.evaluation import held_out_rows

RATES = [[0, 0.5, 0.1], [0.3, 0, 0.3], [0.1, 0.4, 0]]


class Spy:
    "A baseline that remembers what it was shown."

    def __init__(self, emission="categorical"):
        self.emission, self.frames, self.fits = emission, [], []

    def fit(self, panel, **options):
        self.frames.append(panel.to_frame())
        self.fits.append(MostFrequent(self.emission).fit(panel, **options))
        return self.fits[-1]


def test_models_see_the_same_splits_and_every_death():
    panel = Panel(pbcseq(deaths=True, survivors=False), "id", "years", "edema", death="dead")
    a, b = Spy(), Spy()
    table = compare({"a": a, "b": b}, panel, holdout=0.3, repeats=2)
    assert all(x.equals(y) for x, y in zip(a.frames, b.frames, strict=True))
    assert not a.frames[0].equals(a.frames[1])
    assert sum(frame["edema"].isna().sum() for frame in a.frames) == table.loc["a", "held_out"]
    assert all((frame["edema"] == "dead").sum() == 140 for frame in a.frames)
    assert table["log_loss_se"].max() < 1e-6  # pairing cancels all the noise


def test_held_out_values_do_not_reach_a_fit():
    frame, spies = pbcseq(), [Spy("normal"), Spy("normal")]
    rows = held_out_rows(Panel(frame, "id", "years", "log_bili"), 0.1, seed=0)
    changed = frame.assign(log_bili=frame["log_bili"] + 50 * frame.index.isin(rows))
    tables = [
        compare([spy], Panel(data, "id", "years", "log_bili"), repeats=1)
        for spy, data in zip(spies, [frame, changed], strict=True)
    ]
    assert spies[0].fits[0].coding == spies[1].fits[0].coding
    assert spies[0].fits[0].log_likelihood == spies[1].fits[0].log_likelihood

    kept, hidden = frame["log_bili"].drop(rows), frame["log_bili"][rows]
    expected = -stats.norm.logpdf(hidden, kept.mean(), kept.std(ddof=0)).mean()
    assert tables[0]["log_loss"].item() == pytest.approx(expected)
    assert tables[0][["error", "brier"]].isna().all(axis=None)


def scores(**options):
    panel = simulate_panel(RATES, subjects=40, seed=0)
    return compare([Markov(), HiddenMarkov(2)], panel, repeats=2, **options).drop(columns="seconds")


def test_processes_give_the_same_scores():
    pd.testing.assert_frame_equal(scores(), scores(n_jobs=2))


def test_one_of_several_outcomes_can_be_scored():
    frame = pbcseq()
    frame.loc[::3, "edema"] = np.nan
    panel, model = Panel(frame, "id", "years", ["bili", "edema"]), MostFrequent({"bili": "normal"})
    both, edema = (compare([model], panel, value=value).iloc[0] for value in (None, "edema"))
    assert both["error"] == edema["error"] and both["held_out"] > edema["held_out"]
    assert edema["log_loss"] < 1 < both["log_loss"]


def test_comparisons_that_mean_nothing_are_refused():
    panel = simulate_panel(RATES, subjects=3, visits=3, seed=0)
    with pytest.raises(DataError, match="a density and others a probability"):
        compare([Markov(), HiddenMarkov(2, emission="normal")], panel)
    with pytest.raises(DataError, match="No observation was held out"):
        compare([Markov()], panel, holdout=1e-9)
    with pytest.raises(ValueError, match="holdout="):
        compare([Markov()], panel, holdout=10)
    with pytest.raises(TypeError, match="takes models"):
        compare([Markov], panel)
