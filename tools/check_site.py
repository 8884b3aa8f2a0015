"""Open every page of the built site in headless Chromium: python -m tools.check_site

Each page is loaded at a desktop and a phone width, from a folder below the server's root, as on
GitHub Pages. Screenshots go to _shots/. Set CHROMIUM if `chromium` is not on the PATH.
"""

import functools
import os
import shutil
import sys
import threading
from collections.abc import Iterator
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urldefrag

from playwright.sync_api import Browser, Route, sync_playwright

ROOT = Path(__file__).parent.parent
SITE, SHOTS = ROOT / "_docs", ROOT / "_shots"
WIDTHS = {"desktop": 1400, "phone": 390}

INSPECT = """() => {
  const all = selector => [...document.querySelectorAll(selector)];
  const prose = document.querySelector("main").cloneNode(true);
  prose.querySelectorAll(".math, pre, code, table").forEach(element => element.remove());
  const overflow = document.documentElement.scrollWidth - innerWidth;
  return {
    faults: [
      ...all(".math").filter(m => !m.querySelector(".katex")).map(m => "maths: " + m.textContent),
      ...all(".katex-error").map(m => "maths: " + m.title),
      ...(prose.textContent.match(/\\$\\S*\\\\[a-z]+\\S*/g) || []).map(text => "raw TeX: " + text),
      ...all("img").filter(i => !i.naturalWidth).map(i => "picture: " + i.src),
      ...all("main pre").filter(p => /^<Figure size/.test(p.textContent)).map(() => "no plot"),
      ...all(".cell-output-error").map(() => "a cell shows an error"),
      ...(all("#quarto-sidebar a.active").length ? [] : ["not in the sidebar"]),
      ...(overflow > 1 ? [`${overflow} px wider than the screen`] : []),
    ],
    links: all("a[href]").map(a => a.href),
    anchors: all("[id]").map(element => element.id),
    formulas: all(".katex").length,
    pictures: all("main img").length,
  };
}"""


class SiteHandler(SimpleHTTPRequestHandler):
    def translate_path(self, path: str) -> str:
        return super().translate_path(path.removeprefix(f"/{SITE.name}"))

    def log_message(self, *arguments: Any) -> None:
        pass


def inspect(browser: Browser, base: str, name: str, device: str) -> dict[str, Any]:
    """What one page holds at one width, and what is wrong with it."""
    page, faults = browser.new_page(viewport={"width": WIDTHS[device], "height": 900}), []

    def refuse(route: Route) -> None:
        faults.append(f"outside request: {route.request.url}")
        route.abort()

    page.route(lambda url: not url.startswith(base), refuse)
    page.on("response", lambda r: r.ok or faults.append(f"status {r.status}: {r.url}"))
    page.on("requestfailed", lambda request: faults.append(f"failed request: {request.url}"))
    page.on("pageerror", lambda error: faults.append(f"script: {error}"))
    page.goto(base + name)
    page.evaluate("document.fonts.ready")
    found = page.evaluate(INSPECT)
    page.screenshot(path=SHOTS / device / Path(name).with_suffix(".png"), full_page=True)
    if name == "index.html" and device == "desktop":
        page.locator("#quarto-search input").fill("Pareto")
        page.locator(".search-result-link").first.wait_for()
    page.close()
    return {**found, "faults": faults + found["faults"]}


def dead_links(links: list[str], base: str, anchors: dict[str, list[str]]) -> Iterator[str]:
    """Links into the site that lead nowhere. Links to other sites are not followed."""
    server = base.removesuffix(f"{SITE.name}/")
    for link in sorted(set(links)):
        address, anchor = urldefrag(unquote(link))
        target = address.removeprefix(base) or "index.html"
        if address.startswith(server) and not (SITE / target).is_file():
            yield f"dead link: {link.removeprefix(base)}"
        elif anchor and anchor not in anchors.get(target, [anchor]):
            yield f"dead anchor: {link.removeprefix(base)}"


def main() -> None:
    names = sorted(path.relative_to(SITE).as_posix() for path in SITE.rglob("*.html"))
    if not names:
        sys.exit("No site in _docs/. Run `make docs` first.")
    server = ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(SiteHandler, directory=SITE))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    base = f"http://127.0.0.1:{server.server_port}/{SITE.name}/"
    with sync_playwright() as playwright:
        chromium = os.environ.get("CHROMIUM") or shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=chromium)
        pages = {(n, device): inspect(browser, base, n, device) for n in names for device in WIDTHS}
    anchors = {name: found["anchors"] for (name, _), found in pages.items()}
    faults = [
        f"{name} ({device}): {fault}"
        for (name, device), found in pages.items()
        for fault in [*found["faults"], *dead_links(found["links"], base, anchors)]
    ]
    formulas, pictures = (
        sum(pages[name, "desktop"][key] for name in names) for key in ["formulas", "pictures"]
    )
    print(*faults, sep="\n")
    print(f"{len(names)} pages, {formulas} formulas, {pictures} pictures, {len(faults)} faults")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
