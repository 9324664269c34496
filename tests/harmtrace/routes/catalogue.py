from django.core.files.uploadedfile import SimpleUploadedFile

from core.imports import services
from core.imports.importers import importers
from tests.harmtrace.routes import CALLERS, SIGNED_IN, TEAM, route

SENDER = {"deployer"}
SECRETS = {"Uploadwords": SENDER}


def furnish(world):
    team = world.people["deployer"]

    def send():
        file = SimpleUploadedFile("tickets.csv", b"text,date\nUploadwords,never\n")
        return services.receive(
            actor=team, importer=importers["reports"], target="helper", file=file
        )

    world.upload, world.imported, world.unwanted = send(), send(), send()
    services.start(actor=team, upload=world.imported, options={})
    services.run(world.imported.pk)


TABLE = [
    route("imports", get=SIGNED_IN),
    route("upload_new", "reports", get=TEAM | {"rival"}, post=TEAM | {"rival"}),
    route("upload", "@upload.pk", private=True, get=SENDER, post=SENDER),
    route("upload", "@imported.pk", private=True, get=SENDER),
    route("upload_discard", "@unwanted.pk", private=True, post=SENDER),
    route("upload_rejected", "@imported.pk", private=True, get=SENDER),
    route("api:imports-list", get=CALLERS, post=TEAM | {"rival"}),
    route("api:imports-detail", "@imported.pk", private=True, get=SENDER),
    route("api:imports-rejected", "@imported.pk", private=True, get=SENDER),
]
