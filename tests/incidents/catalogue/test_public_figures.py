"""A catalogue is public already, so the people whom it names are never masked."""

from tests.incidents.catalogue.samples import avid_file


def test_an_entry_keeps_the_public_figures_that_it_names(take, client):
    title = "Deepfake shows Dr Orsolya Venn and Mr Pell selling pills"
    take(avid_file(title=title))
    assert [entry["title"] for entry in client.get("/api/v1/catalogue/").json()["results"]] == [
        title
    ]
