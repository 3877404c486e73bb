"""Files by key, in a folder or in an S3-compatible bucket. Every failure is an `OSError`."""

import copy
import os
import re
import shutil
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, Any, Self

DRAFT = ".draft-"
_S3_ADDRESS = re.compile(r"s3:(?://|(https?)://)?([^/\s@]+)/([^/\s]+)(/.*)?")


@dataclass(frozen=True)
class StoredFile:
    key: str
    size: int
    modified_at: datetime

    @property
    def name(self) -> str:
        return self.key.rpartition("/")[2]


class Storage(ABC):
    """A key is a relative path. A folder of keys exists for as long as it holds a file."""

    @abstractmethod
    def open(self, key: str) -> IO[bytes]:
        """To be read from start to end."""

    @abstractmethod
    def read_part(self, key: str, start: int, length: int) -> bytes: ...

    @abstractmethod
    def writing(self, key: str) -> AbstractContextManager[IO[bytes]]:
        """A file on this machine. It is stored, whole, when the block ends without an error."""

    @abstractmethod
    def find(self, key: str) -> StoredFile | None: ...

    @abstractmethod
    def files(self, folder: str) -> Iterator[StoredFile]:
        """At any depth."""

    @abstractmethod
    def folders(self, folder: str) -> list[str]:
        """The names of those directly in it."""

    @abstractmethod
    def delete(self, key: str) -> None:
        """A file, or a folder with all that it holds."""

    def read(self, key: str) -> bytes:
        with closing(self.open(key)) as file:
            return file.read()

    def write(self, key: str, content: bytes) -> None:
        with self.writing(key) as file:
            file.write(content)


class Folder(Storage):
    def __init__(self, root: Path) -> None:
        self.root = root

    def open(self, key: str) -> IO[bytes]:
        try:
            return (self.root / key).open("rb")
        except (IsADirectoryError, NotADirectoryError):
            raise FileNotFoundError(key) from None

    def read_part(self, key: str, start: int, length: int) -> bytes:
        with self.open(key) as file:
            file.seek(start)
            return file.read(length)

    @contextmanager
    def writing(self, key: str) -> Iterator[IO[bytes]]:
        path = self.root / key
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=path.parent, prefix=DRAFT, delete=False) as draft:
            try:
                yield draft
                draft.flush()
                os.fsync(draft.fileno())
                Path(draft.name).replace(path)
            finally:
                Path(draft.name).unlink(missing_ok=True)
        folder = os.open(path.parent, os.O_RDONLY)
        with suppress(OSError):  # Not every file system can.
            os.fsync(folder)
        os.close(folder)

    def find(self, key: str) -> StoredFile | None:
        with suppress(FileNotFoundError, NotADirectoryError):
            if (path := self.root / key).is_file():
                status = path.stat()
                return StoredFile(key, status.st_size, datetime.fromtimestamp(status.st_mtime, UTC))
        return None

    def files(self, folder: str) -> Iterator[StoredFile]:
        for path in self._walk(folder):
            if not path.name.startswith(DRAFT) and (found := self.find(str(path.relative_to(self.root)))):
                yield found

    def folders(self, folder: str) -> list[str]:
        return [each.name for each in (self.root / folder).glob("*") if each.is_dir()]

    def drafts(self) -> Iterator[Path]:
        """The files that are being written, or were when their worker was killed."""
        return (path for path in self._walk("") if path.name.startswith(DRAFT))

    def delete(self, key: str) -> None:
        if (path := self.root / key).is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)

    def _walk(self, folder: str) -> Iterator[Path]:
        for parent, _, names in os.walk(self.root / folder):
            yield from (Path(parent, name) for name in names)


def is_s3_address(address: str) -> bool:
    return bool(_S3_ADDRESS.fullmatch(address))


