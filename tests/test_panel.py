"""The rules of a panel, on awkward tables."""

import datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hgep import DataError, Panel
from hgep.coding import Coding
from hgep.datasets import pbcseq


def table(*histories, **columns):
    rows = [(s, t, y) for s, history in enumerate(histories) for t, y in enumerate(history)]
    return pd.DataFrame(rows, columns=["id", "t", "y"]).assign(**columns)


def panel(frame, value="y", **options):
    return Panel(frame, "id", "t", value, **options)


def features(coding, visits):
    encoded = coding.encode(visits)
    return encoded.readings.features[encoded.reading].tolist()


cell = st.sampled_from([None, 0, 1, "a"])


@pytest.mark.filterwarnings("ignore:Subjects with several readings")
@settings(max_examples=50, derandomize=True, deadline=None, database=None)
@given(
    st.lists(
        st.tuples(st.integers(0, 2), st.integers(0, 2), cell, cell, st.integers(0, 1)), max_size=12
    ),
    st.randoms(use_true_random=False),
)
def test_row_order_changes_nothing(rows, random):
    rows = [*rows, (0, 0, 0, 0, 0), (0, 0, 1, 1, 1)]
    encoded = []
    for order in [rows, random.sample(rows, len(rows))]:
        frame = pd.DataFrame(order, columns=["id", "t", "y", "z", "x"])
        visits = panel(frame, ["y", "z"], covariates="x", gaps=False)
        encoded.append(Coding.of(visits).encode(visits))
    assert all(map(np.array_equal, encoded[0][:4], encoded[1][:4]))
    assert np.array_equal(encoded[0].readings.features, encoded[1].readings.features)


@pytest.mark.parametrize(
    "times",
    [
        pd.to_datetime(["2024-03-30 12:00", "2024-04-01 01:00"]).tz_localize("Europe/Oslo"),
        [datetime.datetime(1900, 1, 1), datetime.datetime(1900, 1, 2, 12)],
        pd.to_timedelta([1, 37], unit="h"),
        pd.period_range("2024-01-01", periods=37, freq="h")[::36],
        pd.array([2, 3.5], "Float32"),
        ["2", "3.5"],
    ],
)
def test_kinds_of_time(times):
    frame = table("ab", t=times)
    assert panel(frame).elapsed.tolist() == [0, 1.5]
    assert panel(frame).locate(frame)[1].tolist() == [0, 1.5]


@pytest.mark.parametrize(
    ("values", "levels"),
    [
        ([2.0, None, 1.0], [1, 2]),
        (pd.array([True, None, False]), [False, True]),
        (np.float32([0.1, 0.2, 0.1]), [0.1, 0.2]),
        (pd.Categorical(["lo", "hi", "lo"], ["lo", "hi"]), ["lo", "hi"]),
        (pd.cut([11, 3, 3], [0, 5, 20]), [pd.Interval(0, 5), pd.Interval(5, 20)]),
        ([(1, 2), (0, 1), (0, 1)], [(0, 1), (1, 2)]),
    ],
)
def test_kinds_of_level(values, levels):
    visits = panel(table("abc", y=values))
    coding = Coding.of(visits)
    assert visits.levels == list(coding.outcome().levels) == levels
    assert Coding.from_json(coding.to_json()) == coding


def test_the_users_table_is_neither_changed_nor_shared():
    frame = table("abd", x=[1, None, 2])
    before = frame.copy()
    visits = panel(frame, covariates="x", missing_covariates="carry", relabel={"a": "b"})
    visits.without([0])
    assert frame.equals(before)
    frame.loc[0, "t"] = 99
    assert visits.to_frame().to_numpy().tolist() == [[0, 0, "b", 1], [0, 1, "b", 1], [0, 2, "d", 2]]


def test_death_is_absorbing_by_default():
    visits = Panel(pbcseq(deaths=True), "id", "years", "edema")
    assert visits.endings == (("edema", "dead", False),)
    assert "absorbing" in visits.notes[0]
    assert not Panel(pbcseq(), "id", "years", "edema").endings
    assert not Panel(pbcseq(deaths=True), "id", "years", "edema", absorbing=[]).endings


def test_two_visits_each_cannot_show_that_a_level_absorbs():
    assert not panel(table(*["ab", "aa"] * 50)).endings


def test_a_measurement_of_the_last_wave_is_no_ending():
    values = np.random.default_rng(0).normal(size=(200, 8))
    values[:20, -1] = 0.25
    assert not panel(table(*values)).endings
    values[20:40, -1] = 999
    assert [ending.level for ending in panel(table(*values)).endings] == [999]
    died = [[*history[: 2 + i % 5], 0] for i, history in enumerate(values[40:60])]
    assert [ending.level for ending in panel(table(*died, *values[60:])).endings] == [0]


def test_shared_ids_that_are_too_few_to_test_are_reported():
    sites = pd.concat([table(*["abab"] * 6), table(*["aabb"] * 5)], ignore_index=True)
    with pytest.warns(UserWarning, match=r"\(5, as in rows 0 and 24\).*share an id in 'id'"):
        panel(sites)


@pytest.mark.filterwarnings("error")
def test_a_repeated_reading_is_noted():
    assert "rows 1 and 2" in panel(table("abb", t=[0, 1, 1])).notes[0]
    assert not panel(table("abd", t=[0, 1, 1]), death="d").notes
    assert not panel(table(["a", None], t=0, z=[None, 1]), ["y", "z"]).notes


