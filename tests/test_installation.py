"""The built package works for someone who has no clone, no nbdev and no right to write to it.

These tests install from the package index. To try other Pythons too, list their executables in
HGEP_PYTHONS, separated as in PATH.
"""

import configparser
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tomllib
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PYTHONS = [sys.executable, *filter(None, os.environ.get("HGEP_PYTHONS", "").split(os.pathsep))]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
# Root ignores file permissions, unless it gives up that right.
UNPRIVILEGED = ["setpriv", "--bounding-set", "-dac_override"] * (
    hasattr(os, "geteuid") and os.geteuid() == 0
)


def run(*command, cwd, **variables):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    environment.update(MPLBACKEND="Agg", **variables)
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-4000:] + done.stderr[-4000:]
    return done.stdout


def install(python, folder, *requirements):
    "A new environment with these requirements. Gives its folder of commands."
    run(python, "-m", "venv", "venv", cwd=folder)
    run(folder / "venv/bin/python", "-m", "pip", "install", "--quiet", *requirements, cwd=folder)
    return folder / "venv/bin"


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    "The sdist, and the wheel built from it."
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--outdir", folder, cwd=ROOT)
    return next(folder.glob("*.tar.gz")), next(folder.glob("*.whl"))


def test_one_version_everywhere():
    settings = configparser.ConfigParser()
    settings.read(ROOT / "settings.ini")
    version = settings["DEFAULT"]["version"]
    assert f"\n## {version}" in (ROOT / "CHANGELOG.md").read_text(encoding="utf-8")


@pytest.mark.slow
def test_archives_hold_what_they_should(dist):
    with tarfile.open(dist[0]) as sdist, zipfile.ZipFile(dist[1]) as wheel:
        sources = {name.partition("/")[2] for name in sdist.getnames()}
        installed = set(wheel.namelist())
    tracked = set(run("git", "ls-files", cwd=ROOT).split())
    assert {name for name in installed if ".dist-info/" not in name} == {
        name for name in tracked if name.startswith("hgep/")
    }
    assert {"hgep/py.typed", "hgep/data/rna.csv", "hgep/data/rna.NOTICE"} <= installed
    assert any(name.endswith("licenses/LICENSE") for name in installed)
    assert {"CHANGELOG.md", "CITATION.cff", "settings.ini", "nbs/10_ctmp.ipynb"} <= sources
    assert sources - {"PKG-INFO"} <= tracked


@pytest.mark.slow
@pytest.mark.parametrize("python", PYTHONS)
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_installed_package_runs(source, python, dist, tmp_path):
    address = dist[1].as_uri() if source == "wheel" else f"git+file://localhost{ROOT}"
    commands = install(python, tmp_path, f"hgep[data] @ {address}")
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.DOTALL)
    assert any(".fit(" in block for block in blocks)
    checks = [
        "import importlib.util, os, hgep",
        "assert not importlib.util.find_spec('nbdev') and 'site-packages' in hgep.__file__",
        "assert not os.access(os.path.dirname(hgep.__file__), os.W_OK)",
        "hgep.datasets.pbcseq().to_csv('visits.csv')",
    ]
    (tmp_path / "example.py").write_text("\n".join(checks + blocks), encoding="utf-8")
    fit = ["fit", "visits.csv", "--subject", "id", "--time", "years", "--value", "edema"]
    fit += ["--draws", "50", "--warmup", "50"]
    cache = {"XDG_CACHE_HOME": str(tmp_path / "cache")}
    run("chmod", "-R", "a-w", "venv", cwd=tmp_path)
    try:
        run(*UNPRIVILEGED, commands / "python", "example.py", cwd=tmp_path, **cache)
        run(*UNPRIVILEGED, commands / "hgep", *fit, "--out", "results", cwd=tmp_path, **cache)
    finally:
        run("chmod", "-R", "u+w", "venv", cwd=tmp_path)
    assert any((tmp_path / "results").iterdir())


@pytest.mark.slow
def test_lower_bounds(dist, tmp_path):
    "The quick tests pass with every dependency at the oldest version that we allow."
    extras = [PROJECT["optional-dependencies"][name] for name in ["arviz", "data", "files"]]
    requirements = [*PROJECT["dependencies"], *(entry for extra in extras for entry in extra)]
    oldest = [requirement.replace(">=", "==") for requirement in requirements]
    tools = ["pytest", "hypothesis", "dask[distributed]"]
    commands = install(sys.executable, tmp_path, dist[1], *oldest, *tools)
    # These need the clone; the others then find only the installed package.
    need_clone = shutil.ignore_patterns("test_notebooks.py", "test_site.py", Path(__file__).name)
    shutil.copytree(ROOT / "tests", tmp_path / "tests", ignore=need_clone)
    for name in ["benchmarks", "pyproject.toml"]:
        (tmp_path / name).symlink_to(ROOT / name)
    print(run(commands / "pytest", "-q", cwd=tmp_path))
