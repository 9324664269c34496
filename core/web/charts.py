"""What every Plotly figure needs. `{% chart %}` draws one, in the colours of the theme.

A figure names a colour of the theme as a string such as "--accent" or "--red".
"""

import re
from collections.abc import Iterable
from functools import cache
from html import escape
from pathlib import Path
from typing import Any

from django.contrib.staticfiles import finders

Figure = dict[str, Any]


def label(text: object) -> str:
    """Plotly reads labels as markup, so a name must pass through here."""
    return escape(str(text), quote=False)


def counts_axis(counts: Iterable[float]) -> dict[str, Any]:
    """Plotly would mark small counts in fractions."""
    return {"rangemode": "nonnegative", **({"dtick": 1} if max(counts, default=0) < 6 else {})}


@cache
def map_style_id() -> str:
    """Plotly adds an inline style sheet for maps, unless an element already has its id.

    The site's Content-Security-Policy would refuse that sheet, and no chart here is a map.
    """
    script = Path(finders.find("plotly/plotly.min.js") or "").read_text(encoding="utf-8")
    found = re.search(r'\.id="(\w+)",\w+\.textContent=.\.maplibregl', script)
    return found[1] if found else "no-map-style"
