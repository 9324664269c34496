from typing import Any

from django.db import migrations
from django.db.models import F, OuterRef, Q, Subquery
from django.db.models.functions import Coalesce, Least

from core.jobs.mending import mend_with


def outdate_vectors(apps: Any, schema_editor: Any) -> None:
    """Texts are now encoded in another way, by any encoder. Nothing reads a vector of none."""
    database = schema_editor.connection.alias
    apps.get_model("incidents", "EncoderReference").objects.using(database).all().delete()
    for name in ("Embedding", "Incident", "CatalogueEntry", "PublicationVector"):
        apps.get_model("incidents", name).objects.using(database).update(encoder="")


def find_tasks(apps: Any, schema_editor: Any) -> None:
    """Keep the deadlines of those who wait or are in danger. Repeats are found on reading again."""
    incidents, reports, messages = (
        apps.get_model("incidents", name).objects.using(schema_editor.connection.alias)
        for name in ("Incident", "Report", "Message")
    )
    own = reports.filter(incident=OuterRef("pk"), channel="first_hand")
    written = messages.filter(report__incident=OuterRef("pk"), from_reporter=True)
    came = Subquery(own.order_by("received_at").values("received_at")[:1])
    wrote = Subquery(written.order_by("sent_at").values("sent_at")[:1])
    incidents.update(owed_since=Least(Coalesce(came, wrote), Coalesce(wrote, came)))
    # One that was merged away is judged as it was: what it held is no longer known.
    incidents.filter(merged_into__isnull=False).update(owed_since=F("first_report_at"))
    incidents.filter(owed_since__isnull=False).update(owed_for="waiting")
    critical = incidents.filter(Q(reported_level=4) | Q(severity=4), report_count__gt=0)
    critical.update(owed_for="danger", owed_since=F("first_report_at"))


def withhold_titles(apps: Any, schema_editor: Any) -> None:
    """A working title may hold a name from a report that its team is to read only masked."""
    database = schema_editor.connection.alias
    reports = apps.get_model("incidents", "Report").objects.using(database)
    incidents = apps.get_model("incidents", "Incident").objects.using(database)
    concerned = incidents.filter(pk__in=reports.filter(masked_only=True).values("incident"))
    concerned.update(working_title="", terms=[])


def index_conversations(apps: Any, schema_editor: Any) -> None:
    if schema_editor.connection.vendor == "postgresql":
        schema_editor.execute(
            "CREATE INDEX IF NOT EXISTS report_conversation_words ON incidents_report "
            "USING gin (folded(conversation) gin_trgm_ops)"
        )


class Migration(migrations.Migration):
    dependencies = [("incidents", "0013_assessments")]

    operations = [
        migrations.RunPython(index_conversations, migrations.RunPython.noop),
        migrations.RunPython(outdate_vectors, migrations.RunPython.noop),
        migrations.RunPython(find_tasks, migrations.RunPython.noop),
        migrations.RunPython(withhold_titles, migrations.RunPython.noop),
        mend_with("mend_readings"),
    ]
