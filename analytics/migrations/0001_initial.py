import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import core.clock
import core.models.audited


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("core", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Dataset",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "salt",
                    models.CharField(
                        default=core.models.audited.new_salt, editable=False, max_length=32
                    ),
                ),
                ("number", models.PositiveIntegerField(unique=True)),
                ("frozen_at", models.DateTimeField(default=core.clock.now)),
                ("descriptor", models.TextField()),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="GroupTable",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "salt",
                    models.CharField(
                        default=core.models.audited.new_salt, editable=False, max_length=32
                    ),
                ),
                ("quarter", models.CharField(max_length=7, unique=True)),
                ("cells", models.JSONField()),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="ResearchKey",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "salt",
                    models.CharField(
                        default=core.models.audited.new_salt, editable=False, max_length=32
                    ),
                ),
                ("secret_hash", models.CharField(max_length=64, unique=True)),
                (
                    "user",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="ScorecardReply",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "salt",
                    models.CharField(
                        default=core.models.audited.new_salt, editable=False, max_length=32
                    ),
                ),
                ("text", models.TextField()),
                ("written_by", models.CharField(max_length=100)),
                ("written_at", models.DateTimeField(default=core.clock.now)),
                (
                    "organisation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="core.organisation",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Application",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "salt",
                    models.CharField(
                        default=core.models.audited.new_salt, editable=False, max_length=32
                    ),
                ),
                ("affiliation", models.CharField(max_length=200)),
                ("purpose", models.TextField()),
                ("made_at", models.DateTimeField(default=core.clock.now)),
                ("approved", models.BooleanField(null=True)),
                ("answer", models.TextField(blank=True)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        models.F("user"),
                        condition=models.Q(("approved", None)),
                        name="one_open_application",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="DatasetFile",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "salt",
                    models.CharField(
                        default=core.models.audited.new_salt, editable=False, max_length=32
                    ),
                ),
                ("path", models.CharField(max_length=40)),
                ("sha256", models.CharField(max_length=64)),
                ("packed", models.BinaryField()),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="files",
                        to="analytics.dataset",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        models.F("dataset"), models.F("path"), name="one_file_a_path"
                    )
                ],
            },
        ),
    ]
