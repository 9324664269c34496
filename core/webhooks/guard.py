"""Which addresses a webhook may reach: public ones, and those that the operator allows."""

import socket
from ipaddress import IPv6Address, ip_address, ip_network

from django.conf import settings

# Outside this lie the ranges that stand for an IPv4 address: mapped, compatible and NAT64.
_UNICAST_V6 = ip_network("2000::/3")
# Some versions of Python call these global. The last two tunnel to an IPv4 address.
_SPECIAL = [ip_network(n) for n in ("192.0.0.0/24", "192.88.99.0/24", "2001::/23", "2002::/16")]


class NotPublic(OSError):
    pass


def is_allowed(text: str) -> bool:
    address = ip_address(text)
    if any(address in network for network in settings.WEBHOOK_ALLOW):
        return True
    if isinstance(address, IPv6Address) and address not in _UNICAST_V6:
        return False
    is_special = address.is_multicast or any(address in network for network in _SPECIAL)
    return address.is_global and not is_special


def resolve(host: str, port: int) -> list[str]:
    """The host's addresses, if all are allowed. Connect to these: a second look-up may differ."""
    found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    addresses = [str(entry[4][0]) for entry in found]
    if not all(map(is_allowed, addresses)):
        raise NotPublic
    return addresses
