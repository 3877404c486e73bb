"""Splits a zone file into entries, keeping what dnspython's reader forgets: line numbers, quotes and comments."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from siteops_core.base.errors import BadRequest
from siteops_core.domains.zone_files.writing import OUR_RECORD

_TOKEN = re.compile(
    r"""(?P<space>\s+) | "(?P<quoted>(?:[^"\\]|\\.)*)" | (?P<word>(?:[^\s"();\\]|\\.)+)
      | (?P<bracket>[()]) | (?P<comment>;.*) | (?P<stray>.)""",
    re.VERBOSE,
)


class InvalidZone(BadRequest):
    code = "invalid_zone"

    @classmethod
    def at(cls, line: int, fault: object) -> "InvalidZone":
        said = f"line {line}: {str(fault).removesuffix('.')}"
        return cls(f"Nothing was imported. See {said}.", errors=[said], extra={"line": line})


@dataclass(frozen=True, slots=True)
class Token:
    text: str
    """With its escapes, and without its quotes."""
    is_quoted: bool
    touches: bool = False
    """No space parts it from the token before, as in `alpn="h2"`."""


@dataclass(slots=True)
class Entry:
    """A record or directive, which brackets may spread over several lines."""

    line: int
    is_indented: bool
    tokens: list[Token] = field(default_factory=list)
    has_brackets: bool = False
    comment: str = ""
    comment_touches: bool = False
    """No space came before the semicolon, so it may have been meant as data."""


def as_written(tokens: Sequence[Token]) -> str:
    quoted = (f'"{token.text}"' if token.is_quoted else token.text for token in tokens)
    return "".join(text if token.touches else f" {text}" for token, text in zip(tokens, quoted, strict=True)).lstrip()


def entries(text: str) -> Iterator[Entry]:
    entry, is_open = Entry(0, False), False
    for number, line in enumerate(re.split(r"\r*\n|\r", text.removeprefix("ï»¿")), 1):
        line = line.lstrip("\ufeff").removesuffix("\x1a").removeprefix(OUR_RECORD)
        if not is_open:
            entry = Entry(number, line[:1].isspace())
        if line.lstrip().startswith(("#", "//")) and not is_open:
            continue
        token_end = None
        for found in _TOKEN.finditer(line):
            match found.lastgroup:
                case "word" | "quoted" as kind:
                    entry.tokens.append(Token(found[kind], kind == "quoted", found.start() == token_end))
                    token_end = found.end()
                case "bracket":
                    if is_open == (found[0] == "("):
                        raise InvalidZone.at(entry.line, "the brackets do not match")
                    is_open, entry.has_brackets = not is_open, True
                case "comment":
                    entry.comment += found[0]
                    entry.comment_touches |= bool(line[found.start() - 1 : found.start()].strip())
                case "stray":
                    raise InvalidZone.at(number, "a quote is not closed, or the line ends in a backslash")
        if entry.tokens and not is_open:
            yield entry
    if is_open:
        raise InvalidZone.at(entry.line, "a bracket is not closed")
