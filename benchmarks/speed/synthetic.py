"""Fills a PostgreSQL site with synthetic reports: python -m benchmarks.speed.synthetic COUNT.

Each text is one of the corpus's invented complaints among asides and made-up words, and its vector
is that complaint's plus noise. Rows are copied straight in, so the log does not verify.

One deployer has half the reports, and another a fifth. All grow with COUNT but the last, whose
dashboard stays just small enough to be counted at each visit. Half of each deployment's reports are
in 263 large incidents, sized by Zipf's law, and the rest in threes.
"""

# ruff: noqa: E402
import random
import sys
from collections.abc import Iterable, Iterator
from datetime import timedelta
from typing import Any

import django
import numpy as np

django.setup()

from django.conf import settings
from django.core.management import call_command
from django.db import connection, models
from psycopg.types.json import Jsonb

from analytics.dashboard.snapshots import LARGE
from benchmarks import invented
from core import clock
from core.accounts import services as accounts
from core.actors import COMMAND
from core.db.batches import batches
from incidents.engine.clustering import sketches
from incidents.engine.clustering.smoothing import unit
from incidents.grouping import encoding
from incidents.models import Embedding, Incident, Report
from incidents.models.masked import MASKING_VERSION
from supplychain.models import Deployment
from supplychain.registry.attribution import Claim, History

SHARES = (0.5, 0.2, 0.1, 0.1, 0.05, 0.03, 0.02)
STATES = {"new": 60, "triaged": 25, "dismissed": 15}
NOISE, DAYS = 0.35, 730

FINISH = """
UPDATE incidents_incident SET report_count = n, voice_count = n, gravity = most,
    priority = most * 10000000 + n, first_report_at = first, last_report_at = last,
    owed_for = 'waiting', owed_since = first
FROM (SELECT incident_id, count(*) n, max(gravity) most, min(received_at) first,
    max(received_at) last FROM incidents_report GROUP BY 1) counted WHERE id = incident_id;
INSERT INTO incidents_announcement (incident_id, news)
    SELECT id, news FROM incidents_incident, unnest(ARRAY['opened', 'grave']) news
    WHERE news = 'opened' OR gravity = 4;
INSERT INTO incidents_settled (deployment_id, through)
    SELECT deployment_id, max(id) FROM incidents_embedding GROUP BY 1;
INSERT INTO core_event (id, kind, actor, claimed_at, recorded_at, data, mac)
    SELECT 1000 + id, 'reports.grouped', 'system', received_at, received_at,
        jsonb_build_object('joined', jsonb_build_object(incident_id, 1), 'merged', '{}'::jsonb), id
    FROM incidents_report;
INSERT INTO core_entry (event_id, kind, model, record_id, digests)
    SELECT 1000 + id, 'reports.grouped', 'incidents.incident', incident_id, '{}'
    FROM incidents_report;
"""
TABLES = (
    "incidents_report",
    "incidents_incident",
    "incidents_embedding",
    "core_event",
    "core_entry",
)


