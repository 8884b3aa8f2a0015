"""How a notebook becomes a page: `nbdev-docs` applies these to each cell (see pyproject.toml)."""

import ast


def fold_exports(cell):
    """Show `exports` cells, fold `export` cells away, and drop hidden ones."""
    directives = cell.get("directives_") or {}
    if cell.cell_type != "code":
        return
    if "default_exp" in directives or "hide" in directives:
        cell.source = None
    elif "export" in directives or "exporti" in directives:
        statements = ast.parse(cell.source).body
        if all(isinstance(s, ast.Import | ast.ImportFrom) for s in statements):
            summary = "Imports"
        else:
            summary = "Supporting code"
        cell.source = f"#| code-fold: true\n#| code-summary: {summary}\n{cell.source}"


def drop_diagnostics(cell):
    """Progress bars and compilation notices belong to one run, not to the page."""
    if cell.cell_type == "code":
        cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
