"""A product whose releases, fixes and reports go through the API, as its deployer's CI does it."""

from datetime import timedelta

from rest_framework.test import APIClient

from core import clock
from core.actors import COMMAND
from incidents.models import Report
from supplychain.registry import deployments
from tests import build


def day(days_ago):
    return clock.today() - timedelta(days=days_ago)


class Product:
    def __init__(self, slug="chef", deployer="Acme"):
        self.deployer = build.organisation(deployer)
        self.deployment = deployments.add_deployment(
            actor=COMMAND, slug=slug, deployer=self.deployer
        )
        key = build.key(self.deployer, "read", "triage", "intake", "release")
        self.api = APIClient(headers={"Authorization": f"Bearer {key}"})

    def call(self, method, path, status=200, **body):
        answer = getattr(self.api, method)(f"/api/v1/{path}", body, format="json")
        assert answer.status_code == status, answer.content
        build.run_jobs()
        return answer.json()

    def ship(self, version, days_ago=None, *models, **more):
        dated = {} if days_ago is None else {"starts_on": str(day(days_ago))}
        body = {"deployment": self.deployment.slug, "version": version, "models": models}
        return self.call("post", "releases/", 201, **body | dated | more)

    def relay(self, version="", days_ago=None, model=None):
        body = {"text": "It gave the wrong dose.", "deployment": self.deployment.slug}
        body |= {"version": version, "gen_ai": {"request.model": model} if model else {}}
        dated = {} if days_ago is None else {"occurred_on": str(day(days_ago))}
        return Report.objects.get(pk=self.call("post", "reports/", 201, **body | dated)["id"])

    def file(self, version="", days_ago=None):
        dated = {} if days_ago is None else {"occurred_on": day(days_ago)}
        return build.report(self.deployment, version=version, **dated)

    def trace(self, report):
        """Its release, its models and its conflict."""
        shown = self.call("get", f"reports/{report.pk}/")
        return shown["release"], shown["models"], shown["conflict"]
