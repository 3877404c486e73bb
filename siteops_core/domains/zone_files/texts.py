"""The value of a TXT entry. Without quotes, DNS software drops its spaces and all that follows a semicolon."""

import re
from collections.abc import Sequence
from itertools import pairwise

from siteops_core.domains.values import is_spf
from siteops_core.domains.zone_files.scanning import Entry, Token
from siteops_core.sdk import unquote_txt

FULL_STRING = 240
"""A string about as long as one can be was cut there, and the next goes on without a space."""
_OTHER_FIELD = re.compile(
    r"(\d+[smhdw]?|IN|A|AAAA|CNAME|MX|NS|TXT) .*|.* (\d+[smhdw]?|\d+ (sec|min|hour|hr|day|week)\w*|auto(matic)?)", re.I
)
"""Text beside a TTL, class or type, as when a panel's columns are pasted in their own order."""
_SPF_TERM = re.compile(
    r"[-+~?]?(all|(a|mx|ptr|include|exists)(:[^:~]+|/[\d/]+)?|ip4:[\d./]+|ip6:[\da-f:./]+)|(redirect|exp|r[apr])=[^:~]+",
    re.I,
)


def text_of(entry: Entry, tokens: Sequence[Token]) -> str:
    bare = [token.text for token in tokens if not token.is_quoted]
    continues = all(
        len(first.text) >= FULL_STRING or (first.is_quoted and second.is_quoted) for first, second in pairwise(tokens)
    )
    if tokens and not tokens[-1].is_quoted and _comment_may_be_data(entry):
        raise ValueError("a semicolon would cut the text short; put the whole text in double quotes")
    is_odd = any(word.startswith(("#", "//", "'")) for word in bare[:1]) or {"#", "//"} & set(bare)
    if is_odd or (not continues and (len(bare) < len(tokens) or entry.has_brackets)):
        raise ValueError("it is unclear where the text starts and ends; put it in one pair of double quotes")
    joined = ("" if continues else " ").join(token.text for token in tokens)
    if not continues and _OTHER_FIELD.fullmatch(joined):
        raise ValueError("a TTL, class or type seems to be part of the text; put the text in double quotes, and last")
    if is_spf(joined) and any(len(token.text) < FULL_STRING for token in tokens[:-1]):
        _require_spf_terms(joined)
    for digits in re.findall(r"\\([0-9]{1,3}|.)", joined):
        if digits.isdecimal() and (len(digits) < 3 or int(digits) > 255):
            raise ValueError(f"\\{digits} is no escape; write a backslash as two")
    text = unquote_txt(f'"{joined}"')
    if re.match(r"v=(DKIM|DMARC|STSv|TLSRPTv|BIMI)1(\\;|<)", text):
        raise ValueError("a semicolon is escaped twice or in octal; write it as a plain ;")
    return text


def _require_spf_terms(policy: str) -> None:
    """One wrong term makes receivers reject the whole policy, and joining its pieces may have made one."""
    if wrong := next((term for term in policy.split()[1:] if not _SPF_TERM.fullmatch(term)), None):
        raise ValueError(f"its pieces join to {wrong[:80]!r}, which SPF lacks; quote each text whole, on its own line")


def _comment_may_be_data(entry: Entry) -> bool:
    return entry.comment_touches or bool(re.match(r";\s*(?!cf_tags)\w+\s*=", entry.comment))
