"""Reading the registry. All of it is public, so these selectors need no viewer."""

from supplychain.selectors.graph import (
    Trace,
    Traces,
    ancestry,
    descent,
    releases_on,
    releases_supplied_by,
)
from supplychain.selectors.places import place_named, places_like
from supplychain.selectors.records import (
    ai_models,
    deployment_named,
    deployments,
    deployments_matching,
    is_provider,
    model_named,
    models_matching,
    organisation_at,
    organisations,
    organisations_counted,
    organisations_matching,
    providing_uses,
    releases,
)

__all__ = [
    "Trace",
    "Traces",
    "ai_models",
    "ancestry",
    "deployment_named",
    "deployments",
    "deployments_matching",
    "descent",
    "is_provider",
    "model_named",
    "models_matching",
    "organisation_at",
    "organisations",
    "organisations_counted",
    "organisations_matching",
    "place_named",
    "places_like",
    "providing_uses",
    "releases",
    "releases_on",
    "releases_supplied_by",
]
