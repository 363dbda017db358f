"""A nested schema and a schema with classes, for tests in any folder."""

from schema.schema_file import parse_schema

MEET = parse_schema("""
name = "meet"
field = [{ name = "event.title" }, { name = "event.day", kind = "date" }]

[[table]]
name = "officials"
plain = true
column = [{ name = "value" }]

[[table]]
name = "heats"
list = [{ name = "results" }, { name = "results.records", within = "results", plain = true }]
column = [
    { name = "age_group" },
    { name = "results.rank", kind = "number", within = "results" },
    { name = "results.swimmer.name", within = "results" },
    { name = "results.records", within = "results.records" },
]
""")

MEET_JSON = {
    "event": {"title": "Spring Open", "day": "2026-03-14"},
    "officials": ["Ada Reed", "Bo Lund"],
    "heats": [
        {
            "age_group": "25-29",
            "results": [
                {"rank": 1, "swimmer": {"name": "Cy Marsh"}, "records": ["WR", "CR"]},
                {"rank": 2, "swimmer": {"name": "Di Ford"}, "records": None},
            ],
        },
        {"age_group": None, "results": [{"rank": 1, "swimmer": {"name": "Ed Brook"}, "records": []}]},
    ],
}

TRAVEL = parse_schema("""
name = "travel"
class_field = "class"
field = [
    { name = "class", kind = "choice", choices = ["hotel", "train"] },
    { name = "total", kind = "money", help = "What was paid", in_class = { train = { help = "The fare" } } },
    { name = "nights", kind = "number", classes = ["hotel"] },
    { name = "seat", kind = "code", classes = ["train"] },
]
table = [{ name = "charges", classes = ["hotel"], column = [{ name = "what" }, { name = "amount", kind = "money" }] }]
sum = [{ total = "total", parts = ["charges.amount"] }]
""")
