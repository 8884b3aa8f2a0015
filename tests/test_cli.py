"""The commands, from a file to the files that they write."""

import base64
import csv
import io
import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import hgep
from hgep.cli import main

LABELS = ["<script>", "=1+1", "$x^"]
COLUMNS = ["--subject", "id", "--time", "seen", "--value", "<i>grade"]


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    visits = hgep.datasets.pbcseq(deaths=True).query("id <= 100")
    frame = pd.DataFrame(
        {
            "ID": visits["id"].map("{:04d}".format),
            "Seen": pd.Timestamp("1980-01-01") + pd.to_timedelta(visits["day"], unit="D"),
            "<i>grade": visits["edema"].replace(dict(zip([0, 0.5, 1], LABELS, strict=True))),
            "bili": visits["log_bili"],
            "sex": visits["sex"].replace({"m": "@m"}),
        }
    )
    path = tmp_path_factory.mktemp("cli") / "visits.csv"
    frame.to_csv(path, sep=";", decimal=",", date_format="%d.%m.%Y", index=False)
    return path


def run(*words):
    try:
        return main(list(map(str, words)))
    except SystemExit as stop:
        return stop.code


@pytest.fixture(scope="module")
def folder(file):
    options = ["--model", "markov", "--death", "dead", "--covariates", "sex", "--quiet"]
    assert run("fit", file, *COLUMNS, *options, "--out", file.parent / "fit") == 0
    return file.parent / "fit"


def test_labels_stay_text_in_the_report_and_its_plots(folder):
    page = (folder / "report.html").read_text("utf-8")
    assert "<script" not in page and "<i>" not in page and "&lt;script&gt;" in page
    assert all(
        link.startswith(("data:", "#")) for link in re.findall(r'(?:src|href)="([^"]*)', page)
    )
    plots = [
        ElementTree.fromstring(base64.b64decode(x)) for x in re.findall(r'base64,([^"]*)', page)
    ]
    assert len(plots) >= 4
    for plot in plots:
        assert all(label in "".join(plot.itertext()) for label in LABELS)


def test_labels_stay_text_in_the_tables(folder):
    cells = {
        cell
        for path in folder.glob("*.csv")
        for row in csv.reader(path.read_text("utf-8").splitlines())
        for cell in row
    }
    assert {"'=1+1", "'@m", "<script>", "$x^"} <= cells
    assert not [cell for cell in cells if cell.startswith(("=", "@", "+"))]


def test_predict_matches_the_library(file, folder, tmp_path, capsys):
    (tmp_path / "at.csv").write_text("id,seen\n0002,1995-06-01\nnew,1995-06-01\n")
    assert run("predict", folder, tmp_path / "at.csv") == 2
    assert re.search("line 3.*'new'.*--given", capsys.readouterr().err)

    (tmp_path / "new.csv").write_text(file.read_text() + "new;01.01.1995;$x^;;f\n")
    assert run("predict", folder, tmp_path / "at.csv", "--given", tmp_path / "new.csv") == 0
    printed = pd.read_csv(io.StringIO(capsys.readouterr().out)).iloc[:, 2:]
    at = pd.DataFrame({"id": ["0002"], "seen": ["1995-06-01"]})
    assert np.allclose(printed[:1], hgep.load(folder).predict(at))
    assert np.allclose(printed.sum(axis=1), 1)


@pytest.mark.filterwarnings("ignore::hgep.ConvergenceWarning")
def test_hgep_with_two_outcomes_replaces_an_earlier_fit_and_keeps_no_data(file, tmp_path):
    for name in ["fit.hgep", "rates.csv", "notes.txt"]:
        (tmp_path / name).write_text("earlier")
    options = ["--emission", "bili=normal", "--death", "dead", "--warmup", 50, "--draws", 20]
    assert run("fit", file, *COLUMNS, "bili", *options, "--no-data", "--out", tmp_path) == 0
    assert hgep.load(tmp_path / "fit.hgep").panel is None
    assert not (tmp_path / "rates.csv").exists() and (tmp_path / "notes.txt").exists()
    assert set(pd.read_csv(tmp_path / "prevalence.csv")["outcome"]) == {"<i>grade", "bili"}
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "NOT CONVERGED" in page and "One subject" not in page


@pytest.mark.filterwarnings("ignore::hgep.ConvergenceWarning")
def test_the_particle_sampler_gives_the_librarys_draws(tmp_path):
    panel = hgep.datasets.simulate_panel([[0, 1], [1, 0]], subjects=10, visits=4, seed=0)
    panel.to_frame().round(3).to_csv(file := tmp_path / "visits.csv", index=False)
    options = {"sampler": "pmcmc", "particles": 4, "chains": 2, "warmup": 10, "draws": 20}
    flags = [word for name, value in options.items() for word in (f"--{name}", value)]
    columns = ["--subject", "subject", "--time", "time", "--value", "value"]
    assert run("fit", file, *columns, *flags, "--n-jobs", 1, "--out", tmp_path / "fit") == 0
    assert "Sampler 'pmcmc'" in (tmp_path / "fit/report.html").read_text("utf-8").replace(
        "&#39;", "'"
    )
    direct = hgep.HGEP().fit(hgep.read_panel(file, *columns[1::2]), seed=0, **options)
    assert np.array_equal(hgep.load(tmp_path / "fit").draws.rates, direct.draws.rates)


def test_the_summary_names_the_reference_level(folder):
    assert "relative to 'sex=@m'" in (folder / "summary.txt").read_text("utf-8")


def test_compare(file, tmp_path):
    options = ["--models", "markov", "mostfrequent", "--repeats", 2, "--death", "dead"]
    assert run("compare", file, *COLUMNS, *options, "--out", tmp_path / "scores.csv") == 0
    loss = pd.read_csv(tmp_path / "scores.csv", index_col="model")["log_loss"]
    assert loss["Markov"] < loss["MostFrequent"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--time", "when"], "no column 'when'"),
        (["--no-dayfirst"], "line"),
        (["--death", "Dead"], "differ|never occurs"),
        (["--value", "bili"], "measurement.*--emission normal"),
        (["--allowed", "1:2"], "--allowed does not apply to HGEP"),
        (["--model", "markov", "--allowed", "12"], "such as 1:2"),
        (["--model", "forest"], "invalid choice"),
        (["--horizon", "0"], "positive"),
        (["--encoding", "klingon"], "klingon"),
    ],
)
def test_bad_input_is_one_line(words, message, file, tmp_path, capsys):
    assert run("fit", file, *COLUMNS, "--out", tmp_path, *words) == 2
    said = capsys.readouterr().err
    assert said.count("\n") == 1 and re.search(message, said)


def test_the_users_files_are_not_overwritten(file, folder, tmp_path, capsys):
    (tmp_path / "report.html").write_text("mine")
    assert run("fit", file, *COLUMNS, "--out", tmp_path) == 2
    assert (tmp_path / "report.html").read_text() == "mine"
    assert run("predict", folder, file, "--out", file) == 2
    assert capsys.readouterr().err.count("overwrite") == 2
