"""The value of a TXT entry. Without quotes, DNS software drops its spaces and all that follows a semicolon."""

import re
from collections.abc import Sequence
from itertools import pairwise

from siteops_core.domains.zone_files.scanning import Entry, Token
from siteops_core.sdk import unquote_txt

FULL_STRING = 240
"""A string about as long as one can be was cut there, and the next goes on without a space."""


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
    for digits in re.findall(r"\\([0-9]{1,3}|.)", joined):
        if digits.isdecimal() and (len(digits) < 3 or int(digits) > 255):
            raise ValueError(f"\\{digits} is no escape; write a backslash as two")
    text = unquote_txt(f'"{joined}"')
    if re.match(r"v=(DKIM|DMARC|STSv|TLSRPTv|BIMI)1(\\;|<)", text):
        raise ValueError("a semicolon is escaped twice or in octal; write it as a plain ;")
    return text


def _comment_may_be_data(entry: Entry) -> bool:
    return entry.comment_touches or bool(re.match(r";\s*(?!cf_tags)\w+\s*=", entry.comment))
