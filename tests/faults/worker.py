"""The Celery app, with an encoder that fails on one word for as long as a file exists."""

from pathlib import Path

from celery import signals

from harmtrace.celery import app

__all__ = ["app"]

POISON, SWITCH = "Poisonword", "encoder-is-faulty"


@signals.task_prerun.connect
def spoil_the_encoder(**kwargs):
    from incidents.engine.encoding.runtime import Model

    signals.task_prerun.disconnect(spoil_the_encoder)
    run = Model.run

    def faulty(self, texts):
        if Path(SWITCH).exists() and (bad := [text for text in texts if POISON in text]):
            raise ValueError(f"Cannot encode {bad}")
        return run(self, texts)

    Model.run = faulty
