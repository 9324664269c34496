"""A large dashboard is shown as it was last counted, while a job counts it again."""

from dataclasses import replace
from datetime import timedelta
from hashlib import sha256

from django.core.cache import cache

from analytics.dashboard.selectors import Dashboard, dashboard
from core import clock
from core.actors import Actor
from core.jobs import queue

LARGE = 5_000  # reports
FRESH = timedelta(minutes=5)
KEPT = timedelta(days=30)


def current(viewer: Actor, deployment: str = "") -> Dashboard:
    # Those who may count the same share one. A release that reshapes it starts afresh.
    roles = viewer.is_operator, viewer.is_researcher
    scope = sorted(viewer.organisations()), sorted(viewer.granted), deployment
    key = sha256(repr((roles, scope, Dashboard.__annotations__)).encode()).hexdigest()
    if (kept := cache.get(key)) is None:
        return _count(key, replace(viewer, user=None), deployment)
    board: Dashboard = kept[-1]
    if is_stale(board) and cache.add(f"{key} owed", True, FRESH.total_seconds()):
        queue.enqueue("count_dashboard", key)
    return board


def is_stale(board: Dashboard) -> bool:
    return clock.now() - board.counted_at > FRESH


def _count(key: str, viewer: Actor, deployment: str) -> Dashboard:
    board = dashboard(viewer, deployment)
    if board.reports > LARGE:
        cache.set(key, (viewer, deployment, board), KEPT.total_seconds())
    return board


def count_again(key: str) -> None:
    if (kept := cache.get(key)) and _count(key, *kept[:2]).reports <= LARGE:
        cache.delete(key)
