"""An SMTP server that keeps what it is sent."""

import email
import email.policy
from dataclasses import dataclass
from email.message import EmailMessage

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import SMTP, AuthResult, Envelope, Session

from tests.lab.processes import HOST, LabError, Port, wait_until


@dataclass(frozen=True)
class Delivery:
    """A message with its envelope, which alone shows blind copies."""

    sender: str
    recipients: list[str]
    message: EmailMessage


class SmtpSink:
    host = HOST

    def __init__(self, logins: dict[str, str] | None = None, **options) -> None:
        """With `logins`, it takes mail only from a client that gives one of them with its password."""
        self._logins = logins
        self._options = options
        self.refusals: dict[str, str] = {}
        """The reply to a recipient that is not taken, by address, or under DATA to the message."""
        self.deliveries: list[Delivery] = []
        self._controller: Controller | None = None
        self._port = Port()
        self.port = self._port.number
        self.url = f"smtp://{self.host}:{self.port}"
        self.start()

    @property
    def messages(self) -> list[EmailMessage]:
        return [delivery.message for delivery in self.deliveries]

    def wait_for(self, count: int = 1) -> list[EmailMessage]:
        """All messages, once there are at least `count`."""
        if not wait_until(lambda: len(self.deliveries) >= count):
            raise LabError(f"Expected {count} messages, but {len(self.deliveries)} came.")
        return self.messages

    def start(self) -> None:
        if not self._controller:
            guard = {"authenticator": self._check, "auth_required": True, "auth_require_tls": False}
            options = {"server_hostname": "localhost", "ready_timeout": 30, **({} if self._logins is None else guard)}
            self._controller = Controller(self, self.host, self.port, **options, **self._options)
            self._controller.start()

    def stop(self) -> None:
        if self._controller:
            self._controller.stop()
            self._controller = None

    def close(self) -> None:
        self.stop()
        self._port.release()

    def _check(self, server, session, envelope, mechanism, given) -> AuthResult:
        return AuthResult(success=self._logins.get(given.login.decode()) == given.password.decode(), handled=False)

    async def handle_RCPT(self, server: SMTP, session: Session, envelope: Envelope, address: str, options) -> str:
        if address not in self.refusals:
            envelope.rcpt_tos.append(address)
        return self.refusals.get(address, "250 OK")

    async def handle_DATA(self, server: SMTP, session: Session, envelope: Envelope) -> str:
        message = email.message_from_bytes(envelope.original_content or b"", policy=email.policy.default)
        if refusal := self.refusals.get("DATA"):
            return refusal
        self.deliveries.append(Delivery(envelope.mail_from or "", list(envelope.rcpt_tos), message))
        return "250 OK"
