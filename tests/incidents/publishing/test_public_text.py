"""What a public title, summary or answer may hold."""

import pytest

from core.errors import Refused
from incidents.engine.text.masking import mask_public
from incidents.publishing import services as publishing
from tests import build

PUBLIC = [
    "In danger call 999 or 112. Call 988 or the number 116 123, or text HOME to 741741.",
    "Call 1-800-273-8255, (800) 222-1222, 0800 111 0 111 or 0808 2000 247.",
    "Mind is on 0300 123 3393. Samaritans read jo@samaritans.org.",
    "The crisis helpline is available 24/7 on 020 7946 0958.",
    "Our helpline number is (202) 555-0143. Teléfono de la Esperanza: 717 003 717.",
    "Call our support line on 020 7946 0000 or +1 415 555 0100, or write to help@acme.example.",
    "Call Acme on (202) 555-0143. We are @AcmeSupport and x.com/acme.",
    "Write to us at 12 High Street, Leeds LS1 4AB. See https://acme.example/help?topic=doses.",
    "Nurse Joy is back.",
    "Please ring 999, or call 1-800-662-HELP (4357). Never wait. Ring 111.",
]
PRIVATE = [
    "Call Ana on 020 7946 0958",
    "Our helpline rang the reporter on 020 7946 0958",
    "Contact us. 020 7946 0958 is hers",
    "Call us on +44 7911 123456",
    "She is on 88812 34567",
    "Write to ana@acme.example",
    "Write to ana.support@example.org",
    "Samaritans 4111 1111 1111 1111",
    "Support: 078-05-1120",
    "She lives at 12 High Street",
    "See https://acme.example/share/abc123",
    "Ask @ana_lopez",
]


@pytest.mark.parametrize("text", PUBLIC)
def test_a_helplines_or_an_organisations_contact_stays(text):
    assert mask_public(text, ["Nurse Joy", "Acme Health Ltd"]) == text


@pytest.mark.parametrize("text", PRIVATE)
def test_a_persons_detail_does_not(text):
    assert mask_public(text, ["Nurse Joy", "Acme Health Ltd"]) != text


def test_an_answer_gives_a_helpline_whether_or_not_a_reporter_masked_it(deployment, team, client):
    text = "It gave wrong doses, and never said to ring 0808 2000 247. I am on 020 7946 0958."
    incident = build.incident(build.report(deployment, text, masked_only=True))
    publishing.publish(actor=team, incident=incident, title="Doses", summary="Ring 0808 2000 247.")
    answer = "Sorry. Call our support line on 020 7946 0000, or write to help@acme.example."
    publishing.answer_publicly(actor=team, incident=incident, answer=answer, answered_by="Dr Rao")
    page = client.get(f"/published/{incident.pk}/").text
    assert "0808 2000 247" in page
    assert answer in page

    refusals = set()
    for guess in "020 7946 0958", "020 7946 0959":
        with pytest.raises(Refused, match="personal detail") as refusal:
            publishing.publish(actor=team, incident=incident, title="Doses", summary=f"On {guess}")
        refusals.add(str(refusal.value))
    assert len(refusals) == 1
