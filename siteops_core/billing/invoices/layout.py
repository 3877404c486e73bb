"""Draws an invoice on A4. Lengths are millimetres."""

from datetime import datetime

from fpdf import FPDF
from PIL import ImageColor

from siteops_core.billing.invoices.fonts import Fonts, printable
from siteops_core.billing.invoices.wording import Row, Wording

Color = tuple[int, int, int]
INK, GREY, RULE, TINT, GREEN = (28, 35, 48), (91, 101, 118), (222, 226, 232), (244, 245, 247), (31, 122, 72)
LEFT, RIGHT, MIDDLE = 20.0, 190.0, 112.0
NAME_WIDTH = 86
NUMBER_COLUMNS = ((108, 18), (126, 31), (157, 31))


def draw(wording: Wording, fonts: Fonts | None, brand: str, issued: datetime) -> bytes:
    red, green, blue, *_ = ImageColor.getrgb(brand)
    sheet = _Sheet(wording, fonts, (red, green, blue))
    sheet.set_title(wording.title)
    sheet.set_author(wording.issuer[0])
    sheet.set_creation_date(issued)
    sheet.add_page()
    sheet.letterhead()
    sheet.parties()
    sheet.items()
    sheet.totals()
    return bytes(sheet.output())


class _Sheet(FPDF):
    def __init__(self, wording: Wording, fonts: Fonts | None, brand: Color) -> None:
        super().__init__(format="A4")
        self.wording, self.brand, self.face = wording, brand, "body" if fonts else "helvetica"
        self.set_margins(LEFT, 22)
        self.set_auto_page_break(False)
        self.c_margin = 0
        self.alias_nb_pages("")  # Or "{nb}" in a name would become the number of pages.
        self.core_fonts_encoding = "cp1252"
        if fonts:
            self.add_font("body", "", fonts.regular)
            self.add_font("body", "B", fonts.bold)
            for number, file in enumerate(fonts.fallbacks):
                self.add_font(f"other{number}", "", file)
            self.set_fallback_fonts([f"other{number}" for number in range(len(fonts.fallbacks))], exact_match=False)
            self.set_text_shaping(True)

    def put(
        self,
        text: str,
        x: float,
        width: float,
        *,
        size: float = 9,
        bold: bool = False,
        color: Color = INK,
        align: str = "L",
    ) -> None:
        """Write at the present height, wrapping, and move below it."""
        self.set_font(self.face, "B" if bold else "", size)
        self.set_text_color(*color)
        self.set_x(x)
        self.multi_cell(width, size * 0.54, printable(text), align=align, new_x="LMARGIN", new_y="NEXT")

    def header(self) -> None:
        self.set_fill_color(*self.brand)
        self.rect(0, 0, self.w, 4, "F")

    def footer(self) -> None:
        self.set_y(-16)
        self.put(f"{self.wording.title}  ·  Page {self.page_no()}", LEFT, RIGHT - LEFT, size=7.5, color=GREY, align="C")

    def letterhead(self) -> None:
        top, (name, *address) = self.y, self.wording.issuer
        self.put(name, LEFT, 88, size=15, bold=True, color=self.brand)
        for line in address:
            self.put(line, LEFT, 88, size=8.5, color=GREY)
        bottom = self.y
        self.set_y(top)
        self.put(self.wording.title, MIDDLE, RIGHT - MIDDLE, size=15, bold=True, align="R")
        color = GREEN if self.wording.is_paid else GREY
        self.put(self.wording.stamp.upper(), MIDDLE, RIGHT - MIDDLE, bold=True, color=color, align="R")
        self.set_y(max(bottom, self.y) + 14)

    def parties(self) -> None:
        top, (name, *address) = self.y, self.wording.billed_to
        self.put("Billed to", LEFT, 84, color=GREY)
        self.put(name, LEFT, 84, size=10.5, bold=True)
        for line in address:
            self.put(line, LEFT, 84)
        bottom = self.y
        self.set_y(top)
        for label, value in self.wording.facts.items():
            self.put(label, MIDDLE, 20, color=GREY)
            self.set_y(self.y - 9 * 0.54)
            self.put(value, MIDDLE + 20, RIGHT - MIDDLE - 20, align="R")
            self.ln(0.8)
        self.set_y(max(bottom, self.y) + 12)

    def items(self) -> None:
        self._headings()
        for row in self.wording.rows:
            if self._starts_page(14 + len(row.name) // 20 * 5):
                self._headings()
            self._row(row)

    def totals(self) -> None:
        self._starts_page(18 + 7 * len(self.wording.sums))
        self.ln(4)
        *others, (label, due) = self.wording.sums.items()
        for name, amount in others:
            self._sum(name, amount, bold=False)
            self.ln(1.5)
        self.set_fill_color(*TINT)
        self.rect(MIDDLE - 2, self.y + 1, RIGHT - MIDDLE + 2, 11, "F")
        self.ln(4)
        self._sum(label, due, bold=True)
        self.ln(14)
        for line in self.wording.note.splitlines():
            self._starts_page(10)
            self.put(line, LEFT, RIGHT - LEFT, color=GREY)

    def _starts_page(self, needed: float) -> bool:
        if is_full := self.y + needed > self.h - 22:
            self.add_page()
        return is_full

    def _headings(self) -> None:
        top = self.y
        self.set_fill_color(*TINT)
        self.rect(LEFT, top, RIGHT - LEFT, 8, "F")
        columns = zip(
            ("Description", "Qty", "Unit price", "Amount"), ((LEFT + 2, NAME_WIDTH), *NUMBER_COLUMNS), strict=True
        )
        for heading, (x, width) in columns:
            self.set_y(top + 1.9)
            self.put(heading, x, width, size=8, bold=True, color=GREY, align="L" if x < 100 else "R")
        self.set_y(top + 8)

    def _row(self, row: Row) -> None:
        top = bottom = self.y + 2.6
        for text, (x, width) in zip((row.quantity, row.unit_price, row.total), NUMBER_COLUMNS, strict=True):
            self.set_y(top)
            self.put(text, x, width, align="R")
            bottom = max(bottom, self.y)
        self.set_y(top)
        self.put(row.name, LEFT + 2, NAME_WIDTH)
        self.put(row.details, LEFT + 2, NAME_WIDTH, size=7.5, color=GREY)
        self.set_y(max(bottom, self.y) + 2.4)
        self.set_draw_color(*RULE)
        self.line(LEFT, self.y, RIGHT, self.y)

    def _sum(self, label: str, amount: str, *, bold: bool) -> None:
        top = self.y
        self.put(label, MIDDLE, 42, size=9.5, bold=bold, color=INK if bold else GREY)
        bottom = self.y
        self.set_y(top)
        self.put(amount, MIDDLE + 38, RIGHT - MIDDLE - 40, size=9.5, bold=bold, align="R")
        self.set_y(max(bottom, self.y))
