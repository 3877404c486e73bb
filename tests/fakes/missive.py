"""Missive's API, and the webhooks that its rules send."""

import hashlib
import hmac
import json

from tests.fakes.routed import RoutedFake, route
from tests.fakes.server import Answer


class FakeMissive(RoutedFake):
    credentials = {"api_key": "missive_pat-key", "signing_secret": "example-secret"}

    def __init__(self):
        super().__init__()
        self.bodies, self.posts = {}, []

    @property
    def settings(self):
        return {f"provider_inbox_{name}": value for name, value in {**self.credentials, "base_url": self.url}.items()}

    def receive(self, subject, html, key="latest_message"):
        """The body and headers of the webhook for a new mail."""
        self.bodies[own := f"m{len(self.bodies) + 1}"] = html
        message = {"id": own, "subject": subject, "preview": html[:140]}
        body = json.dumps({"rule": {"id": "r1"}, "conversation": {"id": "c1", "subject": None}, key: message}).encode()
        digest = hmac.new(self.credentials["signing_secret"].encode(), body, hashlib.sha256).hexdigest()
        return {"body": body, "headers": {"X-Hook-Signature": f"sha256={digest}"}}

    def refusal(self, call):
        if call.headers["Authorization"] != f"Bearer {self.credentials['api_key']}":
            return Answer(401, {"error": {"message": "Invalid token"}})
        return None

    @route("GET", "/organizations")
    def _organizations(self, call):
        return {"organizations": [{"id": "o1", "name": "Agency"}]}

    @route("GET", "/messages/{}")
    def _message(self, call, own):
        return {"messages": {"id": own, "body": self.bodies[own]}}

    @route("POST", "/posts")
    def _post(self, call):
        post = call.json["posts"]
        if not (post.get("notification") and 0 < len(post.get("markdown", "")) <= 8000):
            return Answer(400, {"error": {"message": "Invalid post"}})
        self.posts.append(post)
        return Answer(201, b"")
