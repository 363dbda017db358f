"""What a complete document needs under one schema, in words."""

from collections.abc import Iterable

from evaluation.scoring.outcomes import FAILURES, DocumentScore, required_tables
from evaluation.scoring.table_verdicts import FAILING
from schema.fields import Schema
from schema.nesting.titles import title_of
from schema.wording import listed, plural

_MOST_NAMED = 4


def what_complete_means(schema: Schema, documents: Iterable[DocumentScore]) -> str:
    """It speaks only of the classes that these documents have."""
    present = {each.inputs.class_name for each in documents} if schema.classes else set()
    names = [name for name in schema.classes if name in present] or schema.classes
    classes = [schema.of_class(name) for name in names]
    needs = set(map(_needs, classes)) or {_needs(schema)}
    if len(needs) == 1:
        return needs.pop()
    said = "A document is complete if all that the schema requires of its class is right, and no field is invented."
    if some := sum(len(_required(each)) < len(_fields(each)) for each in classes):
        said += f" In {some:,} of the {len(classes):,} classes, that is only some of the fields."
    with_tables = [each for each in classes if each.tables]
    counting = sum(bool(required_tables(each)) for each in with_tables)
    if counting:
        said += f" Line items are required in {counting:,} of the {len(with_tables):,} classes that have them."
        if any(len(required_tables(each)) < len(each.tables) for each in with_tables):
            said += " Where they are not, even invented cells don't count."
        return said
    return f"{said} Line items don't count, even invented ones." if with_tables else said


def not_counted(document: DocumentScore) -> str:
    """Returns which of a complete document's failures don't count against it, if it has any."""
    values = sum(verdict.outcome in FAILURES for verdict in document.verdicts.values())
    scored = (each for each in document.tables if each.state == "scored")
    cells = sum(each.cells.count(letter) for each in scored for letter in FAILING)
    failing = [plural(number, noun) for number, noun in ((values, "value"), (cells, "cell")) if number]
    return f"Failing, but not required by the schema: {listed(failing)}." if failing else ""


def _needs(schema: Schema) -> str:
    required, tables = _required(schema), [table.name for table in required_tables(schema)]
    needs = []
    if required:
        is_all = len(required) == len(_fields(schema))
        needs.append("every field" if is_all else _each_of(required, "required field"))
    if tables:
        needs.append(f"every cell of {_each_of(tables, 'required table')}")
    said = f"A document is complete if the reader gets right {', and '.join(needs) or 'its class'}"
    said += ", and invents no field."
    spared = ["fields"] if len(required) < len(_fields(schema)) else []
    if len(tables) < len(schema.tables):
        if not tables:
            others = "Other fields and line items" if spared else "Line items"
            return f"{said} {others} don't count, as the schema doesn't require them. Nor do invented cells."
        return f"{said} Other {listed([*spared, 'tables'])} don't count, nor do cells invented in those tables."
    return f"{said} Other {listed(spared)} don't count." if spared else said


def _each_of(names: list[str], noun: str) -> str:
    return listed(list(map(title_of, names))) if len(names) <= _MOST_NAMED else f"the {plural(len(names), noun)}"


def _fields(schema: Schema) -> list[str]:
    return [field.name for field in schema.fields if field.name != schema.class_field]


def _required(schema: Schema) -> list[str]:
    return [field.name for field in schema.required_fields if field.name != schema.class_field]
