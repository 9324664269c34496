"""Checks a page with axe-core against WCAG 2.2 AA."""

from axe_playwright_python.sync_playwright import Axe

WCAG = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]
FAULTS = """async runOnly => (await axe.run({runOnly, resultTypes: ["violations"]}))
    .violations.map(rule => [rule.id, rule.nodes.slice(0, 3).map(node => node.html)])"""


def check(page):
    """No violation and no sideways scroll, with every section open: dark on a phone, then light."""
    page.evaluate(f"() => {{ {Axe().axe_script}\n}}")
    page.evaluate("document.querySelectorAll('details.fold').forEach(fold => fold.open = true)")
    for scheme, width in ("dark", 360), ("light", 1280):
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": 800})
        assert not page.evaluate(FAULTS, WCAG), page.url
        assert page.evaluate("document.documentElement.scrollWidth") <= width, page.url
