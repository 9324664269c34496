"""The events of datasets."""

from core.log.kinds import EventKind

DATASET_FROZEN = EventKind("dataset.frozen")
