"""Each form on each page, filled in and sent twice."""

import pytest
from django.db import transaction
from lxml import html

from core.models import Event
from tests.harmtrace.test_who_sees_what import TABLE, World


def filled_in(form):
    """Words in each empty text box, and the first choice where none is made."""
    for box in form.xpath(".//textarea | .//input[@type='text']"):
        box.value = (box.value or "").strip() or "Some words"
    for choice in form.xpath(".//input[@type='radio' or @type='checkbox']"):
        if not any(other.checked for other in form.xpath(".//input[@name=$n]", n=choice.name)):
            choice.checked = True
    values = {}
    for name, value in form.form_values():
        values.setdefault(name, []).append(value)
    return values


@pytest.mark.slow
def test_no_form_takes_effect_twice_or_calls_a_fresh_page_stale(deployment, team):
    world, took_effect = World(deployment, team), set()
    for route in TABLE:
        readers = route.methods.get("get") or ()
        role = next((name for name in ("deployer", "reporter", "operator") if name in readers), "")
        if not role or route.name.startswith(("api:", "report_form")):
            continue
        url = world.url(route)
        page = world.client(role).get(url)
        if page.status_code != 200 or "text/html" not in page["Content-Type"]:
            continue
        for form in html.fromstring(page.text).xpath("//main//form[@method='post']"):
            action, values = form.action or url, filled_in(form)
            assert "_page" in values, action
            with transaction.atomic():
                client, counts = world.client(role), [Event.objects.count()]
                for _ in range(2):
                    answer = client.post(action, values)
                    assert "while your page was open" not in answer.text, action
                    assert "at the same moment" not in answer.text, action
                    counts.append(Event.objects.count())
                assert counts[2] == counts[1], action
                if counts[1] > counts[0]:
                    took_effect.add(action)
                transaction.set_rollback(True)
    assert len(took_effect) > 50, len(took_effect)
