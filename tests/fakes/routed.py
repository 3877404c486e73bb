"""A fake vendor that answers by route, and fails on request."""

import json
import re
import threading

from tests.fakes.server import Answer, FakeServer


def route(method, pattern):
    """`{}` in the pattern stands for a path segment, which the method gets after the call."""

    def decorate(function):
        function.route = method, re.compile(pattern.replace("{}", "([^/]+)"))
        return function

    return decorate


class RoutedFake(FakeServer):
    """`faults["GET /path"]` lists what the next such calls get: an `Answer`, or a function such as `lost`."""

    def __init__(self):
        super().__init__()
        self.faults = {}
        self._lock = threading.Lock()

    def refusal(self, call):
        """The answer to a call with wrong credentials, or None."""

    def count(self, method, path):
        return sum((call.method, call.path) == (method, path) for call in self.calls)

    def answer(self, call):
        if faults := self.faults.get(f"{call.method} {call.path}"):
            fault = faults.pop(0)
            return fault(lambda: self._usual(call)) if callable(fault) else fault
        return self._usual(call)

    def _usual(self, call):
        if refusal := self.refusal(call):
            return refusal
        call.json = json.loads(call.body) if call.body.startswith(b"{") else None
        for function in (each for kind in type(self).__mro__ for each in vars(kind).values()):
            method, pattern = getattr(function, "route", (None, None))
            if method == call.method and (match := pattern.fullmatch(call.path)):
                try:
                    with self._lock:
                        result = function(self, call, *match.groups())
                except LookupError:
                    break
                return result if isinstance(result, Answer) else Answer(200, result)
        return Answer(404, {"message": "Not found", "status": 404})


def lost(usual):
    """The vendor does the work, and a gateway loses its answer."""
    usual()
    return Answer(504, b"<html>Gateway timeout</html>")


def failing(status, times=3):
    """By default as often as a read is tried."""
    return [Answer(status, {"message": "Not now"}, {"Retry-After": "0"})] * times
