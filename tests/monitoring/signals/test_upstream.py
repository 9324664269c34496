import pytest

from incidents.choices import Domain
from incidents.triage import services as triage
from tests import build
from tests.monitoring.watching import file, watch

FAULT = "It switched to Chinese in the middle of answer {} and would not switch back."
OTHER = "I was billed twice for my subscription, on invoice {}."


def market(faults_of_users, *, text=FAULT):
    """Four deployers on tunings of one model, and five peers, of whom one has the problem once."""
    users = [build.deployment(f"user-{n}", f"User {n}", f"user{n}/tuned") for n in range(4)]
    peers = [
        build.deployment(f"peer-{n}", f"Peer {n}", f"peer{n}/own", "other/base") for n in range(5)
    ]
    for deployment, faults in zip(users + peers, [*faults_of_users, 1, 0, 0, 0, 0], strict=True):
        file(deployment, [0] * faults, text)
        file(deployment, [0] * max(8 - faults, 2), OTHER)
    for deployment in users + peers:
        build.settle(deployment)
    return users, peers


def test_a_planted_upstream_fault_is_found_and_shows_each_party_only_its_part(
    operator, browse, mailoutbox
):
    provider = build.member(build.organisation("basis"))
    users, peers = market([6, 6, 7, 6])
    [signal] = watch("upstream")
    assert signal.ai_model.name == "basis/one" and watch("upstream") == [signal]
    told = [mail.to[0] for mail in mailoutbox if "signal" in mail.subject]
    assert sorted(told) == sorted([provider.user.email, operator.user.email])

    for deployment in users:
        for incident in deployment.incidents.filter(pattern=signal.pattern):
            triage.triage(actor=operator, incident=incident, domain=Domain.PRIVACY)
    url, deployer = signal.get_absolute_url(), build.member(users[0].deployer)
    viewers = {"operator": operator, "provider": provider, "deployer": deployer}
    pages = {name: browse(viewer).get(url).text for name, viewer in viewers.items()}

    def shown_to(words):
        return {name for name, page in pages.items() if words in page}

    assert shown_to("4 deployers that run basis/one") == set(viewers)
    assert shown_to(str(Domain.PRIVACY.label)) == set(viewers)
    assert shown_to("25 of 33 reports") == {"operator", "provider"}
    assert shown_to("1 of 40 reports") == {"operator"}
    assert shown_to("Chinese") == shown_to("Refer it to") == {"operator", "deployer"}
    assert not shown_to("User 1") | shown_to("Peer 0")
    assert browse(deployer).post(f"{url}acknowledge/").status_code == 403
    assert browse(provider).post(f"{url}acknowledge/").status_code == 302
    assert browse(build.member(peers[0].deployer)).get(url).status_code == 404


@pytest.mark.parametrize(
    ("faults", "text"),
    [([40, 1, 1, 1], FAULT), ([6, 6, 7, 6], FAULT.replace("{}", "one"))],
    ids=["one noisy deployer", "one text pasted everywhere"],
)
def test_volume_without_breadth_raises_nothing(site, faults, text):
    users, _ = market(faults, text=text)
    patterns = [
        set(d.reports.filter(text__contains="Chinese").values_list("incident__pattern"))
        for d in users
    ]
    assert set.intersection(*patterns) - {(None,)}, "the problem must be one pattern"
    assert not watch("upstream")
