"""The CORD receipts: an image, and a JSON file whose entries each have a category, a group and boxed words."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from uuid import uuid4

from pydantic import BaseModel, Field, FiniteFloat, ValidationError

from projects.adding import NewFile
from projects.formats.datasets.cord_parquet import Options, ParquetRows
from projects.formats.datasets.hash_list import write_hash_list
from projects.formats.datasets.pairing import paired
from projects.formats.files import read_annotation
from projects.formats.reports import listing
from projects.formats.set_files import is_image, is_json, set_files
from projects.formats.sets import Item, LabelledSet
from projects.formats.splits import tagged_splits
from projects.limits import check_field_count
from projects.system.progress import Monitor
from schema.errors import Refusal, first_problem
from schema.fields import FieldDef, Kind, Schema, TableDef
from schema.geometry import Box
from schema.labels import Label, Place, Row, TableLabel, Truth
from schema.locales import locale_named
from schema.normalise import normalise
from schema.schema_file import built_in_schema
from schema.text import clean
from schema.values.compare import labels_match
from schema.values.stored import label_of
from schema.wording import plural, some

SOURCE = "cord"
LOCALE = "id-ID"
"""The amounts are whole rupiah, with either separator between the thousands."""
ADD_ON = "add-on-"
CONTINUED = "continued-"
"""The two ways in which a row's id begins if CORD has it inside the item above, so that an export can put it back."""
TABLES = {"menu": "items", "void_menu": "voided_items"}
FIELDS: dict[str, tuple[str, Kind]] = {
    "sub_total.subtotal_price": ("subtotal", "money"),
    "sub_total.discount_price": ("discount", "money"),
    "sub_total.service_price": ("service", "money"),
    "sub_total.othersvc_price": ("other_service", "money"),
    "sub_total.tax_price": ("tax", "money"),
    "sub_total.etc": ("other_charge", "money"),
    "total.total_price": ("total", "money"),
    "total.total_etc": ("other_total", "money"),
    "total.cashprice": ("cash", "money"),
    "total.changeprice": ("change", "money"),
    "total.creditcardprice": ("card", "money"),
    "total.emoneyprice": ("e_money", "money"),
    "total.menutype_cnt": ("item_kinds", "number"),
    "total.menuqty_cnt": ("item_count", "number"),
}
COLUMNS: dict[str, tuple[str, Kind]] = {
    "nm": ("description", "text"),
    "cnt": ("quantity", "number"),
    "unitprice": ("unit_price", "money"),
    "price": ("line_total", "money"),
    "num": ("code", "code"),
    "discountprice": ("item_discount", "money"),
    "itemsubtotal": ("net_total", "money"),
    "vatyn": ("tax_mark", "text"),
    "etc": ("note", "text"),
}


class _Quad(BaseModel):
    x1: FiniteFloat
    y1: FiniteFloat
    x2: FiniteFloat
    y2: FiniteFloat
    x3: FiniteFloat
    y3: FiniteFloat
    x4: FiniteFloat
    y4: FiniteFloat


class _Size(BaseModel):
    width: FiniteFloat = Field(gt=0)
    height: FiniteFloat = Field(gt=0)


class _Word(BaseModel):
    text: str
    quad: _Quad
    is_key: bool = False
    row_id: int = 0

    def box(self, size: _Size) -> Box:
        q = self.quad
        corners = (q.x1, q.y1), (q.x2, q.y2), (q.x3, q.y3), (q.x4, q.y4)
        return Box.around((x / size.width, y / size.height) for x, y in corners)


class _Entry(BaseModel):
    category: str = Field(pattern=r"^\s*\w[\w.]{0,200}\s*$")
    words: list[_Word]
    group_id: int = 0
    sub_group_id: int = 0


class _Meta(BaseModel):
    image_size: _Size
    split: str | None = None


class _Receipt(BaseModel):
    meta: _Meta
    valid_line: list[_Entry]


def read_set(path: Path, monitor: Monitor, options: Options) -> LabelledSet:
    labelled = LabelledSet(built_in_schema("cord"))
    files = set_files(path, labelled.failed)
    if parquet := _parquet_file(path, files):
        _read_parquet(parquet, options, labelled, monitor)
    elif given := options.model_dump(exclude_defaults=True):
        raise Refusal(f"The setting {next(iter(given))} is for a Parquet file. Choose one, or leave the setting out.")
    else:
        _read_folder(path, files, labelled, monitor)
    return labelled


def before_import(labelled: LabelledSet, options: Options) -> None:
    if target := options.write_manifest:
        write_hash_list(target.expanduser(), (item.file.path for item in labelled.items))
        labelled.notes.append(f"The hashes of {plural(len(labelled.items), 'image')} are in {target}.")


