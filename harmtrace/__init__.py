"""The site: settings, root URLs, Celery app and command line."""
