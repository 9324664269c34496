from django.core.files.uploadedfile import SimpleUploadedFile

from core.imports import services
from core.imports.importers import importers
from harmtrace.demo.catalogue import add_entries
from incidents.models.catalogue import CatalogueEntry
from tests.harmtrace.routes import CALLERS, EVERYONE, INSIDE, SIGNED_IN, TEAM, route

SENDER = {"deployer"}
SECRETS = {"Uploadwords": SENDER}


PAGES = {
    None: ["/catalogue/", "/catalogue/?q=zzzz", "/catalogue/sample/fiction-1/"],
    "operator@example.org": ["/imports/", "/imports/new/catalogue/"],
    "larkspur@example.org": ["/imports/new/reports/"],
}


def furnish(world):
    add_entries()
    world.entry = CatalogueEntry.objects.earliest("pk")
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
    route("catalogue", get=EVERYONE),
    route("catalogue_export", get=EVERYONE),
    route("catalogue_entry", "sample", "fiction-1", get=EVERYONE),
    route("api:catalogue-list", get=EVERYONE),
    route("api:catalogue-detail", "@entry.pk", get=EVERYONE),
    route("api:catalogue-like", "@incident.pk", get=INSIDE | {"researcher", "key"}),
    route("api:catalogue-like", "@published.pk", get=EVERYONE),
    route("upload_new", "catalogue", get={"operator"}, post={"operator"}),
    route("imports", get=SIGNED_IN),
    route("upload_new", "reports", get=TEAM | {"rival"}, post=TEAM | {"rival"}),
    route("upload", "@upload.pk", private=True, get=SENDER, post=SENDER),
    route("upload", "@imported.pk", private=True, get=SENDER),
    route("upload_discard", "@unwanted.pk", private=True, post=SENDER),
    route("upload_rejected", "@imported.pk", private=True, get=SENDER),
    route("api:imports-list", get=CALLERS, post=TEAM | {"rival", "provider"}),
    route("api:imports-detail", "@imported.pk", private=True, get=SENDER),
    route("api:imports-rejected", "@imported.pk", private=True, get=SENDER),
]
