"""An environment's quicksaves in the file store's bucket, of which each worker's repository is then only a cache.

They are git packs, named by a rising number and by their newest commit. Each holds what those before it lack.
"""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, NamedTuple

from siteops_core.base.storage import Bucket
from siteops_core.jobs.work import Failed

FOLDER = "quicksaves"


class Pack(NamedTuple):
    number: int
    commit: str
    key: str


class SharedHistory:
    def __init__(self, bucket: Bucket, environment_id: int) -> None:
        self._bucket, self._folder = bucket, f"{FOLDER}/{environment_id}"

    def packs(self) -> list[Pack]:
        """Oldest first."""
        with _in_bucket():
            files = [file for file in self._bucket.files(self._folder) if file.name.endswith(".pack")]
        return sorted(Pack(int(file.name.partition("-")[0]), file.name[-45:-5], file.key) for file in files)

    def download(self, pack: Pack, into: IO[bytes]) -> bool:
        """False if it has been replaced since it was listed."""
        with _in_bucket():
            if self._bucket.find(pack.key) is None:
                return False
            self._bucket.download(pack.key, into)
            return True

    def add(self, commit: str, content: IO[bytes], earlier: list[Pack]) -> None:
        number = earlier[-1].number + 1 if earlier else 1
        with _in_bucket(), self._bucket.writing(f"{self._folder}/{number:06}-{commit}.pack") as file:
            shutil.copyfileobj(content, file)

    def delete(self, packs: list[Pack]) -> None:
        with _in_bucket():
            for pack in packs:
                self._bucket.delete(pack.key)


@contextmanager
def _in_bucket() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Failed(f"The quicksaves in the file store are out of reach. {error}.", code="storage_failed") from None
