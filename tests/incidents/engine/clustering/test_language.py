"""Spelling is compared only within a deployment's main language."""

from incidents.engine.clustering.ngrams import Spelling


def test_a_text_in_another_language_gets_no_spelling():
    spelling = Spelling.fit(["It charged me twice for one order", "I cannot log in", "", "123"])
    texts = ["It keeps crashing", "Die App stürzt ständig ab", "Приложение не работает"]
    assert spelling.language == "en"
    assert spelling.rows(texts).any(axis=1).tolist() == [True, False, False]
