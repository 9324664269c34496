from collections import defaultdict
from typing import Any

from django.db import migrations

from core.jobs.mending import mend_with


def trace_to_releases(apps: Any, schema_editor: Any) -> None:
    """Keep each report on its release's models until the job has attributed it again."""
    database = schema_editor.connection.alias
    by_release = defaultdict(list)
    uses = apps.get_model("supplychain", "ModelUse").objects.using(database).order_by("ai_model_id")
    for release_id, model_id in uses.values_list("release", "ai_model"):
        by_release[release_id].append(model_id)
    sets = apps.get_model("supplychain", "ModelSet").objects.using(database)
    reports = apps.get_model("incidents", "Report").objects.using(database)
    for release_id in list(reports.values_list("release", flat=True).distinct()):
        if ids := by_release[release_id]:
            found, _ = sets.get_or_create(pk=",".join(map(str, ids)))
            found.ai_models.set(ids)
            reports.filter(release=release_id).update(model_set=found)


class Migration(migrations.Migration):
    dependencies = [("incidents", "0011_report_models")]

    operations = [
        migrations.RunPython(trace_to_releases, migrations.RunPython.noop),
        mend_with("mend_attribution"),
    ]
