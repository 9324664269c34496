from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import call_command
from django.core.management.base import CommandError, CommandParser
from django.db.models import Q

from core import commands
from core.accounts.services import ensure_organisation
from core.actors import COMMAND
from core.files.tables import Column, Row, TableError, open_table
from core.jobs import waiting
from incidents.grouping import progress
from incidents.intake import imports
from incidents.language_model import work as language_model
from supplychain.models import Deployment
from supplychain.registry.deployments import add_deployment


class Command(commands.Command):
    help = "Score grouping on a labelled table, beside scikit-learn's methods, in a scratch site."
    needs_tables = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--label-column", default="label")
        parser.add_argument(
            "--ignore", action="extend", nargs="+", default=[], metavar="LABEL", help="not scored"
        )
        parser.add_argument("--no-summaries", action="store_true")
        parser.add_argument("--one-by-one", action="store_true", help="place each on arrival")
        parser.add_argument("--encoding")

    def handle(self, *args: Any, **options: Any) -> None:
        if not settings.IS_DEMO:
            raise CommandError("Run this as `harmtrace evaluate_grouping`, for its scratch site.")
        rows, labels = self.read(options)
        call_command("migrate", verbosity=0)
        deployer = ensure_organisation(actor=COMMAND, name="Evaluation")
        deployment = add_deployment(actor=COMMAND, slug="evaluation", deployer=deployer)
        results = {}
        with progress.bar() as bar:
            if options["one_by_one"]:
                self.feed(deployment, bar.track(rows, description="Arriving"))
                results["HarmTrace, on arrival"] = _incidents(deployment)
            else:
                self.take(deployment, rows)
            progress.group_all([deployment.pk], bar)
            language_model.finish([deployment.pk], bar)
        results |= {"HarmTrace": _incidents(deployment), **_baselines(deployment)}
        self.report(results, labels)

    def read(self, options: dict[str, Any]) -> tuple[list[Row], dict[str, str]]:
        """The rows, each with its line as its id, and the labels that are scored, by that id."""
        label = options["label_column"]
        wanted = ("text",) if options["no_summaries"] else ("text", "summary")
        columns = [column for column in imports.COLUMNS if column.name in wanted]
        ignored = {
            name.strip().casefold() for names in options["ignore"] for name in names.split(",")
        }
        try:
            table = open_table(
                options["file"],
                [*columns, Column(label, required=True)],
                max_bytes=settings.MAX_IMPORT_BYTES,
                encoding=options["encoding"],
            )
            rows = [
                replace(
                    row, values={"summary": "", "version": "", **row.values, "id": str(row.line)}
                )
                for row in table
            ]
        except TableError as error:
            raise CommandError(str(error)) from None
        labels = {str(row.line): row.values[label].casefold() for row in rows}
        scored = {line: name for line, name in labels.items() if name and name not in ignored}
        if not scored:
            raise CommandError("No row has a label to score.")
        return rows, scored

    def take(self, deployment: Deployment, rows: Iterable[Row]) -> None:
        imports.import_reports(
            actor=COMMAND,
            deployment=deployment,
            rows=rows,
            on_rejected=lambda line, cause: self.stderr.write(f"Rejected line {line}: {cause}"),
        )

    def feed(self, deployment: Deployment, rows: Iterable[Row]) -> None:
        from incidents.grouping.assigning import place_arrivals

        for row in rows:
            self.take(deployment, [row])
            waiting.finish(Q(kind="embed"))
            place_arrivals(deployment.pk)

    def report(self, results: dict[str, dict[str, object]], labels: dict[str, str]) -> None:
        from incidents.engine.clustering.scoring import bcubed

        lines = [line for line in results["HarmTrace"] if line in labels]
        if not lines:
            raise CommandError("No row with a label could be imported.")
        truth = [labels[line] for line in lines]
        self.stdout.write(
            f"{len(results['HarmTrace'])} reports grouped, {len(lines)} scored, "
            f"{len(set(truth))} labels. B-cubed:\n\n"
            f"{'Method':<24}{'F1':>7}{'Precision':>11}{'Recall':>8}{'Groups':>8}"
        )
        for name, groups in results.items():
            score = bcubed(truth, [groups[line] for line in lines])
            self.stdout.write(
                f"{name:<24}{score.f1:>7.3f}{score.precision:>11.3f}{score.recall:>8.3f}"
                f"{len(set(groups.values())):>8}"
            )


def _incidents(deployment: Deployment) -> dict[str, object]:
    """A report that was set aside counts as a group of one."""
    rows = deployment.reports.values_list("external_id", "incident")
    return {line: incident or f"alone {line}" for line, incident in rows}


def _baselines(deployment: Deployment) -> dict[str, dict[str, object]]:
    from incidents.engine.clustering.scoring import baselines
    from incidents.grouping.describing import centres

    rows = list(deployment.reports.values_list("external_id", "embedding__vector"))
    found = baselines(centres([row[1] for row in rows])) if rows else {}
    return {
        name: dict(zip((row[0] for row in rows), groups.tolist(), strict=True))
        for name, groups in found.items()
    }
