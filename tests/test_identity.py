"""Subjects named by several columns, and ids that are shared or typed in two ways."""

import io

import numpy as np
import pandas as pd
import pytest

import hgep
from hgep import DataError, Panel
from hgep.cli import main
from hgep.datasets import nafld2, pbcseq, simulate_panel

KEY = ["site", "id"]
RATES = [[0, 0.1, 0.05], [0.1, 0, 0.1], [0.05, 0.1, 0]]
ORDERS = {
    "by site": lambda frame: frame,
    "newest first": lambda frame: frame[::-1],
    "by id": lambda frame: frame.sort_values(["id", "time"]),
    "by wave": lambda frame: frame.sort_values("time", kind="stable"),
    "shuffled": lambda frame: frame.sample(frac=1, random_state=0),
}


@pytest.fixture(scope="module")
def sites():
    "Two sites that each number 100 simulated patients from 0."
    frame = simulate_panel(RATES, subjects=200, visits=6, seed=0).to_frame()
    site = np.where(frame["subject"] < 100, "Bergen", "Oslo")
    return frame.assign(site=site, id=frame["subject"] % 100, time=np.tile(np.arange(6), 200))


@pytest.mark.parametrize("order", ORDERS.values(), ids=ORDERS)
def test_ids_that_restart_at_each_site_are_refused(sites, order):
    with pytest.raises(DataError, match=r"share an id in 'id'.*subject=.*check_ids=False") as error:
        Panel(order(sites), "id", "time", "value")
    named = str(error.value).split(" in rows ")[1].split(".")[0].split(" and ")
    rows = sites.loc[list(map(int, named))]
    assert (rows["id"].nunique(), rows["value"].nunique()) == (1, 2)
    assert len(Panel(order(sites), KEY, "time", "value").subjects) == 200


@pytest.mark.filterwarnings("ignore:Subjects with several readings")
@pytest.mark.parametrize("order", ORDERS.values(), ids=ORDERS)
def test_two_careless_raters_are_not_two_subjects(sites, order):
    both, rng = pd.concat([sites.assign(id=sites["subject"])] * 2), np.random.default_rng(0)
    slips = rng.random(len(both)) < 0.3
    both["value"] = np.where(slips, rng.integers(3, size=len(both)), both["value"])
    assert len(Panel(order(both), "id", "time", "value").subjects) == 200


@pytest.mark.parametrize("value", ["edema", "log_bili"])
def test_shared_ids_are_found_with_no_time_in_common(value):
    trial = pbcseq()
    trial = trial.assign(years=trial["years"] + trial["id"] / 1000, id=trial["id"] % 156)
    with pytest.raises(DataError, match="share an id"):
        Panel(trial, "id", "years", value)


def test_real_repeats_on_one_day_pass():
    assert "several readings at one time" in Panel(nafld2("hdl"), "id", "days", "value").notes[-1]


@pytest.mark.filterwarnings("error")
def test_a_fit_of_unchecked_ids_still_opens(sites, tmp_path):
    panel = Panel(sites, "id", "time", "value", check_ids=False)
    hgep.MostFrequent().fit(panel).save(tmp_path / "fit.hgep")
    assert hgep.load(tmp_path / "fit.hgep").panel.to_frame().equals(panel.to_frame())


@pytest.mark.parametrize("twin", ["p07", "0P07"])
def test_an_id_typed_in_two_ways_is_refused(twin):
    text = f"id,t,y\nP07,0,a\nP07,1,b\n{twin},2,a\n"
    with pytest.raises(DataError, match=r"of 'id' differ only in .*line 4"):
        hgep.read_panel(io.StringIO(text), "id", "t", "y")
    assert len(hgep.read_panel(io.StringIO(text), "id", "t", "y", check_ids=False).subjects) == 2


def test_twins_are_judged_on_the_whole_key():
    frame = pd.DataFrame({"site": ["Oslo", "Bergen"], "id": ["007", "7"], "t": 0, "y": 1})
    assert len(Panel(frame, KEY, "t", "y").subjects) == 2
    with pytest.raises(DataError, match="differ only in"):
        Panel(frame.assign(site=["Oslo", "oslo"]), KEY, "t", "y")
    with pytest.raises(DataError, match="'site' is empty in row 1"):
        Panel(frame.assign(site=["Oslo", None]), KEY, "t", "y")


def test_a_key_of_two_columns_answers_as_one_column_does(sites, tmp_path):
    one, two = (
        hgep.Markov().fit(Panel(sites, s, "time", "value"), seed=0) for s in ("subject", KEY)
    )
    two.save(tmp_path / "fit.hgep")
    two, later = hgep.load(tmp_path / "fit.hgep"), sites.assign(time=sites["time"] + 0.5)
    assert two.predict(later).equals(one.predict(later))
    assert np.allclose(two.predict(later.astype({"id": str}), given=sites), one.predict(later))
    assert two.most_probable(("Oslo", 3)).equals(one.most_probable(103))
    assert two.sample_paths(["Oslo", "3"], seed=0).equals(one.sample_paths(103, seed=0))
    assert two.log_score().loc[("Oslo", 3)].tolist() == one.log_score().loc[103].tolist()
    for at in (None, later):
        simulated = [fit.simulate(at, seed=0).to_frame()["value"] for fit in (one, two)]
        assert simulated[0].equals(simulated[1])
    assert two.plot_subject(("Oslo", 3)).get_title() == "site Oslo, id 3"
    for unknown in (3, ("Oslo", 100), ("Oslo", 3, 1)):
        with pytest.raises(DataError, match="no subject"):
            two.most_probable(unknown)


@pytest.mark.parametrize(
    ("layout", "text"),
    [
        ("long", "t;ID;Site;y\n0;0.10;A;1,5\n1;0.10;A;2\n0;0.1;A;1\n0;0.1;B;2\n\n;Draft;;\n"),
        ("wide", "site,id,y_0,y_1\nA,0.10,1.5,2\nA,0.1,1,\nB,0.1,2,\n"),
        ("paired", "site,id,t1,y1,t2,y2\nA,0.10,0,1.5,1,2\nA,0.1,0,1,,\nB,0.1,0,2,,\n"),
    ],
)
def test_each_column_of_a_key_is_read_as_an_id(layout, text):
    panel = hgep.read_panel(io.StringIO(text), KEY, "t", "y", layout=layout)
    assert panel.subjects.tolist() == [("A", "0.1"), ("A", "0.10"), ("B", "0.1")]
    assert panel.to_frame()["y"].tolist() == [1, 1.5, 2, 2]


def test_the_command_line_takes_a_key_and_a_reference_level(sites, tmp_path, capsys):
    sites.assign(dose=sites["id"] % 3).to_csv(file := tmp_path / "visits.csv", index=False)
    fit = f"fit {file} --time time --value value --model markov --quiet --out {tmp_path}/fit"
    assert main(f"{fit} --subject id".split()) == 2
    assert "to --subject. If each id is one subject, set --no-check-ids" in capsys.readouterr().err
    dose = "--covariates dose --levels dose=2 dose=0 dose=1"
    assert main(f"{fit} --subject site id {dose}".split()) == 0
    assert hgep.load(tmp_path / "fit").coding.covariate_names == ["dose=0", "dose=1"]
    assert main(f"predict {tmp_path}/fit {file} --given {file}".split()) == 0
    answer = pd.read_csv(io.StringIO(capsys.readouterr().out))
    assert answer[KEY].equals(sites[KEY])
    assert (answer[["0", "1", "2"]].to_numpy().argmax(axis=1) == sites["value"]).all()
