"""The three scripts of docs/researcher.md, run against the demo."""

import re
from pathlib import Path

from tests.servers import sign_in

MANUAL = Path(__file__).parents[3] / "docs" / "researcher.md"


def test_the_manuals_three_questions_are_answered_in_the_page_and_in_python(
    demo, visit, monkeypatch, capsys
):
    page = sign_in(visit(demo), "researcher@example.org", demo.password)
    page.goto("/research/key/")
    page.get_by_role("button", name="Make a key").click()
    monkeypatch.setenv("KEY", page.locator("pre").inner_text())
    monkeypatch.setenv("SITE", demo.url)
    manual = MANUAL.read_text(encoding="utf-8").partition("## Three questions")[2]
    for path in re.findall(r"`(/explore/\S+)`", manual):
        page.goto(path)
        page.locator(".chart svg").first.wait_for()
        assert page.locator("tbody tr").count()

    answers = []
    for script in re.findall(r"```python\n(.*?)```", manual, re.DOTALL):
        assert len(script.splitlines()) <= 10
        exec(script, {})
        answers.append(capsys.readouterr().out)
    harms, sectors, fixes = answers
    assert "Discrimination and toxicity" in harms and re.search(r"Fable Labs( +\d+)+", harms)
    assert re.search(r"moonmoth/wick-7b .*Hiring and work.*Housing", sectors)
    assert re.search(r"within 30 days: \d+%", fixes) and "'held'" in fixes and "'failed'" in fixes
