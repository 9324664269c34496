import pytest
from hypothesis.internal.conjecture import providers


@pytest.fixture(autouse=True)
def same_examples_whatever_is_imported(monkeypatch):
    """Hypothesis borrows literals from loaded modules, so test order would change its examples."""
    none = providers.Constants()
    monkeypatch.setattr(providers, "_get_local_constants", lambda: none)
    providers.CONSTANTS_CACHE.cache.clear()
