"""The built-in schemas' sums, for a schema that took them before they had other ways to add up."""

from schema.fields import Schema, SumDef
from schema.schema_file import built_in_schema

ONLY_FOR_WARNINGS = {"other_ways", "needs", "extras", "rounding"}
"""The members of a sum that formats 1 and 2 lacked. They change no score."""


def with_todays_sums(schema: Schema) -> Schema:
    """Returns the schema with today's built-in sums for the older ones.

    Sums that a person has changed, or that today's would not fit, stay as they are.
    """
    if not schema.sums:
        return schema
    for name in ("receipt", "invoice"):
        sums = built_in_schema(name).sums
        if schema.sums == tuple(map(_plain, sums)) and not any(map(schema.sum_problem, sums)):
            return schema.but(sums=sums)
    return schema


def _plain(rule: SumDef) -> SumDef:
    return SumDef(**rule.model_dump(exclude=ONLY_FOR_WARNINGS))
