"""A floor for grouping that needs no public data: the demo's stories, which are model-written."""

import tomllib

from harmtrace.demo import sample
from incidents.engine.clustering.scoring import bcubed
from tests import build


def test_the_demos_reports_group_by_their_story_with_no_persons_help(site):
    stories, groups = [], []
    for path in sorted((sample.FOLDER / "stories").glob("*.toml")):
        deployment = build.deployment(path.stem)
        filed = [
            (story, build.report(deployment, told["text"], summary=told.get("summary", "")))
            for story in tomllib.loads(path.read_text(encoding="utf-8"))["problems"]
            for told in story["reports"]
        ]
        build.settle(deployment)
        for story, report in filed:
            stories.append((path.stem, story["title"]))
            groups.append(build.fresh(report).incident_id or f"report {report.pk} alone")
    score = bcubed(stories, groups)
    assert score.precision >= 0.90  # measured: 0.96
    assert score.f1 >= 0.63  # measured: 0.68
