from monitoring.models import deadlines, evaluations, signals  # noqa: F401
