"""The truth that answers are held against with no project: gold JSON, a truth table or a frozen test set."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from evaluation.testsets.against import Citation
from evaluation.testsets.verifying import FrozenSet
from projects.formats.gold.reading import read_gold
from projects.formats.schema_sources import SchemaSources, read_schema
from projects.formats.set_files import is_json
from projects.formats.tabular.truth_table import UNTYPED, read_truth_table
from projects.names.answered import answered_documents, refuse_answering_twice, rows_catalogue, rows_named
from projects.names.known import Catalogue, Known
from projects.system.parking import Fetched
from schema.documents import Document
from schema.errors import Refusal
from schema.fields import Schema
from schema.labels import Check, Label, Truth
from schema.locales import locale_named
from schema.model import now
from schema.wording import plural

TruthSource = str | Path | Mapping[str, Any]
"""A truth table, a gold file, a folder of them, or dicts and pydantic models by document name."""
_Read = tuple[list[Document], Mapping[str, Truth], list[str]]
"""The documents, their truths by name, and warnings."""


@dataclass(kw_only=True)
class GivenTruth:
    schema: Schema
    documents: Sequence[Document]
    """Those that are scored."""
    truths: Mapping[str, Truth]
    """By name. A test set also has those of its other splits."""
    catalogue: Catalogue
    warnings: list[str] = field(default_factory=list)
    is_gold: bool = False
    is_one_file: bool = False
    """It is one gold file, which one file of answers answers whatever its name."""
    citation: Citation | None = None

    def named(self, names: Iterable[str], path: Path) -> tuple[dict[str, str], list[str]]:
        """Returns the document that each name in the answers at `path` means, and notes on the matching."""
        if self.citation is None:
            return rows_named(names, self.truths, path), []
        documents, notes = answered_documents(names, self.catalogue, path)
        refuse_answering_twice(documents, path.name)
        return {name: known.name for name, known in documents.items()}, notes


def truth_of_files(schema_source: SchemaSources, source: TruthSource, locale: str | None = None) -> GivenTruth:
    """Reads the schema and the truth, all of which counts as checked. `locale` is for documents that state none."""
    schema, schema_notes = read_schema(schema_source)
    locale = locale_named(locale).tag if locale else None
    is_file = isinstance(source, str | Path) and not Path(source).is_dir()
    is_gold = not is_file or is_json(Path(str(source)))
    local = schema.in_locale_named(locale)
    documents, truths, notes = _of_gold(local, source) if is_gold else _of_table(local, str(source))
    return GivenTruth(
        schema=schema,
        documents=[each.but(locale=each.locale or locale) for each in documents],
        truths=truths,
        catalogue=rows_catalogue(truths),
        warnings=[*schema_notes, *notes],
        is_gold=is_gold,
        is_one_file=is_gold and is_file,
    )


def _of_table(schema: Schema, path: str) -> _Read:
    rows = read_truth_table(path, schema)
    documents = [_document(number, row.name, row.type, row.locale) for number, row in enumerate(rows, 1)]
    return documents, {row.name: row.truth for row in rows}, []


def _of_gold(schema: Schema, source: TruthSource) -> _Read:
    gold = read_gold(source if isinstance(source, Mapping) else Path(source), schema)
    if gold.failed:  # scoring the rest would pass a gate on less than was asked
        file, cause = gold.failed[0]
        more = f" {plural(len(gold.failed) - 1, 'more file')} can't be used either." if gold.failed[1:] else ""
        raise Refusal(f"The truth in {file} can't be used: {cause}{more}")
    documents = [_document(number, name, UNTYPED, None) for number, name in enumerate(gold.truths, 1)]
    checks = (Check(by="the gold", at=now()),)
    truths = Fetched(gold.truths, lambda name: _checked(gold.truths[name], checks))
    return documents, truths, [f"In the truth: {note}" for note in gold.notes]


def _checked(truth: Truth, checks: tuple[Check, ...]) -> Truth:
    def checked(labels: Mapping[str, Label]) -> dict[str, Label]:
        return {name: label.but(checks=checks) for name, label in labels.items()}

    tables = {
        name: table.but(rows=tuple(row.but(cells=checked(row.cells)) for row in table.rows), checks=checks)
        for name, table in truth.tables.items()
    }
    return truth.but(fields=checked(truth.fields), tables=tables)


def _document(number: int, name: str, type: str, locale: str | None) -> Document:
    """Returns a document with no pages. It isn't validated, since a truth table may name any type."""
    return Document.model_construct(id=number, name=name, hash="", suffix="", type=type, pages=(), locale=locale)


def truth_of_set(frozen: FrozenSet, split: str | None = None) -> GivenTruth:
    """Returns a test set's truth. Answers name a document as the set does, or by its file."""
    split = frozen.split_named(split)
    members = {member.document.name: member for member in frozen.content.members}
    return GivenTruth(
        schema=frozen.content.schema,
        documents=[member.document for member in frozen.members(split)],
        truths=Fetched(members, lambda name: members[name].truth),
        catalogue=_catalogue(frozen),
        citation=Citation.of(frozen, split),
    )


def _catalogue(frozen: FrozenSet) -> Catalogue:
    known = []
    for member in frozen.content.members:
        document, file = member.document, frozen.files[member.document.hash]
        aliases = ["/".join(file.parts[-2:]), "/".join(file.parts[-3:])]
        if file.stem != document.name:
            aliases += [file.stem, file.name]
        known.append(Known(document.name, document.hash, document.suffix, aliases=tuple(aliases)))
    return Catalogue(known)
