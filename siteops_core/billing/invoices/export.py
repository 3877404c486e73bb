"""Invoices and credit notes as a table for the accountant."""

import csv
import io
from collections.abc import Iterator
from datetime import date
from decimal import Decimal

from sqlalchemy import select
from sqlalchemy.orm import selectinload

from siteops_core.base.context import Context
from siteops_core.billing.invoices.models import Invoice, Status
from siteops_core.billing.tax.amounts import Taxed

Row = dict[str, str | Decimal]
COLUMNS = ("type", "number", "date", "invoice", "customer", "customer_tax_number", "status", "paid_on", "note")


def ledger_csv(ctx: Context, first: date | None, last: date | None) -> bytes:
    """A column for each tax. Credit notes are negative, and a cancelled invoice is listed with no amounts."""
    invoices = ctx.db.scalars(select(Invoice).options(selectinload(Invoice.credit_notes)).order_by(Invoice.number))
    rows = [row for each in invoices for row in _rows(each) if str(first or date.min) <= str(row["date"])]
    rows = sorted((row for row in rows if str(row["date"]) <= str(last or date.max)), key=lambda row: str(row["date"]))
    usual = [*COLUMNS, "currency", "net", "tax", "gross"]
    columns = [*usual, *sorted({name for row in rows for name in row}.difference(usual))]
    writer = csv.writer(text := io.StringIO())
    writer.writerow(map(_cell, columns))
    writer.writerows([_cell(row.get(name, "")) for name in columns] for row in rows)
    return text.getvalue().encode("utf-8-sig")


def _rows(invoice: Invoice) -> Iterator[Row]:
    shared: Row = {
        "invoice": str(invoice.number),
        "customer": invoice.billed_to[0],
        "customer_tax_number": invoice.customer_tax_number,
        "currency": invoice.currency,
        "note": invoice.tax_note,
    }
    own: Row = {"type": "invoice", "number": str(invoice.number), "date": str(invoice.created_at.date())}
    own |= {"status": invoice.status, "paid_on": str(invoice.paid_at.date()) if invoice.paid_at else ""}
    yield shared | own | ({} if invoice.status is Status.CANCELLED else _amounts(invoice.taxed, 1))
    for note in invoice.credit_notes:
        own = {"type": "credit_note", "number": note.label, "date": str(note.created_at.date())}
        yield shared | own | _amounts(note.taxed, -1)
    if unnoted := invoice.refunded - sum(note.total for note in invoice.credit_notes):
        own = {"type": "refund", "date": str((invoice.paid_at or invoice.created_at).date())}
        yield shared | own | _amounts(Taxed(unnoted), -1)


def _amounts(taxed: Taxed, sign: int) -> Row:
    amounts = {"net": taxed.net, "tax": taxed.gross - taxed.net, "gross": taxed.gross}
    amounts |= {f"{tax.name} {tax.percent.normalize():f}%": tax.amount for tax in taxed.taxes}
    return {name: sign * amount + 0 for name, amount in amounts.items()}


def _cell(value: str | Decimal) -> str:
    """A spreadsheet would run text that begins like a formula."""
    if isinstance(value, Decimal):
        return f"{value:.2f}"
    return f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) else value
