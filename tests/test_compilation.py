"""The cache of compiled kernels never serves old code."""

import shutil
import subprocess
import sys
from pathlib import Path

import hgep

CALLEE = "from .compilation import kernel\n@kernel\ndef number():\n    return {}\n"
CALLER = """from .callee import number
from .compilation import kernel
@kernel
def twice():
    return 2 * number()
"""


def test_a_change_in_another_module_is_noticed(tmp_path):
    package = tmp_path / "hgep"
    package.mkdir()
    (package / "__init__.py").touch()
    (package / "caller.py").write_text(CALLER)
    shutil.copy(Path(hgep.__file__).with_name("compilation.py"), package)

    def run(number):
        (package / "callee.py").write_text(CALLEE.format(number))
        code = "from hgep.caller import twice; print(twice())"
        done = subprocess.run(
            [sys.executable, "-B", "-c", code], cwd=tmp_path, capture_output=True, text=True
        )
        return done.stdout.strip(), "compiling" in done.stderr

    assert [run(1), run(1), run(20)] == [("2", True), ("2", False), ("40", True)]
