import itertools
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import pytest
from cryptography.hazmat.primitives.serialization import load_ssh_private_key

from siteops_core.sdk.connection import Step, StepFailed
from siteops_core.worker.ssh import ConnectionPool, HostKeyChanged, Login
from tests.lab.processes import Port, wait_until
from tests.lab.sshd import generate_key, public_key_of


@pytest.fixture
def pool():
    with closing(ConnectionPool()) as pool:
        yield pool


def login_to(sshd, **changes):
    return replace(Login(sshd.host, sshd.port, sshd.username, private_keys=(sshd.private_key,)), **changes)


def greet(pool, login):
    """Run a command, and return the host key."""
    with pool.connect(login) as connection:
        assert connection.run("echo hello").stdout == b"hello\n"
        return connection.host_key


def failure(pool, login):
    with pytest.raises(StepFailed) as raised:
        greet(pool, login)
    return raised.value


@pytest.mark.parametrize("kind", ["ed25519", "rsa", "ecdsa"])
def test_each_kind_of_key_logs_in(pool, sshd, tmp_path, kind):
    key = generate_key(tmp_path / "key", kind)
    sshd.authorize(public_key_of(key))

    assert greet(pool, login_to(sshd, private_keys=(key.read_text(),))) == sshd.host_key


def test_a_password_logs_in_after_more_wrong_keys_than_the_server_allows(pool, new_sshd, tmp_path):
    sshd = new_sshd(config=["MaxAuthTries 2"])
    wrong = tuple(generate_key(tmp_path / str(number)).read_text() for number in range(3))

    greet(pool, login_to(sshd, private_keys=wrong, password=sshd.password))

    assert "Accepted password" in sshd.log


@pytest.mark.parametrize(
    ("changes", "step", "words"),
    [
        ({"private_keys": (), "password": "wrong"}, Step.LOGIN, "refused the password"),
        ({"username": "stranger"}, Step.LOGIN, "authorized_keys"),
        ({"private_keys": ()}, Step.LOGIN, "no password or private key"),
        ({"private_keys": ("not a key",)}, Step.LOGIN, "unreadable"),
        ({"port": 70000}, Step.PORT, "not a port"),
        ({"address": ""}, Step.NAME_LOOKUP, "has no address"),
        ({"public_only": True}, Step.NAME_LOOKUP, "not a public address"),
    ],
)
def test_the_step_that_failed_is_named_even_with_a_good_login_in_the_pool(pool, new_sshd, changes, step, words):
    sshd = new_sshd()
    greet(pool, login_to(sshd))

    error = failure(pool, login_to(sshd, **changes))

    assert error.step == step
    assert words in error.reason


def test_a_closed_port_and_a_silent_one_are_told_apart(sshd):
    pool, closed = ConnectionPool(timeout=0.3), Port()
    with socket.create_server((sshd.host, 0)) as silent:
        assert "no SSH server answered" in failure(pool, login_to(sshd, port=silent.getsockname()[1])).reason
    assert "Connection refused" in failure(pool, login_to(sshd, port=closed.number)).reason
    closed.release()


@pytest.mark.parametrize("options", [{"shell": "nologin"}, {"config": ["ForceCommand internal-sftp"]}])
def test_an_account_without_a_shell_fails_at_the_login_step(pool, new_sshd, options):
    error = failure(pool, login_to(new_sshd(**options)))

    assert error.step == Step.LOGIN
    assert "shell access" in error.reason


def test_the_address_that_was_checked_is_the_one_connected_to(sshd, monkeypatch):
    asked, real = [], socket.getaddrinfo

    def resolve(host, *arguments, **options):
        asked.append(host)
        return real(sshd.host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    with closing(ConnectionPool([sshd.host])) as pool:
        greet(pool, login_to(sshd, address="shop.example", public_only=True))

    assert asked.count("shop.example") == 1


def test_a_changed_host_key_stops_before_any_credential_is_sent(pool, new_sshd):
    sshd = new_sshd()
    pinned = greet(pool, login_to(sshd))
    sshd.restart(new_host_keys=True)

    error = failure(pool, login_to(sshd, host_key=pinned, password=sshd.password))

    assert isinstance(error, HostKeyChanged)
    assert error.offered == sshd.host_key
    for key in (pinned, sshd.host_key):
        assert subprocess.check_output(["ssh-keygen", "-lf", "-"], input=key, text=True).split()[1] in str(error)
    assert "Accepted" not in sshd.log
    assert "Failed" not in sshd.log


def test_a_kept_transport_does_not_serve_another_pin(pool, sshd, tmp_path):
    greet(pool, login_to(sshd))
    other = public_key_of(generate_key(tmp_path / "key"))

    assert isinstance(failure(pool, login_to(sshd, host_key=other)), HostKeyChanged)


def test_a_key_that_changes_during_first_contact_is_a_change(pool, new_sshd):
    sshd = new_sshd()
    with pool.connect(login_to(sshd)) as connection:
        sshd.restart(new_host_keys=True)
        with pytest.raises(HostKeyChanged):
            connection.run("true")


@pytest.mark.parametrize("kind", ["rsa", "ecdsa"])
def test_a_server_that_gains_an_algorithm_has_not_changed(pool, new_sshd, kind):
    sshd = new_sshd(host_key_types=[kind])
    pinned = greet(pool, login_to(sshd))
    sshd.restart(host_key_types=["ed25519", kind], config=["HostKeyAlgorithms -rsa-sha2-512"])

    assert greet(pool, login_to(sshd, host_key=pinned)) == pinned


def test_one_handshake_serves_commands_before_and_after_pinning(pool, new_sshd):
    sshd = new_sshd()
    pinned = greet(pool, login_to(sshd))
    greet(pool, login_to(sshd, host_key=pinned))

    assert sshd.log.count("Accepted publickey") == 1


def test_an_idle_transport_is_closed_in_time(new_sshd):
    sshd, pool = new_sshd(), ConnectionPool(idle_seconds=0.5)
    with pool.connect(login_to(sshd)):
        pass

    assert wait_until(lambda: pool.close_idle() or "Connection closed" in sshd.log)


def test_a_dead_transport_is_replaced_and_the_script_runs_once(pool, new_sshd):
    sshd = new_sshd()
    with pool.connect(login_to(sshd)) as connection:
        for _ in range(3):
            sshd.drop_connections()
            connection.run("echo ran >>runs")

    assert (sshd.home / "runs").read_text() == "ran\n" * 3


def test_many_threads_share_a_strict_server(pool, new_sshd):
    sshd = new_sshd(config=["MaxSessions 1", "MaxStartups 8"])
    with ThreadPoolExecutor(16) as threads:
        keys = list(threads.map(lambda _: greet(pool, login_to(sshd)), range(64)))

    assert keys == [sshd.host_key] * 64


def test_a_login_shows_no_secret():
    assert "secret" not in repr(Login("shop.example", 22, "owner", "secret", ("secret",)))


def test_a_key_without_comment_or_padding_logs_in(pool, sshd, tmp_path):
    # With a secret number of this length ssh-keygen needs no padding, and paramiko's own reader rejects the key.
    for number in itertools.count():
        key = generate_key(tmp_path / str(number), "ecdsa")
        if load_ssh_private_key(key.read_bytes(), None).private_numbers().private_value.bit_length() == 255:
            break
    sshd.authorize(public_key_of(key))

    assert greet(pool, login_to(sshd, private_keys=(key.read_text(),))) == sshd.host_key
