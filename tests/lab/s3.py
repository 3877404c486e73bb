"""SeaweedFS as an S3 server on loopback. It checks keys, as a real one does."""

import json
import os
import secrets
from pathlib import Path

import boto3

from tests.lab.processes import HOST, Daemon, Port
from tests.lab.stacks import fetched


class S3:
    def __init__(self, folder: Path) -> None:
        program = fetched("seaweedfs") / "bin/weed"
        self.key_id, self.secret = secrets.token_hex(10), secrets.token_hex(20)
        credentials = [{"accessKey": self.key_id, "secretKey": self.secret}]
        identity = {"name": "lab", "credentials": credentials, "actions": ["Admin", "Read", "Write", "List"]}
        (folder / "keys.json").write_text(json.dumps({"identities": [identity]}))
        parts = ("master", "volume", "filer", "s3")
        self._ports = {f"{part}.port{kind}": Port() for part in parts for kind in ("", ".grpc")}
        options = {
            **{name: port.number for name, port in self._ports.items()},
            "ip": HOST,
            "ip.bind": HOST,
            "s3.ip.bind": HOST,
            "master.telemetry": "false",
            "s3.port.iceberg": 0,
            "dir": folder,
            "s3": "true",
            "s3.config": folder / "keys.json",
            "filer.localSocket": folder / "filer.sock",
            "s3.localSocket": folder / "s3.sock",
            "master.electionTimeout": "200ms",
            "master.volumeSizeLimitMB": 1000,
            "volume.max": 1000,
            "volume.minFreeSpace": "100MiB",
        }
        self.url = f"http://{HOST}:{self._ports['s3.port'].number}"
        self._daemon = Daemon(
            [program, "server", *(f"-{name}={value}" for name, value in options.items())],
            log=folder / "log",
            ready_text="Start Seaweed S3 API Server",
            cwd=folder,
            env={"HOME": str(folder)},
        )
        self.client = boto3.client(
            "s3", "us-east-1", endpoint_url=self.url, aws_access_key_id=self.key_id, aws_secret_access_key=self.secret
        )

    @property
    def variables(self) -> dict[str, str]:
        """With these, neither restic nor boto3 looks for a key anywhere else."""
        nowhere = dict.fromkeys(("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"), os.devnull)
        own = {"AWS_ACCESS_KEY_ID": self.key_id, "AWS_SECRET_ACCESS_KEY": self.secret}
        return {**own, **nowhere, "AWS_EC2_METADATA_DISABLED": "true", "NO_PROXY": HOST, "no_proxy": HOST}

    def new_bucket(self) -> str:
        """Its address, as restic writes it."""
        self.client.create_bucket(Bucket=(name := f"lab-{secrets.token_hex(4)}"))
        return f"s3:{self.url}/{name}"

    def keys(self, address: str) -> list[str]:
        bucket, _, folder = address.removeprefix(f"s3:{self.url}/").partition("/")
        return [each["Key"] for each in self.client.list_objects_v2(Bucket=bucket, Prefix=folder).get("Contents", [])]

    def close(self) -> None:
        self._daemon.stop()
        for port in self._ports.values():
            port.release()
