"""Finds code on a page that earlier captures did not have."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from urllib.parse import urlsplit

from siteops_core.monitoring.captures.browser import Shot

MOST_MARKS = 5000
_HOST = re.compile(r"https?://(?:[^/@]*@)?(\[[^\]/]*\]|[^/:?#]+)")
_IS_ADDRESS = re.compile(r"[0-9.]+|\[.*")
_SIGNATURES = {
    "decoded-and-run": r"\b(?:eval|Function|document\.write)\s{0,9}\(\s{0,9}(?:window\.)?(?:atob|unescape)\b",
    "character-codes": r"fromCharCode\s{0,9}\((?:\s{0,9}(?:0x[0-9a-f]{1,4}|[0-9]{1,5})\s{0,9},){20}",
    "packed": r"eval\(function\(p,a,c,k,e,[dr]\)",
    "obfuscated-names": r"(?:\b_0x[0-9a-f]{4,6}\b[^_]{0,200}){8}",
}


@dataclass(frozen=True)
class Finding:
    page: str
    tag: str
    severity: str
    label: str
    src: str = ""
    sig_name: str = ""


def new_findings(shots: Mapping[str, Shot], known: list[str]) -> tuple[list[Finding], list[str]]:
    """What is news, and the marks to remember so that it is news only once.

    The hosts that a page uses when it is first seen are taken as its own. Disguised code is reported even then.
    """
    marks, findings = dict.fromkeys(known), []
    for path, shot in shots.items():
        is_familiar = f"page {path}" in marks
        for mark, finding in _suspects(path, shot):
            if mark not in marks and (is_familiar or finding.sig_name):
                findings.append(finding)
            marks[mark] = None
        if shot.status == 200:
            marks[f"page {path}"] = None
    return findings, list(marks)[-MOST_MARKS:]


def _suspects(path: str, shot: Shot) -> Iterator[tuple[str, Finding]]:
    own = (urlsplit(shot.url).hostname or "").removeprefix("www.")
    for tag, url in shot.loads:
        host = found[1].removeprefix("www.") if (found := _HOST.match(url)) else own
        if host != own:
            severity = "high" if tag == "page" or _IS_ADDRESS.fullmatch(host) else "medium"
            label = f"Redirects to {host}" if tag == "page" else f"Loads code from a new host, {host}"
            yield f"host {host}", Finding(path, tag, severity, label, src=url)
    code = "\n".join(part.partition("</script>")[0] for part in shot.html.split("<script")[1:])
    for name, pattern in _SIGNATURES.items():
        if re.search(pattern, code):
            yield f"signature {name} {path}", Finding(path, "script", "high", "Disguised inline code", sig_name=name)
