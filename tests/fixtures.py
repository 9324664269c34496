"""Fixtures that most tests share. All records are made through the services."""

import os
from collections import Counter
from pathlib import Path

import pytest
from django.test import Client
from hypothesis import settings as hypothesis
from rest_framework.test import APIClient

from core import rates
from core.log import tree, verify
from tests import build

# Groups of tests that take long, though they are few.
LONGEST = {
    "demo",
    "production",
    "test_api_fuzz",
    "test_planted_secrets",
    "test_processes",
    "test_who_sees_what",
}

hypothesis.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("HARMTRACE_TEST_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"Nothing may skip here: {report.longrepr}"
    return report


@pytest.fixture
def site(db, settings, tmp_path, request):
    """An empty site. Afterwards its log must verify: no change may take a side door."""
    settings.DATA_DIR, settings.MEDIA_ROOT = tmp_path, tmp_path / "uploads"
    rates._drawn.clear()
    yield
    if not request.node.get_closest_marker("tampers"):
        tree.seal()
        verify.verify()


@pytest.fixture
def deployment(site):
    return build.deployment()


@pytest.fixture
def team(deployment):
    """The actor of the deployer's owner."""
    return build.member(deployment.deployer)


@pytest.fixture
def operator(site):
    return build.person("operator", is_operator=True)


@pytest.fixture
def browse():
    """A test client that is signed in as an actor's user."""

    def signed_in(actor):
        client = Client()
        client.force_login(actor.user)
        return client

    return signed_in


@pytest.fixture
def api():
    """An API client with a key or a receipt, or with neither."""

    def client(*, key=None, receipt=None):
        header = f"Bearer {key}" if key else f"Receipt {receipt}" if receipt else None
        return APIClient(headers={"Authorization": header} if header else {})

    return client


@pytest.fixture(scope="session")
def public_data():
    if not (folder := os.environ.get("HARMTRACE_TEST_DATA")):
        pytest.skip("Set HARMTRACE_TEST_DATA to the folder of public data (docs/development.md).")
    return Path(folder)


def pytest_itemcollected(item):
    """Send a file's tests to one worker, and likewise those that share something slow to start."""
    if not item.get_closest_marker("xdist_group"):
        shared = {"demo", "production", "language_model", "repository"} & set(item.fixturenames)
        item.add_marker(pytest.mark.xdist_group(min(shared, default=item.path.stem)))


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """Start the longest groups first, so that no worker is left alone with one at the end."""
    groups = {item: item.get_closest_marker("xdist_group").args[0] for item in items}
    sizes = Counter(groups.values())
    items.sort(key=lambda item: (groups[item] not in LONGEST, -sizes[groups[item]], groups[item]))
