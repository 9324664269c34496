from incidents.models import MergeProposal
from tests import build
from tests.harmtrace.routes import OPERATOR, TEAM, route

PROPOSAL = "@merge_proposal.pk"
PAGES = {"operator@example.org": ["/language-model/"]}


def furnish(world):
    source, target = (build.incident(build.report(world.deployment)) for _ in range(2))
    world.merge_proposal = MergeProposal.objects.create(
        deployment=world.deployment, source=source, target=target
    )


TABLE = [
    route("language_model", private=True, get=OPERATOR),
    route("try_language_model", private=True, post=OPERATOR),
    route("accept_merge", PROPOSAL, private=True, post=TEAM),
    route("decline_merge", PROPOSAL, private=True, post=TEAM),
]
