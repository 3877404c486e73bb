"""OpenSSH or Dropbear, with one account that exists only for this server.

nss_wrapper gives sshd a password file of its own, so a real password login needs no change to the machine. The
account has the user id of this process: it can read and write what a test can.
"""

import os
import secrets
import shutil
import signal
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from tests.lab.processes import HOST, Daemon, MissingProgram, Port, children_of, find_program, run, wait_until


def generate_key(file: Path, kind: str = "ed25519") -> Path:
    """Write a private key (ed25519, rsa or ecdsa) with its `.pub` beside it."""
    size = ["-b", "2048"] if kind == "rsa" else []
    run(find_program("ssh-keygen", "openssh-client"), "-q", "-t", kind, *size, "-N", "", "-C", "", "-f", file)
    return file


def public_key_of(file: Path) -> str:
    return file.with_name(f"{file.name}.pub").read_text().strip()


class Sshd:
    """`config` is extra lines of sshd_config. `noisy` makes every login print on both channels."""

    host = HOST
    username = "lab"
    _ready_text = "Server listening"

    def __init__(
        self,
        folder: Path,
        program: str | None = None,
        *,
        path: str,
        host_key_types: Sequence[str] = ("ed25519",),
        config: Sequence[str] = (),
        noisy: bool = False,
        shell: str = "bash",
    ) -> None:
        self._program = program or find_program("sshd", "openssh-server")
        self._path = path
        self._nss_wrapper = _find_nss_wrapper()
        self._folder = folder
        self._host_key_types = host_key_types
        self._config = config
        self._daemon: Daemon | None = None
        self.home = folder / "home"
        self.home.mkdir()
        self.password = secrets.token_urlsafe(18)
        self.private_key_file = generate_key(folder / "client_key")
        self.private_key = self.private_key_file.read_text()
        self.authorize(public_key_of(self.private_key_file))
        self._write_account(find_program(shell, shell))
        (folder / "banner").write_text("Authorised use only.\n" if noisy else "")
        if noisy:
            (self.home / ".bashrc").write_text("echo 'Welcome!'; printf 'Quota: 91%%'; printf 'No locale' >&2\n")
        self._port = Port()
        self.port = self._port.number
        self.start()

    @property
    def destination(self) -> str:
        return f"{self.username}@{self.host}:{self.port}"

    @property
    def host_keys(self) -> dict[str, str]:
        """Each host key as "type base64", by kind."""
        return {kind: public_key_of(self._host_key_file(kind)) for kind in self._host_key_types}

    @property
    def host_key(self) -> str:
        return self.host_keys[self._host_key_types[0]]

    @property
    def log(self) -> str:
        """What sshd has logged since it last started."""
        return (self._folder / "log").read_text(errors="replace")

    def authorize(self, public_key: str) -> None:
        with (self._folder / "authorized_keys").open("a") as file:
            file.write(f"{public_key.strip()}\n")

    def start(self) -> None:
        if self._daemon:
            return
        if os.geteuid() == 0:
            # As root, sshd insists on this empty folder, which otherwise only its system service creates.
            Path("/run/sshd" if self._program.startswith("/usr/") else "/var/empty").mkdir(mode=0o755, exist_ok=True)
        self._daemon = Daemon(
            self._command(),
            log=self._folder / "log",
            ready_text=self._ready_text,
            env={
                "PATH": os.defpath,
                "LD_PRELOAD": str(self._nss_wrapper),
                "NSS_WRAPPER_PASSWD": str(self._folder / "passwd"),
                "NSS_WRAPPER_GROUP": str(self._folder / "group"),
            },
        )

    def stop(self) -> None:
        if self._daemon:
            self.drop_connections()
            self._daemon.stop()
            self._daemon = None

    def restart(
        self,
        *,
        new_host_keys: bool = False,
        host_key_types: Sequence[str] | None = None,
        config: Sequence[str] | None = None,
    ) -> None:
        """Come back on the same port. A kind of host key that was used before is kept, unless `new_host_keys`."""
        self.stop()
        if new_host_keys:
            for file in self._folder.glob("host_key_*"):
                file.unlink()
        self._host_key_types = host_key_types or self._host_key_types
        self._config = self._config if config is None else config
        self.start()

    def drop_connections(self) -> None:
        """Cut every open connection without a goodbye, leaving what it started running."""
        assert self._daemon
        for pid in _sshd_processes_under(self._daemon.pid):
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)

    def close(self) -> None:
        self.stop()
        self._port.release()
        shutil.rmtree(self._folder, ignore_errors=True)

    def _command(self) -> list[str | Path]:
        return [self._program, "-D", "-e", "-f", self._write_config()]

    def _host_key_file(self, kind: str) -> Path:
        file = self._folder / f"host_key_{kind}"
        return file if file.exists() else generate_key(file, kind)

    def _write_account(self, shell: str) -> None:
        hashed = run(find_program("openssl", "openssl"), "passwd", "-6", "-stdin", stdin=self.password.encode())
        (self._folder / "passwd").write_text(
            f"{self.username}:{hashed.decode().strip()}:{os.getuid()}:{os.getgid()}::{self.home}:{shell}\n"
            "sshd:*:65534:65534::/run/sshd:/usr/sbin/nologin\n"
        )
        (self._folder / "group").write_text(f"{self.username}:x:{os.getgid()}:\n")

    def _write_config(self) -> Path:
        lines = [
            *self._config,  # The first value of an option wins.
            *(f"HostKey {self._host_key_file(kind)}" for kind in self._host_key_types),
            f"ListenAddress {self.host}:{self.port}",
            f"AuthorizedKeysFile {self._folder / 'authorized_keys'}",
            f"Banner {self._folder / 'banner'}",
            f"AllowUsers {self.username}",
            f"SetEnv PATH={self._path}",
            "PidFile none",
            "StrictModes no",
            "PermitRootLogin yes",
            "PasswordAuthentication yes",
            "KbdInteractiveAuthentication no",
            "DisableForwarding yes",
            "LogLevel VERBOSE",
        ]
        file = self._folder / "sshd_config"
        file.write_text("\n".join(lines) + "\n")
        return file


