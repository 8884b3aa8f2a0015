"""Write README.md from nbs/index.ipynb and its stored outputs: python -m tools.readme"""

import base64
import json
import posixpath
import re
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parent.parent
NOTICE = "<!-- Written by `make outputs` from nbs/index.ipynb: edit that notebook. -->"


def from_root(markdown: str) -> str:
    """Make links that are relative to nbs/ relative to the repository."""
    relative = re.compile(r"\]\((?![a-z]+:|#)([^)\s]+)\)")
    return relative.sub(lambda link: f"]({posixpath.normpath('nbs/' + link[1])})", markdown)


def fenced(text: str, language: str) -> str:
    return f"```{language}\n{text.rstrip()}\n```"


def render(cells: list[dict[str, Any]]) -> tuple[str, dict[str, bytes]]:
    """The README's text, and its pictures by path."""
    blocks, pictures = [NOTICE], {}
    for cell in cells:
        source = "".join(cell["source"])
        if cell["cell_type"] == "markdown":
            blocks.append(from_root(source))
        directives = dict(re.findall(r"^#\| *([\w-]+):? *(.*)$", source, re.MULTILINE))
        if cell["cell_type"] != "code" or "hide" in directives:
            continue
        if directives.get("echo") != "false":
            blocks.append(fenced(re.sub(r"^#\|.*\n", "", source, flags=re.MULTILINE), "python"))
        for output in cell["outputs"] if directives.get("output") != "false" else []:
            data = {kind: "".join(lines) for kind, lines in output.get("data", {}).items()}
            if "image/png" in data:
                path = f"nbs/_readme/figure-{len(pictures) + 1}.png"
                pictures[path] = base64.b64decode(data["image/png"])
                description = directives.get("fig-alt", "").strip('"')
                blocks.append(f"![{description}]({path})")
            elif "text/markdown" in data:
                blocks.append(from_root(data["text/markdown"]))
            elif "text/plain" in data:
                blocks.append(fenced(data["text/plain"], "text"))
            elif output.get("name") == "stdout":
                blocks.append(fenced("".join(output["text"]), "text"))
    return "\n\n".join(blocks) + "\n", pictures


def main() -> None:
    text, pictures = render(json.loads((ROOT / "nbs/index.ipynb").read_bytes())["cells"])
    (ROOT / "README.md").write_text(text, encoding="utf-8")
    for path, picture in pictures.items():
        (ROOT / path).parent.mkdir(exist_ok=True)
        (ROOT / path).write_bytes(picture)


if __name__ == "__main__":
    main()
