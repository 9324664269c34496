"""What the demo shows beyond the stories. Each module's `steps` are played among theirs."""

from collections.abc import Callable

Steps = list[tuple[float, Callable[[], object]]]  # each with how many days ago it happens
