"""The jobs of uploads."""

from datetime import timedelta

from core.imports import services
from core.jobs.queue import job


# A long import must hold up neither the log, nor the placing of a new report.
@job("import_upload", queue="settling")
def import_upload(upload: str) -> None:
    services.run(int(upload))


@job("prune_uploads", every=timedelta(minutes=30))
def prune_uploads(key: str) -> None:
    services.prune()
