"""Finds a request's route among those that begin as its path does. Pyramid alone would try hundreds, one by one."""

import threading
from collections import defaultdict
from collections.abc import Callable
from typing import Any

from pyramid.request import Request
from pyramid.urldispatch import RoutesMapper


class SectionedRoutes(RoutesMapper):  # type: ignore[misc]
    """A section is the first word under the API's root, such as `sites`."""

    def __init__(self, api_root: str) -> None:
        super().__init__()
        self._root = f"{api_root}/"
        self._sections: dict[str, RoutesMapper] = {}
        self._waiting: defaultdict[str, list[Callable[[], None]]] = defaultdict(list)
        self._lock = threading.Lock()

    def add_when_needed(self, path: str, add: Callable[[], None]) -> None:
        self._waiting[self._section_of(path)].append(add)

    def add_all(self) -> None:
        for section in self._waiting:
            self._add(section)

    def __call__(self, request: Request) -> Any:
        section = self._section_of(request.environ["PATH_INFO"])
        if section not in self._waiting:
            return super().__call__(request)
        if section not in self._sections:
            self._add(section)
        return self._sections[section](request)

    def _add(self, section: str) -> None:
        with self._lock:
            if section not in self._sections:
                for add in self._waiting[section]:
                    add()
                own = RoutesMapper()
                own.routelist = [route for route in self.routelist if self._section_of(route.pattern) == section]
                self._sections[section] = own

    def _section_of(self, path: str) -> str:
        return path[len(self._root) :].partition("/")[0] if path.startswith(self._root) else ""