def _parquet_file(path: Path, files: list[Path]) -> Path | None:
    """Returns the file that was chosen, or the one in a folder that has no images."""
    if path.is_file() and not is_json(path) and not is_image(path):
        return path
    found = [file for file in files if file.suffix.lower() == ".parquet"]
    if not found or any(map(is_image, files)):
        return None
    if len(found) > 1:
        raise Refusal(f"{path} holds several Parquet files. Choose one: {some([file.name for file in found])}.")
    return found[0]


def _read_parquet(path: Path, options: Options, labelled: LabelledSet, monitor: Monitor) -> None:
    reader = _Reader(labelled)
    rows = ParquetRows(path, options, labelled, monitor)
    with ExitStack() as on_failure:
        on_failure.callback(labelled.scratch.close)
        for image, text in rows:
            try:
                receipt = _parse(text)
                item = reader.item(image, receipt)
            except Refusal as refusal:
                labelled.failed.append((Path(image.stem), str(refusal)))
            else:
                item.file = item.file._replace(tags=(*tagged_splits([receipt.meta.split or ""]), rows.tag))
                labelled.items.append(item)
        if not labelled.items:
            cause = "".join(f" {name}: {why}" for name, why in labelled.failed[:1])
            raise Refusal(f"No row of {path.name} can be imported.{cause}")
        reader.finish()
        if options.manifest:
            labelled.notes.append(f"{plural(len(labelled.items), 'image')} matched {options.manifest.name}.")
        on_failure.pop_all()


def _read_folder(path: Path, files: list[Path], labelled: LabelledSet, monitor: Monitor) -> None:
    images = list(filter(is_image, files))
    pairs = paired(list(filter(is_json, files)), images, labelled.failed)
    reader = _Reader(labelled)
    for done, (image, file) in enumerate(pairs.items()):
        monitor.report(done, len(pairs), "Reading the set")
        try:
            labelled.items.append(reader.item(image, _parse(read_annotation(file))))
        except Refusal as refusal:
            labelled.failed.append((file, str(refusal)))
    if not labelled.items:
        cause = "".join(f" {file.name}: {why}" for file, why in labelled.failed[:1])
        raise Refusal(
            f"{path} is not a CORD set: it has no image with a CORD JSON file of the same name.{cause} "
            "Choose the folder that holds both, such as the one above image and json."
        )
    reader.finish()
    taken = {item.file.path for item in labelled.items}
    _add_unlabelled([image for image in images if image not in taken], labelled)


def _add_unlabelled(images: list[Path], labelled: LabelledSet) -> None:
    labelled.items += [Item(NewFile(image, locale=LOCALE), Truth()) for image in images]
    labelled.notes += listing("Added without labels", [image.name for image in images])


def _parse(text: str) -> _Receipt:
    try:
        return _Receipt.model_validate_json(text)
    except ValidationError as error:
        raise Refusal(f"It is not a CORD label file. {first_problem(error)}.") from None


_GroupParts = dict[int | None, list[dict[str, Label]]]
"""The rows of one item: its own under None, and each add-on's under its number."""


