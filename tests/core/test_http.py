"""A POST to given addresses, over real TLS on loopback."""

import logging
import ssl
import subprocess
import threading

import pytest

from core import http
from tests.receiver import Receiver


@pytest.fixture
def secure(tmp_path, monkeypatch):
    """A receiver whose certificate is trusted, for the name hooks.test alone."""
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    make = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=test"
    names = ["-addext", "subjectAltName=DNS:hooks.test"]
    command = [*make.split(), *names, "-out", certificate, "-keyout", key]
    subprocess.run(command, check=True, capture_output=True)
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain(certificate, key)
    with Receiver() as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def post(server, host, addresses=("127.0.0.1",)):
    url = f"https://{host}:{server.server_port}/in?token=hush"
    return http.post(url, b"{}", {}, seconds=20, addresses=addresses)


def test_the_certificate_must_be_for_the_host_and_not_for_its_address(secure):
    with pytest.raises(ssl.SSLCertVerificationError):
        post(secure, "other.test")
    assert post(secure, "hooks.test").status == 204
    [(path, headers, _)] = secure.requests
    assert (path, headers["Host"]) == ("/in?token=hush", f"hooks.test:{secure.server_port}")


def test_the_next_address_is_tried_when_one_does_not_connect(secure):
    assert post(secure, "hooks.test", ["::1", "127.0.0.1"]).status == 204
    assert len(secure.requests) == 1


def test_an_address_is_not_logged_since_it_may_hold_a_token(secure, caplog):
    caplog.set_level(logging.INFO)
    post(secure, "hooks.test")
    assert "hush" not in caplog.text
