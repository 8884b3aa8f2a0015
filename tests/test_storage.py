"""A saved fit predicts exactly as the original did, and a bad file is refused."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hgep
from hgep.coding import Coding
from hgep.draws import Process, stack_processes
from hgep.emissions import draw_emissions
from hgep.fit import Fit

FILES = Path(__file__).parent / "files"
DAYS = np.array([0, 3, 10, 0, 7, 8, 1])
SUBJECTS = [
    ["007", "<b>", "é"],
    [5, 2**60, -1],
    [0.5, 1.5, 2.0],
    [("a", 1), ("a", 2), ("b", 1)],
    [1, "x", 2.5],
]
TIMES = [
    DAYS,
    DAYS / 7,
    pd.array(DAYS, "Int64"),
    pd.to_timedelta(DAYS, unit="h"),
    pd.Timestamp("2024-03-25") + pd.to_timedelta(DAYS, unit="D"),
    (pd.Timestamp("2024-03-25") + pd.to_timedelta(DAYS, unit="D")).tz_localize("Europe/Oslo"),
]
LEVELS = [
    pd.Series([0, 0.5, 4, None]),
    pd.Series(["None", "=1+1", "dead", None]),
    pd.Series([True, False, "dead", None]),
    pd.Series(pd.Categorical(["low", "high", "dead", None], ["low", "high", "dead"])),
    pd.Series(pd.cut([1, 5, 50, np.nan], [0, 2, 10, np.inf])),
]


def random_fit(panel, emission, seed):
    rng, coding = np.random.default_rng(seed), Coding.of(panel, emission)
    endings, covariates, layout = len(coding.endings), len(coding.covariate_names), coding.layout
    processes = []
    for states in [endings + 2, endings + 3]:
        live = np.arange(states) >= endings
        rates = rng.random((states, states)) * live[:, None] * (1 - np.eye(states)) / 5
        statistics = np.zeros((states, layout.offsets[-1]))
        processes.append(
            Process(
                live[None] / live.sum(),
                np.zeros((1 + covariates, 1)),
                rates - np.diag(rates.sum(axis=1)),
                rng.normal(size=(covariates, states, states)),
                draw_emissions(rng, layout, statistics, np.ones(2)) * live[:, None],
            )
        )
    details = {"upper": np.inf, "names": list(coding.outcome().levels), "by": {1: None}}
    return Fit("Known", coding, panel, stack_processes(processes), details=details)


def example(
    subjects=SUBJECTS[0], times=TIMES[0], levels=LEVELS[1], death=True, covariates=("arm",), seed=0
):
    frame = pd.DataFrame(
        {
            "id": pd.Series(subjects).take([0, 0, 0, 1, 1, 1, 2]).array,
            "t": times,
            "y": levels.take([0, 1, 2, 1, 3, 0, 0]).array,
            7: [1.5, np.nan, 2, 0, 3, 3, 1],
            "arm": list("aaabbba"),
            "age": [50, 50, 51, 70, 70, 70, 61],
        }
    )
    panel = hgep.Panel(
        frame, "id", "t", ["y", 7], {"y": levels[2]} if death else None, covariates=covariates
    )
    return frame, random_fit(panel, {7: "normal"}, seed)


@settings(max_examples=30, derandomize=True, deadline=None, database=None)
@given(
    *map(st.sampled_from, [SUBJECTS, TIMES, LEVELS, [True, False], [(), ("arm", "age")]]),
    st.integers(0, 99),
)
def test_predictions_are_identical_after_a_round_trip(
    tmp_path_factory, subjects, times, levels, death, covariates, seed
):
    frame, fit = example(subjects, times, levels, death, covariates, seed)
    fit.save(path := tmp_path_factory.mktemp("fit") / "fit.hgep")
    loaded = hgep.load(path)
    assert (loaded.coding, loaded.details, loaded.panel.notes) == (
        fit.coding,
        fit.details,
        fit.panel.notes,
    )
    for value in ["y", 7]:
        assert loaded.predict(frame, value=value).equals(fit.predict(frame, value=value))


def test_a_fit_without_its_data_holds_no_subject(tmp_path):
    frame, fit = example(subjects=["Ann Smith", "Bo", "Cy"])
    fit.save(path := tmp_path / "fit.hgep", data=False)
    with zipfile.ZipFile(path) as archive:
        assert not any(
            name.startswith("panel") or b"Smith" in archive.read(name)
            for name in archive.namelist()
        )
    loaded = hgep.load(path)
    assert loaded.predict(frame, given=frame).equals(fit.predict(frame))
    with pytest.raises(hgep.DataError, match="given="):
        loaded.predict(frame)


@pytest.mark.parametrize(("version", "asked"), [(1, ["id", "t"]), (2, ["site", "id", "t"])])
def test_a_file_of_each_version_still_loads(version, asked):
    """Never rewrite these files: they stand for every fit that users have saved."""
    expected = pd.read_csv(FILES / f"version{version}.csv", dtype={"id": str})
    predicted = hgep.load(FILES / f"version{version}.hgep").predict(expected)
    assert asked + list(predicted) == list(expected)
    assert np.allclose(predicted, expected[predicted.columns], rtol=1e-6)


def test_damage_anywhere_is_refused_or_harmless(tmp_path):
    content, path = (FILES / "version1.hgep").read_bytes(), tmp_path / "damaged.hgep"
    whole, refused = hgep.load(FILES / "version1.hgep"), 0
    for place in range(0, len(content), len(content) // 150):
        path.write_bytes(content[:place] + bytes([content[place] ^ 0x55]) + content[place + 1 :])
        try:
            loaded = hgep.load(path)
        except hgep.DataError:
            refused += 1
        else:  # such as a time stamp of the archive
            assert all(map(np.array_equal, loaded.draws, whole.draws))
            assert loaded.panel.to_frame().equals(whole.panel.to_frame())
    assert refused > 50


@pytest.mark.parametrize(
    ("member", "content", "message"),
    [
        ("fit.json", json.dumps({"format": "hgep fit", "version": 3}), "version 3.*Upgrade"),
        ("fit.json", "{}", "not a saved hgep fit"),
        ("draws/sizes.npy", np.array([99, 99]), "damaged"),
        ("draws/rates.npy", np.zeros((2, 1, 1)), "damaged"),
        ("draws/entry.npy", np.array([{}, {}]), "damaged"),  # would need pickle
    ],
)
def test_other_files_are_refused(member, content, message, tmp_path):
    with (
        zipfile.ZipFile(FILES / "version1.hgep") as old,
        zipfile.ZipFile(tmp_path / "new", "w") as new,
    ):
        for name in old.namelist():
            with new.open(name, "w") as file:
                if name != member:
                    file.write(old.read(name))
                elif isinstance(content, str):
                    file.write(content.encode())
                else:
                    np.save(file, content)
    with pytest.raises(hgep.DataError, match=message):
        hgep.load(tmp_path / "new")


def test_a_file_that_is_no_archive_is_refused():
    with pytest.raises(hgep.DataError, match="not a saved hgep fit"):
        hgep.load(FILES / "version1.csv")
