"""The JSON of the commands that freeze, list, verify, compare and cite test sets."""

from pydantic import Field

from schema.model import Shape


class VersionJson(Shape):
    name: str
    hash: str
    path: str
    frozen: str
    documents: int
    labels: int
    splits: dict[str, int]


class SetLeftOutJson(Shape):
    unlabelled_documents: list[str]
    unchecked_documents: list[str]
    unchecked: list[str]
    awaiting_second_check: list[str]
    awaiting_class: list[str] = []
    unlabelled: list[str]
    unchecked_places: list[str]
    unlabelled_cells: list[str]


class FrozenJson(VersionJson):
    left_out: SetLeftOutJson
    notes: list[str]


class VerificationJson(Shape):
    intact: bool
    name: str | None
    hash: str | None
    changed: list[str]
    missing: list[str]
    added: list[str]
    notes: list[str]


class SetNameJson(Shape):
    name: str
    hash: str


class CitationJson(SetNameJson):
    """The `test_set` of a result that was counted against one."""

    split: str | None
    documents: int


class SetChangeJson(Shape):
    document: str | None
    name: str | None
    before: str | None
    after: str | None


class SetChangesJson(Shape):
    added: list[SetChangeJson]
    removed: list[SetChangeJson]
    changed: list[SetChangeJson]


class SetDifferenceJson(Shape):
    before: SetNameJson
    after: SetNameJson
    same: bool
    schema_changes: SetChangesJson = Field(serialization_alias="schema")
    documents: SetChangesJson
    labels: SetChangesJson
    places: SetChangesJson
    renamed: dict[str, str]
    recopied: list[str]
