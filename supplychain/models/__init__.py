from supplychain.models import duties, standards  # noqa: F401
from supplychain.models.model_sets import ModelSet
from supplychain.models.registry import (
    AIModel,
    Amendment,
    Deployment,
    Lineage,
    Link,
    LinkNote,
    ModelUse,
    Modification,
    Party,
    Release,
    Sector,
)

__all__ = [
    "AIModel",
    "Amendment",
    "Deployment",
    "Lineage",
    "Link",
    "LinkNote",
    "ModelSet",
    "ModelUse",
    "Modification",
    "Party",
    "Release",
    "Sector",
]
