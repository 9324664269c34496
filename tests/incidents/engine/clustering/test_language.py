"""N-grams are compared only within a deployment's main language."""

from incidents.engine.clustering.ngrams import NgramWeights


def test_a_text_in_another_language_gets_no_spelling():
    ngrams = NgramWeights.fit(["It charged me twice for one order", "I cannot log in", "", "123"])
    texts = ["It keeps crashing", "Die App stürzt ständig ab", "Приложение не работает"]
    assert ngrams.language == "en"
    assert ngrams.rows(texts).any(axis=1).tolist() == [True, False, False]
