"""Every word that an invoice prints, so that fonts can be chosen before anything is drawn."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple


class Row(NamedTuple):
    name: str
    details: str
    quantity: str
    unit_price: str
    total: str


@dataclass(frozen=True)
class Wording:
    title: str
    stamp: str
    is_paid: bool
    issuer: Sequence[str]
    billed_to: Sequence[str]
    facts: Mapping[str, str]
    rows: Sequence[Row]
    sums: Mapping[str, str]
    note: str

    def everything(self) -> str:
        cells = [cell for row in self.rows for cell in row]
        sums = [*self.sums, *self.sums.values()]
        return "".join([*self.issuer, *self.billed_to, *self.facts.values(), *cells, *sums, self.note])
