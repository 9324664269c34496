"""The jobs of the language model. Its queue is its own, so that it holds up nothing else."""

from core.jobs.queue import job
from incidents.language_model import work


# Its name and its queue's are those that stored jobs and workers' commands have.
@job("summarise", queue="summaries", when=work.is_due)
def language_model(key: str) -> None:
    if work.is_due():
        work.step()
        language_model.enqueue()
