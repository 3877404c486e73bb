import socket

import pytest


@pytest.fixture(autouse=True)
def only_loopback_resolves(monkeypatch):
    """Generated names, and those that a test has moved a site to, are visited. No name server hears of that."""
    resolve = socket.getaddrinfo

    def loopback_only(host, *arguments, **options):
        if host != "127.0.0.1":
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return resolve(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)
