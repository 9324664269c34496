"""The events of deployments."""

from core.log.kinds import EventKind

DEPLOYMENT_ADDED = EventKind("deployment.added")
DEPLOYMENT_DESCRIBED = EventKind("deployment.described")
USE_DESCRIBED = EventKind("use.described")
