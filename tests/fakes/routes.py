"""A fake whose methods answer the routes that they are marked with."""

import json
import re
import threading
from urllib.parse import unquote

from tests.fakes.server import Answer, FakeServer


def route(method, pattern):
    """Each `*` is one segment, and becomes an argument after the call. A dict or list that is returned is a 200."""

    def mark(function):
        function.route = method, re.compile(re.escape(pattern).replace(r"\*", "([^/]+)"))
        return function

    return mark


class RoutedFake(FakeServer):
    """`fault(call)` may give an answer in place of the usual one. A `KeyError` is a 404."""

    def __init__(self):
        super().__init__()
        self.fault = lambda call: None
        self._turn = threading.Lock()

    def refusal(self, call):
        """The answer to a call that is not let in."""

    def answer(self, call):
        is_json = call.body and "json" in call.headers.get("Content-Type", "")
        call.json = json.loads(call.body) if is_json else None
        with self._turn:
            found = self.fault(call) or self.refusal(call) or self._routed(call)
            return found if isinstance(found, Answer) else Answer(200, json.dumps(found).encode())

    @property
    def writes(self):
        return [(call.method, call.path) for call in self.calls if call.method != "GET"]

    def _routed(self, call):
        for function in vars(type(self)).values():
            method, pattern = getattr(function, "route", (None, None))
            if method == call.method and (found := pattern.fullmatch(call.path)):
                try:
                    return function(self, call, *map(unquote, found.groups()))
                except KeyError:
                    break
        return Answer(404, {"message": "Not found"})