def made_up(number: int) -> str:
    """A word for each number, of syllables that share their trigrams with real words."""
    syllables = [a + b for a in "bdfgklmnprstv" for b in "aeiou"]
    return "".join(syllables[number // 65**place % 65] for place in range(4))


def copy(model: type[models.Model], rows: Iterable[dict[str, Any]]) -> None:
    defaults = {field.attname: field.get_default() for field in model._meta.concrete_fields}
    defaults = {k: Jsonb(v) if isinstance(v, list | dict) else v for k, v in defaults.items()}
    statement = f"COPY {model._meta.db_table} ({', '.join(defaults)}) FROM STDIN"
    with connection.cursor() as cursor, cursor.copy(statement) as stream:
        for row in rows:
            stream.write_row(list((defaults | row).values()))


def fill(count: int) -> None:
    chance, gauss, now = random.Random(0), np.random.default_rng(0), clock.now()
    complaints, asides = invented.complaints(), invented.asides()
    real, reference = encoding.encoder().encode(complaints), encoding.reference()
    starts = np.cumsum([0, *map(len, invented.problems())])
    zipf = np.cumsum(1 / np.arange(1, len(starts))).tolist()
    releases = dict(Deployment.objects.values_list("pk", "releases"))
    model_sets = {pk: History(pk).attribute(Claim(clock.now())).model_set_id for pk in releases}
    incidents: dict[tuple[int, int], tuple[int, int]] = {}  # its id, and its first wording
    small = dict.fromkeys(releases, 3 * len(zipf))

    def scatter(wordings: list[int]) -> np.ndarray:
        noise = gauss.standard_normal((len(wordings), real.shape[1]), dtype=np.float32)
        return unit(real[wordings] + NOISE * unit(noise))

    def reports() -> Iterator[tuple[int, dict[str, Any]]]:
        shares = (*SHARES, 0.9 * LARGE / count)
        for pk, deployment in enumerate(chance.choices(sorted(releases), shares, k=count), 1):
            if pk % 2:
                [key] = chance.choices(range(len(zipf)), cum_weights=zipf)
                wording = chance.randrange(starts[key], starts[key + 1])
            else:
                key, small[deployment] = small[deployment] // 3, small[deployment] + 1
                wording = key * 7919 % len(complaints)
            incident = incidents.setdefault((deployment, key), (len(incidents) + 1, wording))[0]
            rare = made_up(int(chance.paretovariate(0.3)) * 104_729)
            text = " ".join([complaints[wording], *chance.sample(asides, 3), rare, made_up(pk)])
            row = {
                **{"id": pk, "channel": "first_hand", "status": "grouped", "voice": f"{pk:032x}"},
                **{"text": text, "masked_text": text, "incident_id": incident},
                **{"deployment_id": deployment, "release_id": releases[deployment]},
                "masking_version": MASKING_VERSION,
                "model_set_id": model_sets[deployment],
                "received_at": now - timedelta(days=DAYS * (1 - pk / count)),
                "gravity": chance.choices((1, 2, 3, 4), (80, 15, 4, 1))[0],
            }
            yield wording, row

    for batch in batches(reports(), 20_000):
        vectors = scatter([wording for wording, _ in batch])
        drawn = sketches.to_bytes(sketches.of(vectors, reference))
        copy(Report, (row for _, row in batch))
        embeddings = (
            {"id": row["id"], "report_id": row["id"], "deployment_id": row["deployment_id"]}
            | {"encoder": settings.ENCODER, "says_nothing": False}
            | {"vector": vector.tobytes(), "sketch": sketch}
            for (_, row), vector, sketch in zip(batch, vectors, drawn, strict=True)
        )
        copy(Embedding, embeddings)
    for some in batches(incidents.items(), 20_000):
        centres = scatter([wording for _, (_, wording) in some])
        states = chance.choices(list(STATES), list(STATES.values()), k=len(some))
        rows = (
            {"id": pk, "deployment_id": deployment, "working_title": complaints[wording][:80]}
            | {"described": 1, "centroid": centre.tobytes(), "encoder": settings.ENCODER}
            | {"state": state, "dismissal": "not_ai_harm" if state == "dismissed" else ""}
            | {"touched": state != "new", "answered_at": None if state == "new" else now}
            for ((deployment, _), (pk, wording)), centre, state in zip(
                some, centres, states, strict=True
            )
        )
        copy(Incident, rows)


def main(count: int) -> None:
    call_command("migrate", verbosity=0)
    for number in range(1, len(SHARES) + 2):
        names = ("--deployer", f"Deployer {number}", "--model", f"maker/model-{number % 3}")
        call_command("add_deployment", f"app-{number}", *names)
    accounts.add_user(actor=COMMAND, email="operator@example.org", is_operator=True)
    for deployment in Deployment.objects.all():
        user = accounts.add_user(actor=COMMAND, email=f"{deployment.slug}@example.org")
        accounts.set_member(
            actor=COMMAND, organisation=deployment.deployer, user=user, role="owner"
        )
    with connection.cursor() as cursor:
        cursor.execute("SET session_replication_role = replica; SET maintenance_work_mem = '1GB'")
        cursor.execute(
            "SELECT indexrelid::regclass::text, pg_get_indexdef(indexrelid) FROM pg_index "
            "WHERE NOT indisunique AND indrelid::regclass::text = ANY(%s)",
            [list(TABLES)],
        )
        indexes = dict(cursor.fetchall())  # they are quicker to build afterwards
        cursor.execute(f"DROP INDEX {', '.join(indexes)}")
        fill(count)
        for statement in [FINISH, "VACUUM FULL incidents_incident", *indexes.values()]:
            cursor.execute(statement)
        for table in TABLES:
            cursor.execute(f"SELECT setval('{table}_id_seq', (SELECT max(id) FROM {table}))")
        cursor.execute("DELETE FROM core_job; DELETE FROM core_unsealed")
        cursor.execute("VACUUM ANALYZE")


if __name__ == "__main__":
    main(int(sys.argv[1]))