class Bucket(Storage):
    """By an address as restic writes it, and with the same `AWS_*` variables. Files wait in `drafts` for upload."""

    def __init__(self, address: str, drafts: Path) -> None:
        import boto3  # It takes long to load, and most processes never need it.
        from botocore.config import Config

        if (parts := _S3_ADDRESS.fullmatch(address)) is None:
            raise OSError("An S3 address is written s3:host/bucket, or s3:http://host:port/bucket/folder")
        scheme, host, self._bucket, path = parts.groups()
        self._prefix = f"{path.strip('/')}/" if path and path.strip("/") else ""
        self._drafts = drafts
        config = Config(
            connect_timeout=10,
            retries={"mode": "standard", "max_attempts": 3},
            max_pool_connections=50,
            # Many servers other than Amazon's refuse the newer checksums.
            request_checksum_calculation="when_required",
            response_checksum_validation="when_required",
        )
        # Given no address, the library finds the region of one of Amazon's buckets by itself.
        endpoint = None if host == "s3.amazonaws.com" else f"{scheme or 'https'}://{host}"
        named = re.match(r"s3[.-]([a-z]{2,}-[a-z0-9-]+)\.", host)
        with self._asking():
            session = boto3.Session()
            region = named[1] if named else session.region_name or "us-east-1"
            self._client = session.client("s3", region, endpoint_url=endpoint, config=config)

    def inside(self, folder: str) -> Self:
        narrower = copy.copy(self)
        narrower._prefix += f"{folder}/"
        return narrower

    def open(self, key: str) -> IO[bytes]:
        with self._asking():
            body: IO[bytes] = self._client.get_object(**self._at(key))["Body"]
            return body

    def read(self, key: str) -> bytes:
        with self._asking():
            return super().read(key)

    def read_part(self, key: str, start: int, length: int) -> bytes:
        with self._asking():
            reply = self._client.get_object(**self._at(key), Range=f"bytes={start}-{start + length - 1}")
            return bytes(reply["Body"].read())

    @contextmanager
    def writing(self, key: str) -> Iterator[IO[bytes]]:
        self._drafts.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=self._drafts, prefix=DRAFT) as draft:
            yield draft
            draft.flush()
            self.upload(Path(draft.name), key)

    def write(self, key: str, content: bytes) -> None:
        with self._asking():
            self._client.put_object(**self._at(key), Body=content)

    def download(self, key: str, into: IO[bytes]) -> None:
        with self._asking(), closing(self.open(key)) as file:
            shutil.copyfileobj(file, into)

    def upload(self, file: Path, key: str) -> None:
        with self._asking():
            self._client.upload_file(str(file), **self._at(key))

    def find(self, key: str) -> StoredFile | None:
        with suppress(FileNotFoundError), self._asking():
            found = self._client.head_object(**self._at(key))
            return StoredFile(key, found["ContentLength"], found["LastModified"])
        return None

    def files(self, folder: str) -> Iterator[StoredFile]:
        for each in self._listed(folder, "Contents"):
            if not each["Key"].endswith("/"):
                yield StoredFile(each["Key"].removeprefix(self._prefix), each["Size"], each["LastModified"])

    def folders(self, folder: str) -> list[str]:
        return [each["Prefix"].split("/")[-2] for each in self._listed(folder, "CommonPrefixes", Delimiter="/")]

    def delete(self, key: str) -> None:
        inside = [file.key for file in self.files(key)]
        with self._asking():
            for each in inside or [key]:
                self._client.delete_object(**self._at(each))

    def _listed(self, folder: str, what: str, **options: str) -> Iterator[dict[str, Any]]:
        prefix = f"{self._prefix}{folder}/" if folder else self._prefix
        with self._asking():
            pages = self._client.get_paginator("list_objects_v2")
            for page in pages.paginate(Bucket=self._bucket, Prefix=prefix, **options):
                yield from page.get(what, ())

    def _at(self, key: str) -> dict[str, str]:
        return {"Bucket": self._bucket, "Key": self._prefix + key}

    @contextmanager
    def _asking(self) -> Iterator[None]:
        from boto3.exceptions import Boto3Error
        from botocore.exceptions import BotoCoreError, ClientError

        try:
            yield
        except (Boto3Error, BotoCoreError, ClientError) as error:
            if isinstance(error, ClientError) and error.response["Error"].get("Code") in ("404", "NoSuchKey"):
                raise FileNotFoundError(f"The bucket {self._bucket} has no such file") from None
            raise BucketFailed(f"The bucket {self._bucket} cannot be used: {str(error).rstrip('.')}") from None


class BucketFailed(OSError):
    pass
