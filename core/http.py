"""One POST, with no proxy, no redirect, and a limit on the whole exchange. No Django here."""

import asyncio
import ssl
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import httpx2


class Answer(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes


def post(
    url: str,
    body: bytes,
    headers: Mapping[str, str],
    *,
    seconds: float,
    read_bytes: int = 0,
    addresses: Sequence[str] = (),
) -> Answer:
    """Send `body`, and read at most `read_bytes` of the answer's. Every failure is an `OSError`.

    Given `addresses`, the host is not looked up: the first of them that connects is used.
    """
    try:
        request = httpx2.Request("POST", url, content=body, headers=headers)
        # A socket's timeout starts again with each byte. Only a task can be cut off as a whole.
        exchange = _exchange(request, seconds, read_bytes, addresses or [request.url.host])
        return asyncio.run(asyncio.wait_for(exchange, seconds))
    except httpx2.TimeoutException:
        raise TimeoutError from None
    except (httpx2.TransportError, httpx2.InvalidURL, ValueError) as error:
        cause: BaseException | None = error
        while cause and not isinstance(cause, OSError):
            cause = cause.__cause__ or cause.__context__
        raise cause or ConnectionError() from None


async def _exchange(
    request: httpx2.Request, seconds: float, read_bytes: int, addresses: Sequence[str]
) -> Answer:
    request.headers["Accept-Encoding"] = "identity"
    request.extensions["sni_hostname"] = request.url.raw_host.decode()
    request.extensions["timeout"] = {"connect": seconds / len(addresses)}
    tls = request.url.scheme == "https" and ssl.create_default_context()
    # Unlike a client, a bare transport knows no proxies or redirects, and logs no address.
    async with httpx2.AsyncHTTPTransport(verify=tls) as transport:
        for tried, address in enumerate(addresses, 1):
            request.url = request.url.copy_with(host=address)
            try:
                response = await transport.handle_async_request(request)
                break
            except (httpx2.ConnectError, httpx2.ConnectTimeout):
                if tried == len(addresses):
                    raise
        body, chunks = b"", response.aiter_raw()
        while len(body) < read_bytes and (chunk := await anext(chunks, b"")):
            body += chunk
        return Answer(response.status_code, response.headers, body[:read_bytes])
