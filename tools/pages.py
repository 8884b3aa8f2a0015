"""How a notebook becomes a page: `nbdev-docs` applies these to each cell (see pyproject.toml)."""


def fold_exports(cell):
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
    elif "export" in directives or (only_imports and "from hgep." in source):
        summary = "Imports" if only_imports else "Supporting code"
        cell.source = f"#| code-fold: true\n#| code-summary: {summary}\n{source}"


def drop_diagnostics(cell):
    """Progress bars and compilation notices belong to one run, not to the page."""
    if cell.cell_type == "code":
        cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]


def inline_tables(cell):
    """For any HTML output, such as a table, Quarto would load scripts from another site."""
    for output in cell.get("outputs", []):
        if html := output.get("data", {}).get("text/html"):
            output["data"] = {"text/markdown": f"````{{=html}}\n{''.join(html)}\n````\n"}
