import pytest
from django.test import RequestFactory

from core import rates
from core.errors import TooMany
from core.models import RateCount


@pytest.mark.parametrize(
    ("proxies", "forwarded", "client"),
    [
        (0, "198.51.100.7", "127.0.0.1"),
        (1, "203.0.113.9, 198.51.100.7", "198.51.100.7"),
        (2, "203.0.113.9, 198.51.100.7, 192.0.2.1", "198.51.100.7"),
        (1, "", "127.0.0.1"),
        (1, "2001:db8::1:2", "2001:db8::/64"),
        (1, "198.51.100.7:50123", "198.51.100.7"),
        (1, "[2001:db8::1:2]:443", "2001:db8::/64"),
        (1, "[::ffff:198.51.100.7]", "198.51.100.7"),
        (1, "nonsense", "unknown"),
    ],
)
def test_only_what_the_configured_proxies_appended_is_trusted(settings, proxies, forwarded, client):
    settings.PROXIES = proxies
    request = RequestFactory().get("/", headers={"X-Forwarded-For": forwarded})
    assert rates.client_of(request) == client


def test_the_limit_is_named_is_per_client_and_stores_no_address(site):
    for client in ("198.51.100.7", "198.51.100.7", "198.51.100.8"):
        rates.spend("intake", client, (2, "day"))
    with pytest.raises(TooMany, match="2 per day"):
        rates.spend("intake", "198.51.100.7", (2, "day"))
    assert "198.51" not in repr(list(RateCount.objects.values()))


def test_a_high_limit_is_drawn_in_lots_and_is_still_exact(site, django_assert_num_queries):
    with django_assert_num_queries(52):
        for _ in range(103):
            rates.spend("lots", "198.51.100.7", (103, "day"))
    with pytest.raises(TooMany):
        rates.spend("lots", "198.51.100.7", (103, "day"))
