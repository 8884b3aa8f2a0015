"""How a notebook becomes a page: `nbdev-docs` applies these to each cell (see pyproject.toml)."""

import textwrap
from typing import Any


def fold_exports(cell: Any) -> None:
    """Show `exports` cells, fold away `export` cells and a chapter's imports, drop hidden ones."""
    if cell.cell_type != "code":
        return
    directives, source = cell.get("directives_") or {}, cell.source.strip()
    only_imports = all(
        line.startswith(("import ", "from ", " ", ")", "#", "if TYPE_CHECKING"))
        for line in filter(None, source.splitlines())
    )
    if "default_exp" in directives or "hide" in directives:
        cell.source = None
        return
    if "export" in directives:
        summary = "Imports" if only_imports else "Supporting code"
    elif only_imports and "import hgep" not in source.splitlines():  # a guide's stay in view
        summary = "Imports for the examples"
    else:
        return
    cell.source = f"#| code-fold: true\n#| code-summary: {summary}\n{source}"


def _wrapped(text: str) -> list[str]:
    """Break long printed sentences. A line with a run of spaces is part of a table, and stays."""
    return [
        line if "  " in line else textwrap.fill(line, 96, subsequent_indent="  ") + "\n"
        for line in text.splitlines(keepends=True)
    ]


def drop_diagnostics(cell: Any) -> None:
    """Progress bars and compilation notices belong to one run, not to the page. Wrap the rest."""
    if cell.cell_type == "code":
        cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
        for output in cell.outputs:
            if output.get("name") == "stdout":
                output["text"] = _wrapped("".join(output["text"]))


def inline_tables(cell: Any) -> None:
    """For any HTML output, such as a table, Quarto would load scripts from another site."""
    for output in cell.get("outputs", []):
        if html := output.get("data", {}).get("text/html"):
            output["data"] = {"text/markdown": f"````{{=html}}\n{''.join(html)}\n````\n"}
