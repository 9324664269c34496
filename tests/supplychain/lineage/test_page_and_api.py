"""The form of a model's lineage refuses what the API does."""

from supplychain.lineage.ai_models import MAX_PARENTS
from supplychain.models import AIModel
from tests import build


def test_too_many_parents_are_refused(deployment, team, browse, api):
    names = [f"basis/m{n}" for n in range(MAX_PARENTS + 1)]
    given = {"name": "acme/blend", "relation": "merge", "parents": "\n".join(names)}
    page = browse(team).post(f"/profiles/{deployment.deployer.slug}/edit/model/", given)
    assert f"at most {MAX_PARENTS}" in page.context["form"].errors["parents"][0]
    client = api(key=build.key(deployment.deployer, "release"))
    parents = [{"name": name, "relation": "merge"} for name in names]
    answer = client.post("/api/v1/models/", {"name": "acme/blend", "parents": parents})
    assert answer.status_code == 400 and "parents" in answer.json()
    assert not AIModel.objects.filter(name="acme/blend").exists()
