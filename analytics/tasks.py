"""The jobs of this app's topics."""

import analytics.datasets.tasks
import analytics.explorer.tasks
import analytics.scorecards.tasks  # noqa: F401
