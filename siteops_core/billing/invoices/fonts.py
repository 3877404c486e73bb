"""Finds, among the system's fonts, those that can print a text."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import structlog

from siteops_core.base.errors import Conflict
from siteops_core.base.installation import Installation
from siteops_core.base.settings import CommaList, SettingsGroup

log = structlog.get_logger()
FAMILIES = {"DejaVuSans": "DejaVuSans-Bold", "NotoSans-Regular": "NotoSans-Bold", "Arial": "Arial Bold"}
ADVICE = "Install fonts-dejavu-core, fonts-noto-core and fonts-wqy-microhei, or add a folder to SITEOPS_FONT_FOLDERS."


class FontSettings(SettingsGroup):
    """Invoice fonts"""

    font_folders: CommaList = ["/usr/share/fonts", "/usr/local/share/fonts", "/Library/Fonts", "/System/Library/Fonts"]
    """Where to look for the fonts of invoices."""


class FontMissing(Conflict):
    code = "font_missing"


@dataclass(frozen=True)
class Fonts:
    regular: Path
    bold: Path
    fallbacks: Sequence[Path]


def printable(text: str) -> str:
    """Composed, and without the invisible marks that only choose a glyph's style or a line's break."""
    invisible = dict.fromkeys([*range(0xFE00, 0xFE10), *range(0xE0100, 0xE01F0), 0xAD, 0x200B, 0xFEFF])
    return unicodedata.normalize("NFC", text).translate(invisible)


def fonts_for(installation: Installation, text: str) -> Fonts | None:
    """None if PDF's own Helvetica must and will do. Raises `FontMissing` sooner than drop a glyph."""
    files = _font_files(installation.configured(FontSettings).font_folders)
    by_name = {file.stem: file for file in files}
    wanted = set(text) - {"\n"}
    family = next((name for name in FAMILIES if name in by_name), None)
    if family is None and all(each.encode("cp1252", "ignore") for each in wanted):
        return None
    usable = (file for file in files if ord("a") in _characters(file))
    if (regular := by_name[family] if family else next(usable, None)) is None:
        raise _missing({each for each in wanted if not each.encode("cp1252", "ignore")})
    bold = by_name.get(FAMILIES.get(regular.stem, ""), regular)
    lacking = {each for each in wanted if ord(each) not in _characters(regular) or ord(each) not in _characters(bold)}
    fallbacks = []
    for file in (regular, *files):
        if found := lacking and {each for each in lacking if ord(each) in _characters(file)}:
            fallbacks.append(file)
            lacking -= found
    if lacking:
        raise _missing(lacking)
    return Fonts(regular, bold, fallbacks)


def _missing(characters: set[str]) -> FontMissing:
    named = ", ".join(f"{each} (U+{ord(each):04X})" for each in sorted(characters)[:8])
    return FontMissing(f"No font on this server can print {named}. {ADVICE}")


def _font_files(folders: Sequence[str]) -> list[Path]:
    """Plain sans-serif faces come first. A "last resort" font has a box for every character."""
    files = (file for folder in folders for file in Path(folder).expanduser().rglob("*.[ot]t[fc]"))

    def oddness(file: Path) -> tuple[int, str]:
        words = ("bold", "italic", "oblique", "light", "thin", "black", "serif", "mono", "condensed", "unifont")
        return sum(word in file.stem.lower() for word in words), file.name

    return sorted((file for file in files if "lastresort" not in file.stem.lower()), key=oddness)


@lru_cache(maxsize=512)
def _characters(file: Path) -> frozenset[int]:
    from fontTools.ttLib import TTFont  # Slow to import, and few processes need it.

    try:
        with TTFont(file, fontNumber=0, lazy=True) as font:
            has_outlines = ("glyf" in font or "CFF " in font) and "CBDT" not in font and "sbix" not in font
            return frozenset(font.getBestCmap() or ()) if has_outlines else frozenset()
    except Exception as error:
        log.warning("a font cannot be read", file=str(file), error=str(error))
        return frozenset()
