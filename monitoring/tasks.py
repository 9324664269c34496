"""The jobs of this app's topics."""

import monitoring.deadlines.tasks
import monitoring.evaluations.tasks
import monitoring.signals.tasks  # noqa: F401
