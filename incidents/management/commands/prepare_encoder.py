from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError


class Command(BaseCommand):
    help = "Download and compile the encoder now. Otherwise the first report waits for that."
    requires_system_checks: list[str] = []

    def handle(self, *args: Any, **options: Any) -> None:
        from incidents.engine.clustering.reference import reference_of
        from incidents.engine.encoding import cache, encoder
        from incidents.engine.text import harms
        from incidents.engine.text.gravity import gravity
        from incidents.engine.text.substance import says_nothing

        try:
            model = encoder.load(settings.ENCODER)
        except (OSError, ValueError) as error:
            raise CommandError(f"The encoder {settings.ENCODER} did not load: {error}") from None
        # Each of these leaves the vectors of its examples in the cache.
        texts = ["It was wrong."]
        vectors = model.encode(texts)
        reference_of(model)
        gravity(texts, vectors, model)
        says_nothing(texts, vectors, model)
        harms.fit(model, vectors[:0], [])
        self.stdout.write(f"{settings.ENCODER} is ready, in {cache.cache_folder()}.")
