"""The shape of the reply that a model is asked for."""

from evaluation.readers.vision.boxes import STYLES
from evaluation.readers.vision.options import VisionOptions
from evaluation.readers.vision.strict import Beside, Json, StrictSchema, strict_schema
from schema.fields import REASONS, FieldDef, Schema, TableDef
from schema.json_schema.writing import document_schema
from schema.members import JsonForm
from schema.nesting.tree import ObjectNode, keys_of, tree_of

NO_REASON = "none"


def has_own_shape(schema: Schema) -> bool:
    """Whether it says how its JSON is nested or typed. Any other schema is asked for texts, as they are printed."""
    if schema.groups or schema.class_field or any(map(_is_nested, schema.tables)):
        return True
    columns = [column for table in schema.tables for column in table.columns]
    parts: list[FieldDef | TableDef] = [*schema.fields, *schema.tables, *columns]
    return any(part.form != JsonForm() or len(keys_of(part)) > 1 for part in parts)


def _is_nested(table: TableDef) -> bool:
    return bool(table.plain or table.lists or table.groups)


def asked_trees(schema: Schema) -> dict[str, ObjectNode]:
    """Returns the document's object in each class, or its only one under an empty name."""
    return {name: tree_of(_of_class(schema, name)) for name in schema.classes or ("",)}


def class_key(schema: Schema) -> str:
    """Returns the key that a choice between classes stands under, since a strict schema's root must be one object."""
    taken = {key.casefold() for tree in asked_trees(schema).values() for key in tree.members}
    key = "document"
    while key in taken:
        key += "_"
    return key


def reply_schema(schema: Schema, options: VisionOptions, *, with_reasons: bool) -> StrictSchema:
    cells = _beside_values(options)
    if not has_own_shape(schema):
        reason = {"reason": {"type": "string", "enum": [NO_REASON, *REASONS]}} if with_reasons else {}
        return strict_schema(document_schema(_as_texts(schema)), Beside(reason | cells, cells))
    objects = [document_schema(_of_class(schema, name)) for name in schema.classes or ("",)]
    if not schema.classes:
        return strict_schema(objects[0], Beside(cells, cells))
    key = class_key(schema)
    either = {"type": "object", "properties": {key: {"anyOf": objects}}, "required": [key]}
    return strict_schema(either, Beside(cells, cells))


def _of_class(schema: Schema, name: str) -> Schema:
    """Returns a class's schema as an object that starts by naming the class, though the user's JSON may not."""
    own = schema.of_class(name)
    tables = tuple(table.but(form=table.form.but(root=False)) for table in own.tables)
    fields = [field for field in own.fields if field.name != schema.class_field]
    if field := own.field(schema.class_field or ""):
        fields.insert(0, field.but(choices=(name,), required=True, form=field.form.but(hidden=False, nullable=False)))
    return own.but(fields=tuple(fields), tables=tables, class_field=None)


def _as_texts(schema: Schema) -> Schema:
    def as_text(field: FieldDef) -> FieldDef:
        return FieldDef(name=field.name, kind="choice" if field.kind == "choice" else "text", choices=field.choices)

    tables = (TableDef(name=table.name, column=tuple(map(as_text, table.columns))) for table in schema.tables)
    return Schema(field=tuple(map(as_text, schema.fields)), table=tuple(tables))


def _beside_values(options: VisionOptions) -> Json:
    """Returns the members that the setup asks for with each value. None is nullable, as unions are scarce."""
    members: Json = {}
    if style := STYLES.get(options.boxes):
        members["page"] = {"type": "integer"}
        members[style.key] = {"type": "string"} if style.is_text else {"type": "array", "items": {"type": "integer"}}
    if options.confidence:
        members["confidence"] = {"type": "number"}
    return members
