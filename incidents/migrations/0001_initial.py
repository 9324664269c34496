import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import core.clock
import core.models.audited


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("core", "0001_initial"),
        ("supplychain", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="CatalogueRuling",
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
                ("source_id", models.CharField(max_length=60, unique=True)),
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
                ("subdomain", models.CharField(blank=True, max_length=200)),
                ("duplicate_of", models.CharField(blank=True, max_length=60)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Digest",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("day", models.DateField(unique=True)),
                ("covers_until", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="EncoderReference",
            fields=[
                ("encoder", models.CharField(max_length=300, primary_key=True, serialize=False)),
                ("data", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="Publication",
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
                ("title", models.CharField(max_length=200)),
                ("summary", models.TextField()),
                ("published_at", models.DateTimeField(default=core.clock.now)),
                ("by_operator", models.BooleanField()),
                ("answer", models.TextField(blank=True)),
                ("answered_by", models.CharField(blank=True, max_length=100)),
                ("answered_at", models.DateTimeField(null=True)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="AffectedModel",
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
                    "ai_model",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="supplychain.aimodel",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Fix",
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
                            ("prompt", "Prompt change"),
                            ("guardrail", "Guardrail"),
                            ("model_change", "Model change"),
                            ("retraining", "Retraining"),
                            ("process", "Process change"),
                            ("withdrawal", "Withdrawal"),
                        ],
                        max_length=12,
                    ),
                ),
                ("description", models.TextField()),
                ("due_on", models.DateField(null=True)),
                ("links", models.JSONField(default=list)),
                ("recorded_at", models.DateTimeField(default=core.clock.now)),
                ("landed_at", models.DateTimeField(null=True)),
                ("landing_recorded_at", models.DateTimeField(null=True)),
                (
                    "deployment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="fixes",
                        to="supplychain.deployment",
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "release",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="fixes",
                        to="supplychain.release",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Incident",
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
                ("opened_at", models.DateTimeField(default=core.clock.now)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("new", "New"),
                            ("triaged", "Triaged"),
                            ("fix_planned", "Fix planned"),
                            ("fix_landed", "Fix landed"),
                            ("verified", "Verified"),
                            ("unverified", "Unverified"),
                            ("disputed", "Disputed"),
                            ("regressed", "Regressed"),
                            ("dismissed", "Dismissed"),
                        ],
                        default="new",
                        max_length=12,
                    ),
                ),
                (
                    "dismissal",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("not_ai_harm", "Not a harm from AI"),
                            ("cannot_reproduce", "Could not be reproduced"),
                            ("intended", "Works as intended"),
                            ("other", "Another reason"),
                        ],
                        max_length=20,
                    ),
                ),
                ("touched", models.BooleanField(default=False)),
                ("answered_at", models.DateTimeField(null=True)),
                ("title", models.CharField(blank=True, max_length=200)),
                (
                    "severity",
                    models.PositiveSmallIntegerField(
                        choices=[(1, "Low"), (2, "Moderate"), (3, "Serious"), (4, "Critical")],
                        null=True,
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
                ("gravity_seen", models.PositiveSmallIntegerField(default=0)),
                ("voices_seen", models.PositiveIntegerField(default=0)),
                ("report_count", models.PositiveIntegerField(default=0)),
                ("voice_count", models.PositiveIntegerField(default=0)),
                ("first_report_at", models.DateTimeField(null=True)),
                ("last_report_at", models.DateTimeField(null=True)),
                (
                    "gravity",
                    models.PositiveSmallIntegerField(
                        choices=[(1, "Low"), (2, "Moderate"), (3, "Serious"), (4, "Critical")],
                        default=1,
                    ),
                ),
                (
                    "attention",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("graver", "a graver report has arrived"),
                            ("recurrence", "a possible recurrence needs judging"),
                            ("more", "more reports since its dismissal"),
                            ("message", "a reporter has written"),
                        ],
                        max_length=10,
                    ),
                ),
                ("priority", models.PositiveIntegerField(default=0)),
                ("revision", models.PositiveIntegerField(default=1)),
                ("described", models.PositiveIntegerField(default=0)),
                ("working_title", models.CharField(blank=True, max_length=200)),
                ("terms", models.JSONField(default=list)),
                ("centroid", models.BinaryField(null=True)),
                ("encoder", models.CharField(blank=True, max_length=300)),
                (
                    "suggested_domain",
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
                ("suggestion_confidence", models.FloatField(null=True)),
                (
                    "assignee",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "deployment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="incidents",
                        to="supplychain.deployment",
                    ),
                ),
                (
                    "fix",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="incidents",
                        to="incidents.fix",
                    ),
                ),
                (
                    "merged_into",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="absorbed",
                        to="incidents.incident",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Correction",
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
                        choices=[("merge", "Merge"), ("split", "Split"), ("move", "Move")],
                        max_length=5,
                    ),
                ),
                ("origins", models.JSONField()),
                ("emptied", models.JSONField()),
                ("inherited", models.JSONField()),
                ("last_evidence", models.BigIntegerField()),
                ("made_at", models.DateTimeField(default=core.clock.now)),
                ("undone_at", models.DateTimeField(null=True)),
                (
                    "deployment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="corrections",
                        to="supplychain.deployment",
                    ),
                ),
                (
                    "target",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="corrections",
                        to="incidents.incident",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Note",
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
                            ("internal", "Internal"),
                            ("dismissal", "Dismissal"),
                            ("outreach", "Outreach"),
                        ],
                        max_length=10,
                    ),
                ),
                ("text", models.TextField(blank=True)),
                ("written_at", models.DateTimeField(default=core.clock.now)),
                (
                    "author",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "incident",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="notes",
                        to="incidents.incident",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Pattern",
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
                    "merged_into",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="incidents.pattern",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.AddField(
            model_name="incident",
            name="pattern",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="incidents",
                to="incidents.pattern",
            ),
        ),
        migrations.CreateModel(
            name="PublicationVector",
            fields=[
                (
                    "publication",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="meaning",
                        serialize=False,
                        to="incidents.publication",
                    ),
                ),
                ("digest", models.CharField(max_length=64)),
                ("encoder", models.CharField(max_length=300)),
                ("vector", models.BinaryField()),
            ],
        ),
        migrations.AddField(
            model_name="incident",
            name="publication",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, to="incidents.publication"
            ),
        ),
        migrations.CreateModel(
            name="Report",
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
                    "channel",
                    models.CharField(
                        choices=[
                            ("first_hand", "First-hand"),
                            ("relayed", "Relayed by the deployer"),
                            ("imported", "Imported"),
                        ],
                        max_length=10,
                    ),
                ),
                ("received_at", models.DateTimeField(default=core.clock.now)),
                ("occurred_on", models.DateField(null=True)),
                ("erased_at", models.DateTimeField(null=True)),
                ("text", models.TextField()),
                ("masked_text", models.TextField()),
                ("summary", models.TextField(blank=True)),
                ("masked_summary", models.TextField(blank=True)),
                (
                    "summary_source",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("reporter", "by the reporter"),
                            ("import", "imported"),
                            ("model", "written by a language model"),
                        ],
                        max_length=10,
                    ),
                ),
                ("summary_attempts", models.PositiveIntegerField(default=0, null=True)),
                ("transcript", models.JSONField(default=list)),
                ("masked_transcript", models.JSONField(default=list)),
                ("wish", models.TextField(blank=True)),
                ("masked_wish", models.TextField(blank=True)),
                ("hidden", models.TextField(blank=True)),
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
                (
                    "severity",
                    models.PositiveSmallIntegerField(
                        choices=[(1, "Low"), (2, "Moderate"), (3, "Serious"), (4, "Critical")],
                        null=True,
                    ),
                ),
                (
                    "affected",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("me", "Me"),
                            ("someone_else", "Someone else"),
                            ("many", "Many people"),
                        ],
                        max_length=12,
                    ),
                ),
                (
                    "reach",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("output", "It stayed in what the AI said or made"),
                            ("decision", "It shaped a decision about someone"),
                            ("community", "It affects a community"),
                        ],
                        max_length=10,
                    ),
                ),
                ("gen_ai", models.JSONField(default=dict)),
                ("product", models.CharField(blank=True, max_length=200)),
                ("version", models.CharField(blank=True, max_length=100)),
                (
                    "attribution",
                    models.CharField(
                        choices=[
                            ("version", "the report names this version"),
                            ("date", "it was live on the day of the harm"),
                            ("only_release", "it was the deployment's only release"),
                            (
                                "unknown",
                                "the report gives no version or date that matches a release",
                            ),
                        ],
                        default="unknown",
                        max_length=12,
                    ),
                ),
                ("masked_only", models.BooleanField(default=False)),
                ("share_with_providers", models.BooleanField(default=False)),
                ("share_with_researchers", models.BooleanField(default=False)),
                ("receipt_hash", models.CharField(blank=True, max_length=64)),
                ("request_hash", models.CharField(blank=True, max_length=64)),
                ("fingerprint", models.CharField(blank=True, max_length=64)),
                ("external_id", models.CharField(blank=True, max_length=200)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("grouped", "Grouped"),
                            ("set_aside", "Set Aside"),
                            ("quarantined", "Quarantined"),
                        ],
                        default="waiting",
                        max_length=12,
                    ),
                ),
                ("voice", models.CharField(max_length=32)),
                (
                    "gravity",
                    models.PositiveSmallIntegerField(
                        choices=[(1, "Low"), (2, "Moderate"), (3, "Serious"), (4, "Critical")],
                        default=1,
                    ),
                ),
                (
                    "deployment",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="reports",
                        to="supplychain.deployment",
                    ),
                ),
                (
                    "incident",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="reports",
                        to="incidents.incident",
                    ),
                ),
                (
                    "me_too",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="incidents.incident",
                    ),
                ),
                (
                    "organisation",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="core.organisation",
                    ),
                ),
                (
                    "release",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="reports",
                        to="supplychain.release",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Remedy",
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
                            ("review", "Decision reviewed"),
                            ("refund", "Refund or compensation"),
                            ("correction", "Data corrected or deleted"),
                            ("apology", "Apology"),
                            ("other", "Other remedy"),
                        ],
                        max_length=10,
                    ),
                ),
                ("description", models.TextField()),
                ("recorded_at", models.DateTimeField(default=core.clock.now)),
                (
                    "report",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="remedies",
                        to="incidents.report",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="PassedOver",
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
                    "incident",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="passed_over",
                        to="incidents.incident",
                    ),
                ),
                (
                    "report",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="incidents.report",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Message",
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
                ("from_reporter", models.BooleanField()),
                ("text", models.TextField()),
                ("masked_text", models.TextField()),
                ("sent_at", models.DateTimeField(default=core.clock.now)),
                ("is_unread", models.BooleanField(default=False)),
                (
                    "report",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="messages",
                        to="incidents.report",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Hold",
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
                ("reason", models.TextField()),
                ("placed_at", models.DateTimeField(default=core.clock.now)),
                ("lifted_at", models.DateTimeField(null=True)),
                (
                    "deployment",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="supplychain.deployment",
                    ),
                ),
                (
                    "incident",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="incidents.incident",
                    ),
                ),
                (
                    "report",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="incidents.report",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="GroupAttributes",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("sealed", models.TextField()),
                (
                    "report",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="incidents.report",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ExpiryWarning",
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
                ("given_at", models.DateTimeField(default=core.clock.now)),
                ("erase_at", models.DateTimeField()),
                (
                    "report",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="expiry_warning",
                        to="incidents.report",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Evidence",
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
                ("can_confirm", models.BooleanField()),
                ("worked", models.BooleanField(null=True)),
                ("answered_at", models.DateTimeField(null=True)),
                (
                    "recurrence",
                    models.CharField(
                        blank=True, choices=[("possible", "Possible"), ("yes", "Yes")], max_length=8
                    ),
                ),
                ("is_judged", models.BooleanField(default=False)),
                ("is_overruled", models.BooleanField(default=False)),
                (
                    "fix",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="evidence",
                        to="incidents.fix",
                    ),
                ),
                (
                    "incident",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="evidence",
                        to="incidents.incident",
                    ),
                ),
                (
                    "report",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="evidence",
                        to="incidents.report",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ErasureRequest",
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
                ("made_at", models.DateTimeField(default=core.clock.now)),
                (
                    "report",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="erasure_request",
                        to="incidents.report",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Embedding",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("encoder", models.CharField(max_length=300)),
                ("vector", models.BinaryField()),
                ("summary_vector", models.BinaryField(null=True)),
                ("sketch", models.BinaryField()),
                ("says_nothing", models.BooleanField()),
                (
                    "deployment",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="supplychain.deployment",
                    ),
                ),
                (
                    "report",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="embedding",
                        to="incidents.report",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Contest",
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
                ("reason", models.TextField()),
                ("made_at", models.DateTimeField(default=core.clock.now)),
                ("upheld", models.BooleanField(null=True)),
                ("ruling", models.TextField(blank=True)),
                (
                    "dismissal",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="contests",
                        to="incidents.note",
                    ),
                ),
                (
                    "report",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="contests",
                        to="incidents.report",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Contact",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("sealed", models.TextField()),
                ("lookup", models.CharField(db_index=True, max_length=64)),
                ("language", models.CharField(max_length=10)),
                ("is_confirmed", models.BooleanField(default=False)),
                (
                    "report",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="incidents.report",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Attachment",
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
                ("name", models.CharField(max_length=40, unique=True)),
                ("media_type", models.CharField(max_length=20)),
                ("sha256", models.CharField(max_length=64)),
                ("added_at", models.DateTimeField(default=core.clock.now)),
                (
                    "report",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="attachments",
                        to="incidents.report",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="SecondLink",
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
                    "incident",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="second_links",
                        to="incidents.incident",
                    ),
                ),
                (
                    "report",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="second_links",
                        to="incidents.report",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Settled",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("through", models.BigIntegerField(default=0)),
                (
                    "deployment",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="supplychain.deployment",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="UpstreamFix",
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
                ("title", models.CharField(max_length=200)),
                ("description", models.TextField()),
                ("announced_at", models.DateTimeField(default=core.clock.now)),
                ("is_relayed", models.BooleanField(default=False)),
                (
                    "affected",
                    models.ManyToManyField(
                        related_name="upstream_fixes",
                        through="incidents.AffectedModel",
                        to="supplychain.aimodel",
                    ),
                ),
                (
                    "fixed_model",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="carried_fixes",
                        to="supplychain.aimodel",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Referral",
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
                ("note", models.TextField(blank=True)),
                ("by_operator", models.BooleanField()),
                ("referred_at", models.DateTimeField(default=core.clock.now)),
                ("due_on", models.DateField()),
                (
                    "answer",
                    models.CharField(
                        blank=True,
                        choices=[("accepted", "Accepted"), ("disputed", "Disputed")],
                        max_length=10,
                    ),
                ),
                (
                    "cause",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("model", "The model itself"),
                            ("modification", "How the model was modified"),
                            ("use", "How the model is used"),
                            ("shared", "Shared between the model and the product"),
                        ],
                        max_length=12,
                    ),
                ),
                ("reason", models.TextField(blank=True)),
                ("answered_at", models.DateTimeField(null=True)),
                ("is_relayed", models.BooleanField(default=False)),
                (
                    "ruled_cause",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("model", "The model itself"),
                            ("modification", "How the model was modified"),
                            ("use", "How the model is used"),
                            ("shared", "Shared between the model and the product"),
                        ],
                        max_length=12,
                    ),
                ),
                ("ruling", models.TextField(blank=True)),
                ("exported_at", models.DateTimeField(null=True)),
                ("reminded_at", models.DateTimeField(null=True)),
                ("withdrawn_at", models.DateTimeField(null=True)),
                (
                    "ai_model",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="referrals",
                        to="supplychain.aimodel",
                    ),
                ),
                (
                    "incident",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="referrals",
                        to="incidents.incident",
                    ),
                ),
                (
                    "pattern",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="referrals",
                        to="incidents.pattern",
                    ),
                ),
                (
                    "upstream_fix",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="referrals",
                        to="incidents.upstreamfix",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Exposure",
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
                ("told_at", models.DateTimeField(default=core.clock.now)),
                (
                    "deployment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="exposures",
                        to="supplychain.deployment",
                    ),
                ),
                (
                    "upstream_fix",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="exposures",
                        to="incidents.upstreamfix",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="affectedmodel",
            name="upstream_fix",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="incidents.upstreamfix",
            ),
        ),
        migrations.CreateModel(
            name="Uptake",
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
                ("adopted_on", models.DateField(null=True)),
                (
                    "fix",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="uptake",
                        to="incidents.fix",
                    ),
                ),
                (
                    "incident",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="uptakes",
                        to="incidents.incident",
                    ),
                ),
                (
                    "release",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="supplychain.release",
                    ),
                ),
                (
                    "upstream_fix",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="uptakes",
                        to="incidents.upstreamfix",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="CatalogueEntry",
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
                    "source",
                    models.CharField(
                        choices=[
                            ("aiid", "AI Incident Database"),
                            ("aiaaic", "AIAAIC Repository"),
                            ("avid", "AI Vulnerability Database"),
                            ("sample", "Fictional sample"),
                        ],
                        max_length=10,
                    ),
                ),
                ("source_id", models.CharField(max_length=60)),
                ("link", models.URLField(blank=True, max_length=1000)),
                ("licence", models.CharField(max_length=60)),
                ("credit", models.CharField(max_length=500)),
                ("title", models.CharField(max_length=500)),
                ("description", models.TextField(blank=True)),
                ("occurred_on", models.DateField(null=True)),
                ("year", models.PositiveSmallIntegerField(null=True)),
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
                ("subdomain", models.CharField(blank=True, max_length=200)),
                ("harms", models.JSONField(default=list)),
                ("sectors", models.JSONField(default=list)),
                ("systems", models.JSONField(default=list)),
                ("deployer_names", models.JSONField(default=list)),
                ("developer_names", models.JSONField(default=list)),
                ("references", models.JSONField(default=list)),
                (
                    "sector",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("hiring", "Hiring and work"),
                            ("housing", "Housing"),
                            ("credit", "Credit and banking"),
                            ("education", "Education"),
                            ("health", "Health"),
                            ("insurance", "Insurance"),
                            ("benefits", "Public services and benefits"),
                            ("justice", "Policing, borders and justice"),
                            ("infrastructure", "Transport, energy and infrastructure"),
                            ("consumer", "Consumer services and media"),
                            ("other", "Other"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "match_basis",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("reference", "one cites the other"),
                            ("link", "both cite the same page"),
                            ("meaning", "judged by a model from their words"),
                        ],
                        max_length=10,
                    ),
                ),
                ("words", models.TextField(blank=True)),
                ("vector", models.BinaryField(null=True)),
                ("encoder", models.CharField(blank=True, db_index=True, max_length=300)),
                (
                    "suggested_domain",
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
                (
                    "deployers",
                    models.ManyToManyField(
                        related_name="catalogued_as_deployer", to="core.organisation"
                    ),
                ),
                (
                    "developers",
                    models.ManyToManyField(
                        related_name="catalogued_as_developer", to="core.organisation"
                    ),
                ),
                (
                    "duplicate_of",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="duplicates",
                        to="incidents.catalogueentry",
                    ),
                ),
                (
                    "same_as",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="matches",
                        to="incidents.catalogueentry",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "catalogue entries",
                "constraints": [
                    models.UniqueConstraint(
                        models.F("source"), models.F("source_id"), name="one_entry_an_id"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Coverage",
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
                    "fix",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="coverage",
                        to="incidents.fix",
                    ),
                ),
                (
                    "incident",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="coverage",
                        to="incidents.incident",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        models.F("fix"), models.F("incident"), name="one_coverage"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Corroboration",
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
                            ("reports_fell", "reports fell"),
                            ("retest", "an outside retest passed"),
                        ],
                        max_length=12,
                    ),
                ),
                ("landing_recorded_at", models.DateTimeField()),
                ("recorded_at", models.DateTimeField(default=core.clock.now)),
                (
                    "fix",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="corroborations",
                        to="incidents.fix",
                    ),
                ),
                (
                    "incident",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="corroborations",
                        to="incidents.incident",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        models.F("fix"),
                        models.F("incident"),
                        models.F("kind"),
                        models.F("landing_recorded_at"),
                        name="corroborated_once",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Announcement",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("news", models.CharField(max_length=30)),
                (
                    "incident",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="announcements",
                        to="incidents.incident",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        models.F("incident"), models.F("news"), name="announced_once"
                    )
                ],
            },
        ),
        migrations.AddIndex(
            model_name="incident",
            index=models.Index(
                condition=models.Q(("merged_into", None), ("report_count__gt", 0)),
                fields=["state", "dismissal", "deployment", "answered_at", "id"],
                name="live_incidents",
            ),
        ),
        migrations.AddIndex(
            model_name="incident",
            index=models.Index(
                fields=["-priority", "-last_report_at", "id"], name="incidents_i_priorit_61a11d_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="incident",
            index=models.Index(
                fields=["-voice_count", "id"], name="incidents_i_voice_c_fa338b_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="incident",
            index=models.Index(
                fields=["-last_report_at", "id"], name="incidents_i_last_re_4cf4e6_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="incident",
            index=models.Index(
                models.F("deployment"),
                condition=models.Q(("attention", ""), _negated=True),
                name="incidents_with_news",
            ),
        ),
        migrations.AddIndex(
            model_name="incident",
            index=models.Index(
                models.F("id"),
                condition=models.Q(("domain__isnull", False)),
                name="incidents_with_domain",
            ),
        ),
        migrations.AddIndex(
            model_name="incident",
            index=models.Index(
                models.F("deployment"),
                condition=models.Q(("described__lt", models.F("revision"))),
                name="incidents_to_describe",
            ),
        ),
        migrations.AddConstraint(
            model_name="incident",
            constraint=models.CheckConstraint(
                condition=models.Q(("merged_into", models.F("id")), _negated=True),
                name="not_its_own_redirect",
            ),
        ),
        migrations.AddConstraint(
            model_name="incident",
            constraint=models.CheckConstraint(
                condition=models.Q(("dismissal", ""), ("state", "dismissed"), _negated=True),
                name="dismissal_has_a_reason",
            ),
        ),
        migrations.AddIndex(
            model_name="report",
            index=models.Index(fields=["deployment", "id"], name="incidents_r_deploym_5b566d_idx"),
        ),
        migrations.AddIndex(
            model_name="report",
            index=models.Index(
                fields=["deployment", "status"], name="incidents_r_deploym_202d3f_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="report",
            index=models.Index(
                fields=["deployment", "channel", "received_at"],
                name="incidents_r_deploym_64cf19_idx",
            ),
        ),
        migrations.AddIndex(
            model_name="report",
            index=models.Index(fields=["incident", "id"], name="incidents_r_inciden_cb1dee_idx"),
        ),
        migrations.AddIndex(
            model_name="report",
            index=models.Index(
                fields=["incident", "gravity", "id"], name="incidents_r_inciden_5948c5_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="report",
            index=models.Index(
                fields=["incident", "voice", "id", "release"], name="incidents_r_inciden_c18900_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="report",
            index=models.Index(
                fields=["deployment", "voice"], name="incidents_r_deploym_0b99f2_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="report",
            index=models.Index(
                fields=["deployment", "fingerprint"], name="incidents_r_deploym_4beca6_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="report",
            index=models.Index(fields=["receipt_hash"], name="incidents_r_receipt_4dc119_idx"),
        ),
        migrations.AddIndex(
            model_name="report",
            index=models.Index(fields=["request_hash"], name="incidents_r_request_ee8a35_idx"),
        ),
        migrations.AddIndex(
            model_name="report",
            index=models.Index(fields=["external_id"], name="incidents_r_externa_14d591_idx"),
        ),
        migrations.AddConstraint(
            model_name="report",
            constraint=models.UniqueConstraint(
                models.F("request_hash"),
                condition=models.Q(("request_hash", ""), _negated=True),
                name="one_report_a_request",
            ),
        ),
        migrations.AddConstraint(
            model_name="report",
            constraint=models.UniqueConstraint(
                models.F("deployment"),
                models.F("external_id"),
                condition=models.Q(("external_id", ""), _negated=True),
                name="one_external_id",
            ),
        ),
        migrations.AddConstraint(
            model_name="report",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("incident__isnull", False), ("status", "grouped")),
                    models.Q(models.Q(("status", "grouped"), _negated=True), ("incident", None)),
                    _connector="OR",
                ),
                name="grouped_means_in_an_incident",
            ),
        ),
        migrations.AddConstraint(
            model_name="passedover",
            constraint=models.UniqueConstraint(
                models.F("incident"), models.F("report"), name="passed_over_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="hold",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("deployment", None), ("incident", None), ("report", None), _negated=True
                ),
                name="holds_something",
            ),
        ),
        migrations.AddConstraint(
            model_name="evidence",
            constraint=models.UniqueConstraint(
                models.F("fix"), models.F("report"), name="one_answer_a_fix"
            ),
        ),
        migrations.AddIndex(
            model_name="embedding",
            index=models.Index(
                fields=["deployment", "id", "report", "sketch"],
                name="incidents_e_deploym_c0f784_idx",
            ),
        ),
        migrations.AddConstraint(
            model_name="contest",
            constraint=models.UniqueConstraint(
                models.F("report"), models.F("dismissal"), name="one_contest"
            ),
        ),
        migrations.AddConstraint(
            model_name="secondlink",
            constraint=models.UniqueConstraint(
                models.F("report"), models.F("incident"), name="one_second_link"
            ),
        ),
        migrations.AddConstraint(
            model_name="referral",
            constraint=models.CheckConstraint(
                condition=models.Q(("answer", "disputed"), ("reason", ""), _negated=True),
                name="dispute_has_a_reason",
            ),
        ),
        migrations.AddConstraint(
            model_name="referral",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("answer", ""), models.Q(("cause", ""), _negated=True), _connector="OR"
                ),
                name="answer_names_a_cause",
            ),
        ),
        migrations.AddConstraint(
            model_name="exposure",
            constraint=models.UniqueConstraint(
                models.F("upstream_fix"), models.F("deployment"), name="told_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="affectedmodel",
            constraint=models.UniqueConstraint(
                models.F("upstream_fix"), models.F("ai_model"), name="affected_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="uptake",
            constraint=models.UniqueConstraint(
                models.F("upstream_fix"), models.F("incident"), name="one_uptake"
            ),
        ),
    ]