class _Reader:
    """Reads receipts, and grows the schema by the rarer categories as it meets them."""

    def __init__(self, labelled: LabelledSet) -> None:
        self._labelled = labelled
        self._unvalued: list[set[str]] = []
        """For each item, the fields of which the set boxed only the caption."""
        self._captions_only: list[str] = []
        self._misfits: list[str] = []
        self._add_ons = 0
        # A count such as 1.000 may be one or a thousand, whatever the country.
        self._reading = Schema().in_locale(locale_named(LOCALE).but(decimal_mark=None))

    def item(self, image: Path, receipt: _Receipt) -> Item:
        fields: dict[str, Label] = {}
        groups: dict[tuple[str, int], _GroupParts] = defaultdict(dict)
        unvalued = set()
        for entry in receipt.valid_line:
            table, definition, is_add_on = self._target(entry.category)
            label = self._label(definition, entry, receipt.meta.image_size, image.stem)
            if label and table:
                rows = groups[table, entry.group_id].setdefault(entry.sub_group_id if is_add_on else None, [{}])
                _put_cell(rows, definition, label)
            elif label:
                self._put_field(fields, definition, label)
            elif not table:
                unvalued.add(definition.name)
        self._unvalued.append(unvalued)
        return Item(NewFile(image, locale=LOCALE), Truth(fields=fields, tables=self._tables(groups)))

    def finish(self) -> None:
        """Labels as absent what a receipt lacks, since the set labels all that is printed, and adds the notes."""
        schema = self._labelled.schema
        notes = self._labelled.notes
        absent = Label.absent(origin="imported", source=SOURCE)
        no_rows = TableLabel(origin="imported", source=SOURCE)
        for item, unvalued in zip(self._labelled.items, self._unvalued, strict=True):
            lacking = [name for name in schema.names if name not in item.truth.entries and name not in unvalued]
            item.truth = item.truth.changed({name: no_rows if schema.table(name) else absent for name in lacking})
        if self._add_ons:
            notes.append(f"Each add-on is a row of its own, under its item: {plural(self._add_ons, 'row')}.")
        notes += listing("Only a caption in the set, so left unlabelled", self._captions_only)
        notes += listing("Not of their field's kind, so kept as text", self._misfits)

    def _target(self, category: str) -> tuple[str | None, FieldDef, bool]:
        """Returns a category's table if it has one, its field or column, and whether it is an add-on's."""
        head, _, rest = category.strip().lower().partition(".")
        if table := TABLES.get(head):
            is_add_on = rest.startswith(("sub.", "sub_"))
            key = rest[4:] if is_add_on else rest
            return table, self._column(table, *COLUMNS.get(key, (key or head, "text"))), is_add_on
        if head == "subtotal":
            head = "sub_total"
        key = f"{head}.{rest}".rstrip(".")
        return None, self._field(*FIELDS.get(key, (key, "text"))), False

    def _tables(self, groups: dict[tuple[str, int], _GroupParts]) -> dict[str, TableLabel]:
        tables: dict[str, list[Row]] = defaultdict(list)
        for (table, _), parts in sorted(groups.items(), key=lambda group: min(map(_top, group[1].values()))):
            self._add_ons += len(parts.keys() - {None})
            tables[table] += _rows(parts)
        return {name: TableLabel(rows=tuple(rows), origin="imported", source=SOURCE) for name, rows in tables.items()}

    def _label(self, definition: FieldDef, entry: _Entry, size: _Size, document: str) -> Label | None:
        words = [word for word in entry.words if not word.is_key and clean(word.text)]
        printed = clean(" ".join(word.text for word in words))
        value = normalise(self._reading, definition, printed)
        if not value.text:
            self._captions_only.append(f"{document} {definition.name}")
            return None
        if not value.fits:
            self._misfits.append(f"{document} {definition.name} ({value.text})")
        lines: dict[int, list[Box]] = defaultdict(list)
        for word in words:
            lines[word.row_id].append(word.box(size))
        places = tuple(Place(page=1, box=Box.union(boxes)) for boxes in lines.values())
        return label_of(value, printed=printed, places=places, origin="imported", source=SOURCE)

    def _put_field(self, fields: dict[str, Label], definition: FieldDef, label: Label) -> None:
        """Adds a label. A second, different value of a category goes to a numbered field: `tax`, then `tax_2`."""
        name = definition.name
        number = 1
        while name in fields and not labels_match(definition, fields[name], label):
            number += 1
            name = self._field(f"{definition.name}_{number}", definition.kind).name
        fields[name] = _printed_again(fields[name], label) if name in fields else label

    def _field(self, name: str, kind: Kind) -> FieldDef:
        """Returns the field of this name, which is added if the schema lacks it."""
        schema = self._labelled.schema
        if name in TABLES.values():
            name += "_text"
        if known := schema.field(name):
            return known
        check_field_count(len(schema.fields) + 1)
        added = FieldDef(name=name, kind=kind)
        self._grow(fields=(*schema.fields, added))
        return added

    def _column(self, table: str, name: str, kind: Kind) -> FieldDef:
        """Returns the column of this name. It is added, and its table too, if the schema lacks them."""
        tables = {each.name: each for each in self._labelled.schema.tables}
        old = tables.get(table)
        if old and (known := old.column(name)):
            return known
        added = FieldDef(name=name, kind=kind)
        columns = (*old.columns, added) if old else (added,)
        check_field_count(len(columns))
        tables[table] = old.but(columns=columns) if old else TableDef(name=table, column=columns)
        self._grow(tables=tuple(tables.values()))
        return added

    def _grow(self, **parts: object) -> None:
        self._labelled.schema = Schema.model_validate(dict(self._labelled.schema) | parts)


def _rows(parts: _GroupParts) -> Iterator[Row]:
    """Yields an item's rows, then its add-ons'."""
    for part in sorted(parts, key=lambda part: (part is not None, _top(parts[part]))):
        role = ADD_ON if part is not None and None in parts else ""
        for cells in parts[part]:
            yield Row(id=role + uuid4().hex[:12], cells=cells)
            role = CONTINUED


def _put_cell(rows: list[dict[str, Label]], column: FieldDef, label: Label) -> None:
    """Adds a cell to a group. A second text continues the first, and a second, different amount starts a row."""
    own = rows[-1].get(column.name)
    if own is None:
        rows[-1][column.name] = label
    elif column.kind == "text":
        text = f"{own.printed} {label.printed}"
        rows[-1][column.name] = own.but(value=text, printed=text, places=own.places + label.places)
    elif labels_match(column, own, label):
        rows[-1][column.name] = _printed_again(own, label)
    else:
        rows.append({column.name: label})


def _printed_again(own: Label, again: Label) -> Label:
    printing = own.places[-1].printing + 1
    return own.but(places=own.places + tuple(place.but(printing=printing) for place in again.places))


def _top(rows: list[dict[str, Label]]) -> float:
    return min(place.box.top for cells in rows for cell in cells.values() for place in cell.places)
