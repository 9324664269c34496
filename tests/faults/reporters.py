"""Reporters who use a running site over HTTP."""

import html
import io
import random
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPException
from itertools import count

import requests
from PIL import Image

from tests.servers import wait_for

PROBLEMS = ("It forgets all that I tell it", "I was charged twice", "The app crashes on opening")


def picture(side=64):
    """Noise, which takes three bytes a pixel."""
    file = io.BytesIO()
    Image.frombytes("RGB", (side, side), random.Random(0).randbytes(3 * side**2)).save(file, "png")
    return file.getvalue()


def send_form(site, files=(), cookies=None, **fields):
    """Gives the status, and the page with its entities resolved."""
    parts = [("files", (f"{at}.png", content)) for at, content in enumerate(files)]
    with requests.Session() as session:
        session.trust_env = False
        response = session.post(
            f"{site.url}/report/", {"step": "send", **fields}, files=parts, cookies=cookies
        )
    return response.status_code, html.unescape(response.text)


class Reporters:
    """They send each report again, with its Idempotency-Key, until it is acknowledged."""

    def __init__(self, site, slug):
        self.site, self.slug = site, slug
        self.acknowledged, self.setbacks, self.numbers = {}, [], count(2)

    def words(self):
        number = next(self.numbers)
        return f"{PROBLEMS[number % len(PROBLEMS)]}. It has happened {number} times."

    def file(self, text=None):
        body = {"deployment": self.slug, "text": text or self.words()}
        key = {"Idempotency-Key": str(uuid.uuid4())}

        def attempt():
            try:
                status, answer = self.site.request("/api/v1/reports/", body, **key)
            except (OSError, HTTPException):
                status, answer = "no answer", None
            if status == 201:
                return answer
            self.setbacks.append(status)

        self.acknowledged[body["text"]] = answer = wait_for(attempt)
        return answer

    def wait_for_more(self, more=4):
        enough = len(self.acknowledged) + more
        wait_for(lambda: len(self.acknowledged) >= enough)

    @contextmanager
    def filing(self):
        """Reports arrive before the block, all through it, and after it."""
        done = threading.Event()

        def keep_filing():
            while not done.is_set():
                self.file()
                time.sleep(0.2)

        with ThreadPoolExecutor() as pool:
            clients = [pool.submit(keep_filing) for _ in range(2)]
            try:
                self.wait_for_more()
                yield
                self.wait_for_more()
            finally:
                done.set()
            for client in clients:
                client.result()
