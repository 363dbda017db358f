"""Generated leases of seven pages, in running text."""

import textwrap
from typing import NamedTuple

import pymupdf

from schema.fields import FieldDef, Schema, TableDef

LEASE = Schema(
    fields=[
        FieldDef(name="startDate", kind="date"),
        FieldDef(name="duration", help="How long the lease lasts."),
        FieldDef(name="governingLaw", help="The state whose law applies."),
        FieldDef(name="deposit", kind="money"),
        FieldDef(name="x1"),
    ],
    tables=[TableDef(name="parties", columns=[FieldDef(name="value")], plain=True, needs_label=True)],
)
FILLER = (
    "The rooms shall be kept clean and in good repair, and nothing shall be fixed to the walls or the floors without "
    "consent in writing. Any damage shall be reported within 3 days, and mended at the cost of whoever caused it. "
    "The keys shall be handed back on the last day, and no copies of them shall be made or given to anybody else."
)


class Lease(NamedTuple):
    landlord: str
    tenant: str
    duration: str
    state: str
    use: str


LEASES = [
    Lease("Harbour Estates, Inc.", "Ada K. Reed", "two (2) years", "New South Wales", "selling old books"),
    Lease("Lund Holdings LLC", "Otso Niemi", "eighteen (18) months", "Ohio", "repairing bicycles and prams"),
    Lease("Kestrel Homes Ltd.", "Ines Prado", "five (5) years", "Victoria", "storing dry goods"),
    Lease("Marsh & Ford GmbH", "Tomas Vance", "three (3) years", "Bavaria", "teaching the piano"),
    Lease("Oakum Property Corp.", "Mina Okafor", "six (6) months", "Oregon", "baking bread and cakes"),
]


def write_lease(folder, number):
    lease = LEASES[number]
    clauses = {
        1: f"This lease is made on the 20th day of May, 202{number + 1} between {lease.landlord}, a company with its "
        f'seat in Springfield (the "Landlord"), and {lease.tenant} (the "Tenant").',
        3: f"The rooms may be used solely for {lease.use} during the usual hours. A deposit of $1.5 million is held "
        "until the end, and a fee of $40.00 is charged for each key that is lost.",
        4: f"This lease shall continue in force for {lease.duration} from the day on which the keys are handed over.",
        5: f"This lease is governed by the laws of the State of {lease.state} and by no others.",
    }
    path = folder / f"{number}.pdf"
    with pymupdf.open() as pdf:
        for page in range(1, 8):
            text = " ".join([clauses.get(page, ""), FILLER[: 133 + 30 * page].rpartition(" ")[0] + ".", FILLER])
            pdf.new_page(height=300).insert_text((50, 50), "\n".join(textwrap.wrap(text.strip(), 85 + page)))
        pdf.save(path)
    return path
