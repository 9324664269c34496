from core.models import Job
from tests.harmtrace.routes import EVERYONE, OPERATOR, route

SECRETS = {"Failurewords": OPERATOR}
PAGES = {"operator@example.org": ["/jobs/"]}


def furnish(world):
    Job.objects.create(kind="mail", key="0", lane="mail:0", state="failed", error="Failurewords")


TABLE = [
    route("ready", get=EVERYONE),
    route("metrics", private=True, get=OPERATOR),
    route("jobs", private=True, get=OPERATOR),
    route("retry_jobs", private=True, post=OPERATOR),
]
