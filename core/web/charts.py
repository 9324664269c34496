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
    """Escape a name for Plotly, which reads labels as markup."""
    return escape(str(text), quote=False)


def counts_axis(counts: Iterable[float]) -> dict[str, Any]:
    """Build an axis for counts, with whole-number ticks even where they are small."""
    return {"rangemode": "nonnegative", **({"dtick": 1} if max(counts, default=0) < 6 else {})}


@cache
def map_style_id() -> str:
    """Find the id of Plotly's style sheet for maps, so that a page can claim it first.

    Plotly adds an inline style sheet for maps, unless an element already has its id.

    The site's Content-Security-Policy would refuse that sheet, and no chart here is a map.
    """
    script = Path(finders.find("plotly/plotly.min.js") or "").read_text(encoding="utf-8")
    found = re.search(r'\.id="(\w+)",\w+\.textContent=.\.maplibregl', script)
    return found[1] if found else "no-map-style"
