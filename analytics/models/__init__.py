from analytics.models import datasets, researchers, scorecards  # noqa: F401
