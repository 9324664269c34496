"""Sending a page's form as a browser would, with its hidden fields."""

from collections import defaultdict

from lxml import html


class Page:
    """A form as it was loaded. It can be sent any number of times."""

    def __init__(self, client, url, action=None, response=None):
        self.client, self.url = client, action or url
        found = html.fromstring((response or client.get(url)).text).xpath("//main//form")
        [form, *_] = (f for f in found if f.method == "POST" and (f.action or url) == self.url)
        self.values = defaultdict(list)
        for name, value in form.form_values():
            self.values[name].append(value)

    def send(self, **typed):
        return self.client.post(self.url, {**self.values, **typed}, follow=True)

    def next(self, response):
        """The form on the page that answered this one."""
        return Page(self.client, self.url, response=response)
