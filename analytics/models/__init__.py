from analytics.models import datasets, explorer, scorecards  # noqa: F401
