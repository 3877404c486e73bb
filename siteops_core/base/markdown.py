import re

import nh3
from markdown_it import MarkdownIt

_MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def as_html(markdown: str) -> str:
    """Safe to put into a page or a mail."""
    return nh3.clean(_MARKDOWN.render(markdown))


def as_markdown(text: str) -> str:
    """Markdown that reads as this plain text."""
    return re.sub(r"([\\`*_\[\]<>&~|#])", r"\\\1", text)
