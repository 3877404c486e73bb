"""The files that users download or view: workers write them, the service streams them, and both share the folder."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from pyramid.response import FileIter, Response

from siteops_core.base.errors import NotFound
from siteops_core.base.installation import Installation
from siteops_core.base.web.replies import download

DRAFT = ".draft-"


class FileStore:
    """A key is a relative path, such as `captures/12/home.jpg`."""

    def __init__(self, installation: Installation) -> None:
        self._root = installation.settings.data_dir / "files"

    def path(self, key: str) -> Path:
        if any(part in ("", ".", "..") or "\0" in part or len(os.fsencode(part)) > 255 for part in key.split("/")):
            raise NotFound("There is no such file.")
        return self._root / key

    @contextmanager
    def writing(self, key: str) -> Iterator[IO[bytes]]:
        """The file appears, whole, when the block ends without an error."""
        path = self.path(key)
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=path.parent, prefix=DRAFT, delete=False) as draft:
            try:
                yield draft
                draft.flush()
                os.fsync(draft.fileno())
                Path(draft.name).replace(path)
            finally:
                Path(draft.name).unlink(missing_ok=True)

    def delete(self, key: str) -> None:
        path = self.path(key)
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)

    def drafts(self) -> Iterator[Path]:
        """The files that are being written, or were when their worker was killed."""
        for folder, _, names in os.walk(self._root):
            yield from (Path(folder, name) for name in names if name.startswith(DRAFT))

    def reply(self, key: str, media_type: str, filename: str | None = None) -> Response:
        try:
            file = self.path(key).open("rb")
        except (FileNotFoundError, IsADirectoryError, NotADirectoryError):
            raise NotFound("There is no such file.") from None
        response = download(FileIter(file), media_type, filename)
        response.content_length = os.fstat(file.fileno()).st_size
        return response
