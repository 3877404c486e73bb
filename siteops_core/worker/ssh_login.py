"""From an address and credentials to a logged-in transport, or the step that failed."""

import io
import socket
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import Any

import paramiko
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat, load_ssh_private_key

from siteops_core.organization.configuration.key_formats import fingerprint
from siteops_core.sdk.addresses import AddressRefused, resolve_public
from siteops_core.sdk.connection import Step, StepFailed

STEP_TIMEOUT = 20.0
KEEPALIVE_SECONDS = 15
SILENCE_MILLISECONDS = 90_000
WINDOW_SIZE = 4 * 1024 * 1024
CONNECTION_ERRORS = (paramiko.SSHException, EOFError, OSError)


@dataclass(frozen=True)
class Login:
    """`host_key` is the pinned key as "type base64", empty at first contact."""

    address: str
    port: int
    username: str
    password: str = field(default="", repr=False)
    private_keys: tuple[str, ...] = field(default=(), repr=False)
    host_key: str = ""
    public_only: bool = False
    jump: "Login | None" = None


class HostKeyChanged(StepFailed):
    """The server proved a key other than the pinned one. It was sent no credential."""

    def __init__(self, pinned: str, offered: str) -> None:
        super().__init__(
            Step.HOST_KEY,
            f"the server's key changed from {fingerprint(pinned)} to {fingerprint(offered)}. "
            "Check the new fingerprint with the host, then have an administrator accept it.",
        )
        self.pinned = pinned
        self.offered = offered


class LoginRefused(StepFailed):
    """The server took none of the credentials."""


class GreetingDropped(StepFailed):
    """The server hung up before its greeting, as sshd does while it is crowded or penalises this machine."""


def host_key_of(transport: paramiko.Transport) -> str:
    key = transport.get_remote_server_key()
    return f"{key.get_name()} {key.get_base64()}"


def log_in(
    login: Login, allowed_hosts: Sequence[str], timeout: float, tunnel_to: Callable[[str], Any] | None = None
) -> tuple[paramiko.Transport, str]:
    """Returns the transport and the host key that its server proved. `tunnel_to` stands in for opening a socket."""
    credentials = _credentials(login)
    # Only the jump host may know the name. A customer's must still not lead into the network behind it.
    addresses = [login.address] if tunnel_to and not login.public_only else _look_up(login, allowed_hosts)
    connect = partial(tunnel_to, addresses[0]) if tunnel_to else partial(_connect, login, addresses, timeout)
    transport = _handshake(login, connect(), login.host_key, timeout)
    try:
        host_key = host_key_of(transport)
        for credential in credentials:
            # A server hangs up after a few wrong keys, and the next one may be right.
            for _ in range(2):
                if not transport.is_active():
                    transport = _handshake(login, connect(), host_key, timeout)
                _offer(transport, login.username, credential)
                if transport.is_authenticated():
                    transport.set_keepalive(KEEPALIVE_SECONDS)
                    return transport, host_key
                if transport.is_active() or len(credentials) == 1:
                    break
        raise _refusal(login)
    except BaseException:
        transport.close()
        raise


def _credentials(login: Login) -> list[paramiko.PKey | str]:
    keys = [key for key in map(_read_key, login.private_keys) if key]
    if keys or login.password:
        return [*keys, login.password] if login.password else [*keys]
    if login.private_keys:
        raise StepFailed(
            Step.LOGIN, "the private key is unreadable. Use an ed25519, RSA or ECDSA key with no passphrase."
        )
    raise StepFailed(Step.LOGIN, "there is no password or private key to log in with. Add one.")


@lru_cache(maxsize=32)  # Checking an RSA key takes longer than the handshake.
def _read_key(text: str) -> paramiko.PKey | None:
    # paramiko's own reader rejects a key that has neither comment nor padding.
    try:
        key = load_ssh_private_key(text.encode(), password=None)
    except (ValueError, TypeError, UnsupportedAlgorithm):
        return None
    if isinstance(key, rsa.RSAPrivateKey):
        return paramiko.RSAKey(key=key)
    if isinstance(key, ec.EllipticCurvePrivateKey):
        return paramiko.ECDSAKey(vals=(key, key.public_key()))
    if isinstance(key, ed25519.Ed25519PrivateKey):
        padded = key.private_bytes(Encoding.PEM, PrivateFormat.OpenSSH, NoEncryption())
        return paramiko.Ed25519Key(file_obj=io.StringIO(padded.decode()))
    return None


