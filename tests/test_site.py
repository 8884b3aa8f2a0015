"""The site lists every notebook, the README is current, and the contributor's example works."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

from tools import pages, readme

ROOT = Path(__file__).parent.parent
NBS = ROOT / "nbs"


def test_sidebar_lists_each_notebook_once():
    listed = re.findall(r"[\w/]+\.ipynb", (ROOT / "_quarto.yml").read_text(encoding="utf-8"))
    notebooks = [*NBS.glob("*.ipynb"), *NBS.glob("guides/*.ipynb")]
    assert sorted(listed) == sorted(path.relative_to(NBS).as_posix() for path in notebooks)


def test_readme_matches_its_notebook():
    text, pictures = readme.render(json.loads((NBS / "index.ipynb").read_bytes())["cells"])
    assert text == (ROOT / "README.md").read_text(encoding="utf-8"), "run `make outputs`"
    assert all((ROOT / path).read_bytes() == picture for path, picture in pictures.items())
    for link in re.findall(r"\]\((?![a-z]+:)([^)#]+)", text):
        assert (ROOT / link).exists(), link


def test_pages_wrap_sentences_and_keep_tables():
    sentence, table = "Set dayfirst=True. " * 9 + "\n", "a  b " * 30 + "\n"
    outputs = [
        nbformat.v4.new_output("stream", name="stdout", text=sentence + table),
        nbformat.v4.new_output("stream", name="stderr", text="warming up"),
    ]
    pages.drop_diagnostics(cell := nbformat.v4.new_code_cell(outputs=outputs))
    [output] = cell.outputs
    *wrapped, last = "".join(output["text"]).splitlines(keepends=True)
    assert last == table and len(wrapped) == 2 and "".join(wrapped).split() == sentence.split()


def add_lines(source, diff):
    "Put each run of added lines after the line of context before it."
    for context, added in re.findall(r"^ (.*\n)((?:\+.*\n)+)", diff, re.MULTILINE):
        assert source.count(context) == 1
        source = source.replace(context, context + re.sub(r"(?m)^\+", "", added))
    return source


@pytest.mark.slow
def test_a_family_is_added_by_editing_one_notebook(tmp_path):
    page = "\n".join(
        cell.source for cell in nbformat.read(NBS / "guides/contributing.ipynb", 4).cells
    )
    family, diff, check, use = re.findall(r"```(?:python|diff)\n(.*?)```", page, re.DOTALL)
    for name in ["nbs", "hgep"]:
        shutil.copytree(ROOT / name, tmp_path / name)
    shutil.copy(ROOT / "pyproject.toml", tmp_path)

    path = tmp_path / "nbs/21_emissions.ipynb"
    notebook = nbformat.read(path, 4)
    cells = notebook.cells
    register = next(n for n, cell in enumerate(cells) if "\nNUMERIC_FAMILIES:" in cell.source)
    cells[register].source = add_lines(cells[register].source + "\n", diff)
    cells.insert(register, nbformat.v4.new_code_cell(family))
    cells.append(nbformat.v4.new_code_cell(check))
    nbformat.write(notebook, path)

    # The patients start at a mean of 1 and approach 5.5. Sampling error is about 0.07 and 0.3.
    (tmp_path / "use.py").write_text(
        use
        + """
particle = hgep.HGEP(emission="exponential").fit(panel, seed=0, sampler="pmcmc", draws=100)
likelihood = hgep.HiddenMarkov(states=2, emission="exponential").fit(panel, seed=0)
for each in [fit, particle, likelihood]:
    means = each.mean_value([0, 5])["estimate"]
    assert (abs(means - [1, 5.5 - 4.5 * np.exp(-2)]) < [0.3, 1.2]).all(), means
    assert np.isfinite(each.predict(panel.to_frame().head())).all(axis=None)
    print(each.summary())
"""
    )
    commands = Path(sys.executable).parent
    for command in [["nbdev-export"], ["nbdev-test", path], ["python", "use.py"]]:
        environment = {**os.environ, "PYTHONPATH": str(tmp_path)}
        subprocess.run(
            [commands / command[0], *command[1:]], cwd=tmp_path, env=environment, check=True
        )