class Dropbear(Sshd):
    _ready_text = "Not backgrounding"

    def __init__(self, folder: Path, *, path: str) -> None:
        super().__init__(folder, find_program("dropbear", "dropbear-bin"), path=path)
        assert wait_until(self._port.is_open)

    def _command(self) -> list[str | Path]:
        (self.home / ".bashrc").write_text(f"PATH={self._path}\n")
        (self.home / ".ssh").mkdir(mode=0o700, exist_ok=True)
        shutil.copy(self._folder / "authorized_keys", self.home / ".ssh")
        key = self._folder / "converted_key"
        convert = find_program("dropbearconvert", "dropbear-bin", Path("/usr/lib/dropbear"))
        run(convert, "openssh", "dropbear", self._host_key_file(self._host_key_types[0]), key)
        return [
            self._program,
            "-F",
            "-E",
            "-j",
            "-k",
            "-r",
            key,
            "-p",
            f"{self.host}:{self.port}",
            "-P",
            self._folder / "pid",
        ]


def _find_nss_wrapper() -> Path:
    for pattern in ("lib/*/libnss_wrapper.so", "lib*/libnss_wrapper.so"):
        for library in Path("/usr").glob(pattern):
            return library
    raise MissingProgram("nss_wrapper", "libnss-wrapper")


def _sshd_processes_under(pid: int) -> list[int]:
    found = []
    for child in children_of(pid):
        with suppress(OSError):
            if Path(f"/proc/{child}/comm").read_text().startswith(("sshd", "dropbear")):
                found += [child, *_sshd_processes_under(child)]
    return found