def _look_up(login: Login, allowed_hosts: Sequence[str]) -> list[str]:
    if not 0 < login.port < 65536:
        raise StepFailed(Step.PORT, f"{login.port} is not a port. Use a number from 1 to 65535.")
    try:
        return resolve_public(login.address, login.port, allowed_hosts if login.public_only else [login.address])
    except AddressRefused as refusal:
        raise StepFailed(Step.NAME_LOOKUP, str(refusal)) from None
    except OSError as error:
        reason = f"{login.address!r} has no address ({error.strerror}). Check its spelling and its DNS records."
        raise StepFailed(Step.NAME_LOOKUP, reason) from None


def _connect(login: Login, addresses: list[str], timeout: float) -> socket.socket:
    for address in addresses[:4]:
        try:
            line = socket.create_connection((address, login.port), timeout)
        except OSError as error:
            cause = error.strerror or "timed out"
            continue
        line.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if user_timeout := getattr(socket, "TCP_USER_TIMEOUT", None):
            # An unanswered keepalive then ends the connection, which the kernel would retry for a quarter of an hour.
            line.setsockopt(socket.IPPROTO_TCP, user_timeout, SILENCE_MILLISECONDS)
        return line
    raise StepFailed(
        Step.PORT,
        f"could not connect to {login.address} on port {login.port} ({cause}). "
        "Check the port, and that the server's firewall lets this machine in.",
    )


def _handshake(login: Login, line: socket.socket, pinned: str, timeout: float) -> paramiko.Transport:
    transport = paramiko.Transport(line, default_window_size=WINDOW_SIZE)
    transport.banner_timeout = transport.handshake_timeout = transport.auth_timeout = timeout
    options = transport.get_security_options()
    # Asking for the pinned kind first means that a server which gains another kind still proves the pinned key.
    pinned_type = pinned.partition(" ")[0]
    wanted = ("rsa-sha2-512", "rsa-sha2-256", "ssh-rsa") if pinned_type == "ssh-rsa" else (pinned_type,)
    options.key_types = sorted(options.key_types, key=lambda name: name not in wanted)
    options.ciphers = sorted(options.ciphers, key=lambda name: "gcm" not in name)  # The fastest in paramiko.
    try:
        transport.start_client(timeout=timeout)
        offered = host_key_of(transport)
    except Exception as error:  # A server that is not SSH, or is hostile, can make paramiko raise anything.
        transport.close()
        raise _handshake_failure(login, transport, error) from None
    if pinned and offered.split() != pinned.split()[:2]:
        transport.close()
        raise HostKeyChanged(pinned, offered)
    return transport


def _handshake_failure(login: Login, transport: paramiko.Transport, error: Exception) -> StepFailed:
    if not transport.remote_version and isinstance(error.__context__ or error, EOFError | ConnectionError):
        return GreetingDropped(
            Step.PORT,
            f"port {login.port} of {login.address} is open, but hung up before any SSH greeting. The server may be "
            "crowded, or may have blocked this machine for a while after refused logins. "
            "Check too that it is the SSH port.",
        )
    if not transport.remote_version:
        return StepFailed(
            Step.PORT,
            f"port {login.port} of {login.address} is open, but no SSH server answered. "
            "Check that it is the SSH port, and that the server has not blocked this machine.",
        )
    return StepFailed(
        Step.HOST_KEY,
        f"the key exchange failed ({str(error)[:200] or 'the server hung up'}). "
        "Check that the server has an ed25519, ECDSA or RSA (SHA-2) host key and current ciphers.",
    )


def _offer(transport: paramiko.Transport, username: str, credential: paramiko.PKey | str) -> None:
    try:
        if isinstance(credential, str):
            transport.auth_password(username, credential)
        else:
            transport.auth_publickey(username, credential)
    except CONNECTION_ERRORS as error:
        if "timeout" in str(error):
            raise StepFailed(Step.LOGIN, "the server did not answer the login in time. Try again later.") from None


def _refusal(login: Login) -> LoginRefused:
    tried, advice = [], ["the user name"]
    if login.private_keys:
        tried.append("key" if len(login.private_keys) == 1 else "keys")
        advice.append("that the public key is in the account's authorized_keys")
    if login.password:
        tried.append("password")
        advice.append("the password")
    return LoginRefused(
        Step.LOGIN,
        f"the server refused the {' and '.join(tried)} for {login.username!r}. Check {', and '.join(advice)}.",
    )
