"""A web site of fixed pages."""

from tests.fakes.server import Answer, FakeServer


class Pages(FakeServer):
    """`pages` maps a path to its HTML or to an `Answer`. With `authorization`, only that header is let in."""

    def __init__(self, pages, *, authorization=None, tls=None):
        super().__init__(tls=tls)
        self.pages, self.authorization = pages, authorization

    def answer(self, call):
        if self.authorization and call.headers["Authorization"] != self.authorization:
            return Answer(401, b"Sign in.", {"WWW-Authenticate": 'Basic realm="Site"'})
        page = self.pages.get(call.path, Answer(404, b"Not found.", {"Content-Type": "text/html"}))
        return Answer(200, page.encode(), {"Content-Type": "text/html"}) if isinstance(page, str) else page