def test_levels_make_a_covariate_categorical_and_choose_its_reference():
    frame = table("ab", "ab", "ba", dose=[1, 1, 2, 2, 3, None])
    options = {"covariates": "dose", "missing_covariates": "carry"}
    visits = panel(frame, levels={"dose": [3, 1, 2]}, **options)
    assert Coding.of(visits).covariate_names == ["dose=1", "dose=2"]
    assert visits.to_frame()["dose"].tolist() == [1, 1, 2, 2, 3, 3]
    with pytest.raises(DataError, match="'dose' has 2 in rows 2 and 3, but its levels are 3 and 1"):
        panel(frame, levels={"dose": [3, 1]}, **options)


def test_later_tables_may_spell_the_columns_otherwise():
    frame = table("ab", "bb", first_dose=[1, 1, 2, 2])
    visits = panel(frame, covariates="first_dose")
    coding, other = Coding.of(visits), frame.set_axis(["ID", "T", "Y", "First dose"], axis=1)
    assert visits.locate(other)[1].tolist() == [0, 1, 0, 1]
    assert features(coding, other) == features(coding, visits)
    given = Panel(other, "ID", "T", "Y", covariates="First dose")
    assert features(coding, given) == features(coding, visits)
    assert coding.encode_covariates({"First dose": 2}).tolist() == [[1]]


def test_a_censoring_code_is_no_ending():
    visits = panel(table(*["abab?"] * 20), censored={"?": ["a", "b"]})
    assert not visits.endings
    assert features(Coding.of(visits), visits)[4] == [1, 1]


def test_a_censored_set_may_hold_an_ending():
    visits = panel(table("abd", "a?"), death="d", censored={"?": ["b", "d"]})
    encoded = Coding.of(visits).encode(visits)
    _, alive, ended, exact, _ = encoded.readings
    assert (alive[last := encoded.reading[-1]], ended[last, 0], exact[last]) == (True, True, False)


def test_empty_rows_after_an_absorbing_level_are_in_it():
    assert panel(table(["a", "d", None, "d"]), absorbing="d").ending.tolist() == [-1, 0, 0, 0]


def test_a_subject_first_seen_dead_has_no_effect():
    visits = panel(table("abd", "d"), death="d")
    assert visits.starts_ended.tolist() == [-1, 0]
    assert Coding.of(visits).encode(visits).reading[-1] == 0


def test_a_measurement_on_the_row_of_a_death_is_kept():
    visits = panel(table([0, 0, 1], z=[1, 2, 1]), ["z", "y"], death=1)
    assert visits.to_frame().fillna(-1)[["t", "z", "y"]].to_numpy().tolist()[2:] == [
        [2, 1, -1],
        [2, -1, 1],
    ]
    assert Coding.of(visits).outcome("z").levels == (1, 2, "y=1")


def test_new_subjects_take_the_fitted_coding():
    coding = Coding.of(panel(table("abcd", "aa?"), death="d", censored={"?": ["a", "b"]}))
    assert features(coding, panel(table("c?"))) == [[0, 0, 1], [1, 1, 0]]
    with pytest.raises(DataError, match="'z' in row 1"):
        coding.encode(panel(table("az")))
    with pytest.raises(DataError, match="follow a death"):
        coding.encode(panel(table("ada")))


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (table("ab")[:0], {}, "no rows"),
        (table([None, None]), {}, "Nothing is observed"),
        (table("ab", t=[0, np.nan]), {}, "'t' is empty in row 1"),
        (table("ab", t=[0, np.inf]), {}, "'t' is infinite in row 1"),
        (table("ab", id=[None, 1]), {}, "'id' is empty in row 0"),
        (table("ada"), {"death": "d"}, "Subject 0.*row 2"),
        (table(["a", "d", None]), {"death": "d"}, "row 2"),
        (table("ada"), {"absorbing": "d"}, "row 2"),
        (table("ad"), {"death": "D"}, "never occurs"),
        (table("ab"), {"levels": ["a"]}, "'b' in row 1"),
        (table("ab"), {"covariates": "age"}, "no column 'age'"),
        (table("abc", x=[1, None, 2]), {"covariates": "x"}, "'x' is empty in row 1"),
        (table("ab" * 15, x=list(map(str, range(30)))), {"covariates": "x"}, "numbers as text"),
        (table("ab", x=1), {"covariates": "x"}, "same in every row"),
        (table("ab", x=["m", "M"]), {"covariates": "x"}, "differ only in case"),
        (table(np.random.default_rng(0).normal(size=30)), {}, "measurement"),
        (table(np.arange(1000) % 90), {}, "measurement"),
        (table([f"L{i}" for i in range(201)]), {}, "limit for categories is 200"),
    ],
)
def test_bad_tables_are_refused(frame, options, message):
    with pytest.raises(DataError, match=message):
        Coding.of(panel(frame, **options))


def test_counts_must_be_counts():
    with pytest.raises(DataError, match=r"0\.5 in row 1"):
        Coding.of(panel(table([1, 0.5])), "poisson")


@pytest.mark.parametrize(
    ("at", "message"),
    [
        ({"id": [9], "t": [1]}, "unknown"),
        ({"id": [0], "t": [-1]}, "before"),
        ({"id": [0], "t": ["2024-01-01"]}, "numbers"),
    ],
)
def test_questions_that_cannot_be_placed(at, message):
    with pytest.raises(DataError, match=message):
        panel(table("ab")).locate(pd.DataFrame(at))
