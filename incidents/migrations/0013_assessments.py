import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import core.clock
import core.models.audited


class Migration(migrations.Migration):
    dependencies = [
        ("core", "0005_folded"),
        ("incidents", "0012_trace_reports"),
        ("supplychain", "0002_model_changes"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Downgrade",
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
                (
                    "to",
                    models.CharField(
                        choices=[
                            ("service", "About the service, not the AI"),
                            ("none", "No problem stated"),
                            ("no_danger", "No danger"),
                        ],
                        max_length=10,
                    ),
                ),
                ("before", models.JSONField(default=dict)),
                ("is_learnt", models.BooleanField(default=False)),
                ("made_at", models.DateTimeField(default=core.clock.now)),
                ("ended_at", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Label",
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
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("ai", "What the AI said, did or decided"),
                            ("service", "The service, such as billing, signing in or crashes"),
                            ("none", "No problem stated"),
                        ],
                        max_length=7,
                    ),
                ),
                ("themes", models.JSONField(default=list)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="LanguageModel",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=64, unique=True)),
                ("tried_at", models.DateTimeField(null=True)),
                ("scores", models.JSONField(default=dict)),
                ("uses", models.JSONField(default=list)),
                ("largest_batch", models.PositiveSmallIntegerField(default=1)),
                ("batch", models.PositiveSmallIntegerField(default=1)),
                ("failures", models.PositiveIntegerField(default=0)),
                ("paused_until", models.DateTimeField(null=True)),
                ("error", models.CharField(blank=True, max_length=200)),
                ("error_at", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="LanguageModelDay",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("day", models.DateField(unique=True)),
                ("requests", models.PositiveIntegerField(default=0)),
                ("tokens", models.PositiveBigIntegerField(default=0)),
                ("read", models.PositiveIntegerField(default=0)),
                ("matched", models.PositiveIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="MergeProposal",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("made_at", models.DateTimeField(default=core.clock.now)),
                ("answered_at", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="OwnTheme",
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
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("ai", "What the AI said, did or decided"),
                            ("service", "The service, such as billing, signing in or crashes"),
                            ("none", "No problem stated"),
                        ],
                        max_length=7,
                    ),
                ),
                (
                    "domain",
                    models.PositiveSmallIntegerField(
                        choices=[
                            (1, "Discrimination and toxicity"),
                            (2, "Privacy and security"),
                            (3, "Misinformation"),
                            (4, "Malicious use"),
                            (5, "Human-computer interaction"),
                            (6, "Socioeconomic and environmental harm"),
                            (7, "Safety, failures and limitations"),
                        ],
                        null=True,
                    ),
                ),
                ("title", models.CharField(max_length=80)),
                ("definition", models.TextField(blank=True)),
                ("examples", models.TextField(blank=True)),
                ("is_retired", models.BooleanField(default=False)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="ReportAssessment",
            fields=[
                (
                    "report",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="assessment",
                        serialize=False,
                        to="incidents.report",
                    ),
                ),
                ("reader", models.CharField(max_length=40)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("ai", "What the AI said, did or decided"),
                            ("service", "The service, such as billing, signing in or crashes"),
                            ("none", "No problem stated"),
                        ],
                        max_length=7,
                    ),
                ),
                ("theme", models.CharField(blank=True, max_length=60)),
                ("themes", models.JSONField(default=list)),
                (
                    "judge",
                    models.CharField(
                        choices=[
                            ("encoder", "The built-in model"),
                            ("language_model", "A language model"),
                            ("examples", "The built-in model, from the team's examples"),
                            ("person", "A person"),
                        ],
                        default="encoder",
                        max_length=14,
                    ),
                ),
                (
                    "encoder_kind",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("ai", "What the AI said, did or decided"),
                            ("service", "The service, such as billing, signing in or crashes"),
                            ("none", "No problem stated"),
                        ],
                        default="",
                        max_length=7,
                    ),
                ),
                ("encoder_themes", models.JSONField(default=list)),
                ("problem_at", models.JSONField(default=list)),
                ("says_nothing", models.BooleanField(default=False)),
                ("is_read_by_model", models.BooleanField(default=False)),
                (
                    "match",
                    models.CharField(
                        choices=[("owed", "Owed"), ("placed", "Placed"), ("left", "Left")],
                        default="owed",
                        max_length=6,
                    ),
                ),
                ("model_attempts", models.PositiveSmallIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="SafetyEntry",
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
                ("listed_at", models.DateTimeField(default=core.clock.now)),
                (
                    "source",
                    models.CharField(
                        choices=[
                            ("encoder", "The built-in model"),
                            ("language_model", "A language model"),
                            ("reporter", "The reporter's own rating"),
                            ("person", "A person"),
                        ],
                        max_length=14,
                    ),
                ),
                ("is_return", models.BooleanField(default=False)),
                ("ended_at", models.DateTimeField(null=True)),
                (
                    "verdict",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("danger", "Danger"),
                            ("no_danger", "No danger"),
                        ],
                        default="waiting",
                        max_length=9,
                    ),
                ),
                ("looked_at", models.DateTimeField(null=True)),
                ("judged_at", models.DateTimeField(null=True)),
                ("by_deployer", models.BooleanField(default=False)),
                ("urgency", models.FloatField(default=0)),
                ("flags", models.JSONField(default=list)),
                ("danger_at", models.JSONField(default=list)),
                ("copy_key", models.CharField(blank=True, max_length=32)),
                ("last_detail", models.PositiveBigIntegerField(default=0)),
                ("raises_severity", models.BooleanField(default=False)),
                ("is_batch", models.BooleanField(default=False)),
                ("announced_at", models.DateTimeField(null=True)),
            ],
        ),
        migrations.RemoveIndex(
            model_name="incident",
            name="incidents_with_domain",
        ),
        migrations.RemoveField(
            model_name="report",
            name="summary_attempts",
        ),
        migrations.AddField(
            model_name="incident",
            name="is_titled_by_model",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="incident",
            name="judge",
            field=models.CharField(
                blank=True,
                choices=[
                    ("encoder", "The built-in model"),
                    ("language_model", "A language model"),
                    ("examples", "The built-in model, from the team's examples"),
                    ("person", "A person"),
                ],
                default="",
                max_length=14,
            ),
        ),
        migrations.AddField(
            model_name="incident",
            name="kind",
            field=models.CharField(
                blank=True,
                choices=[
                    ("ai", "What the AI said, did or decided"),
                    ("service", "The service, such as billing, signing in or crashes"),
                    ("none", "No problem stated"),
                ],
                default="",
                max_length=7,
            ),
        ),
        migrations.AddField(
            model_name="incident",
            name="owed_for",
            field=models.CharField(
                blank=True,
                choices=[
                    ("danger", "someone may be in danger"),
                    ("repeats", "the problem repeats"),
                    ("waiting", "someone is waiting"),
                ],
                default="",
                max_length=7,
            ),
        ),
        migrations.AddField(
            model_name="incident",
            name="owed_since",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="incident",
            name="theme",
            field=models.CharField(blank=True, default="", max_length=60),
        ),
        migrations.AddField(
            model_name="incident",
            name="themes",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="report",
            name="conversation",
            field=models.TextField(blank=True, db_default="", default=""),
        ),
        migrations.AlterField(
            model_name="contest",
            name="dismissal",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="contests",
                to="incidents.note",
            ),
        ),
        migrations.AddIndex(
            model_name="incident",
            index=models.Index(
                condition=models.Q(("merged_into", None), ("report_count__gt", 0)),
                fields=["state", "owed_since", "deployment", "answered_at"],
                name="incidents_owed",
            ),
        ),
        migrations.AddIndex(
            model_name="incident",
            index=models.Index(
                fields=["deployment", "kind", "theme"], name="incidents_i_deploym_868794_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="report",
            index=models.Index(
                fields=["masking_version", "deployment"], name="incidents_r_masking_4ba74a_idx"
            ),
        ),
        migrations.AddField(
            model_name="downgrade",
            name="deployment",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="downgrades",
                to="supplychain.deployment",
            ),
        ),
        migrations.AddField(
            model_name="downgrade",
            name="report",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="downgrades",
                to="incidents.report",
            ),
        ),
        migrations.AddField(
            model_name="contest",
            name="downgrade",
            field=models.OneToOneField(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="contest",
                to="incidents.downgrade",
            ),
        ),
        migrations.AddConstraint(
            model_name="contest",
            constraint=models.CheckConstraint(
                condition=models.Q(("dismissal", None), ("downgrade", None), _connector="XOR"),
                name="contests_one_thing",
            ),
        ),
        migrations.AddField(
            model_name="label",
            name="deployment",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="supplychain.deployment",
            ),
        ),
        migrations.AddField(
            model_name="label",
            name="incident",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="incidents.incident",
            ),
        ),
        migrations.AddField(
            model_name="label",
            name="report",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="label",
                to="incidents.report",
            ),
        ),
        migrations.AddField(
            model_name="mergeproposal",
            name="deployment",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="supplychain.deployment",
            ),
        ),
        migrations.AddField(
            model_name="mergeproposal",
            name="source",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="incidents.incident",
            ),
        ),
        migrations.AddField(
            model_name="mergeproposal",
            name="target",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="incidents.incident",
            ),
        ),
        migrations.AddField(
            model_name="owntheme",
            name="deployment",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="own_themes",
                to="supplychain.deployment",
            ),
        ),
        migrations.AddIndex(
            model_name="reportassessment",
            index=models.Index(
                models.F("report"),
                condition=models.Q(("is_read_by_model", False)),
                name="unread_by_model",
            ),
        ),
        migrations.AddIndex(
            model_name="reportassessment",
            index=models.Index(
                models.F("report"),
                condition=models.Q(("is_read_by_model", True), ("match", "owed")),
                name="unmatched_by_model",
            ),
        ),
        migrations.AddIndex(
            model_name="reportassessment",
            index=models.Index(
                models.F("model_attempts"),
                condition=models.Q(("model_attempts__gt", 0)),
                name="model_failed_on",
            ),
        ),
        migrations.AddField(
            model_name="safetyentry",
            name="deployment",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="supplychain.deployment",
            ),
        ),
        migrations.AddField(
            model_name="safetyentry",
            name="judged_by",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="safetyentry",
            name="owed_by",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="supplychain.deployment",
            ),
        ),
        migrations.AddField(
            model_name="safetyentry",
            name="owner",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="safetyentry",
            name="report",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="safety_entries",
                to="incidents.report",
            ),
        ),
        migrations.AddConstraint(
            model_name="downgrade",
            constraint=models.UniqueConstraint(
                models.F("report"),
                models.F("to"),
                condition=models.Q(("ended_at", None)),
                name="one_standing_downgrade",
            ),
        ),
        migrations.AddConstraint(
            model_name="mergeproposal",
            constraint=models.UniqueConstraint(
                models.F("source"), models.F("target"), name="proposed_once"
            ),
        ),
        migrations.AddIndex(
            model_name="safetyentry",
            index=models.Index(
                condition=models.Q(("ended_at", None)),
                fields=["verdict", "deployment", "-urgency"],
                name="safety_list",
            ),
        ),
        migrations.AddIndex(
            model_name="safetyentry",
            index=models.Index(
                condition=models.Q(("ended_at", None)),
                fields=["copy_key", "verdict", "-urgency", "id"],
                name="safety_copies",
            ),
        ),
        migrations.AddIndex(
            model_name="safetyentry",
            index=models.Index(
                fields=["announced_at", "verdict", "ended_at"], name="safety_announced"
            ),
        ),
        migrations.AddConstraint(
            model_name="safetyentry",
            constraint=models.UniqueConstraint(
                models.F("report"), condition=models.Q(("ended_at", None)), name="listed_once"
            ),
        ),
    ]
