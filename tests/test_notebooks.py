"""Every notebook runs, and hgep/ is what the notebooks export."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
NOTEBOOKS = sorted(
    p for p in (ROOT / "nbs").rglob("*.ipynb") if ".ipynb_checkpoints" not in p.parts
)


def run(command, *arguments, cwd):
    done = subprocess.run(
        [Path(sys.executable).parent / command, *arguments],
        cwd=cwd,
        env={**os.environ, "PYTHONPATH": str(ROOT)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("notebook", NOTEBOOKS, ids=lambda path: path.stem)
def test_notebook_runs(notebook):
    run("nbdev-test", notebook, "--n-workers", "0", cwd=ROOT)


def test_package_matches_the_notebooks(tmp_path):
    shutil.copytree(ROOT / "nbs", tmp_path / "nbs")
    (tmp_path / "hgep").mkdir()
    for name in ["pyproject.toml", "hgep/__init__.py"]:
        shutil.copy(ROOT / name, tmp_path / name)
    run("nbdev-export", cwd=tmp_path)

    def modules(root):
        return {p.name: p.read_text() for p in root.glob("hgep/*.py") if p.name != "_modidx.py"}

    assert modules(tmp_path) == modules(ROOT), "run `make export`"
