"""Remove stored warnings, which name the paths of whoever ran them: python -m tools.drop_stderr"""

import json
from pathlib import Path

for path in (Path(__file__).parent.parent / "nbs").rglob("*.ipynb"):
    notebook = json.loads(path.read_bytes())
    for cell in notebook["cells"]:
        if "outputs" in cell:
            cell["outputs"] = [out for out in cell["outputs"] if out.get("name") != "stderr"]
    text = json.dumps(notebook, indent=1, sort_keys=True, ensure_ascii=False)
    path.write_text(text + "\n", encoding="utf-8")
