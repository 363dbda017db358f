"""The sub-folders that documents lie in, as their tags or classes."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from schema.documents import DOCUMENT_SUFFIXES
from schema.fields import FieldDef, Schema
from schema.json_schema.naming import FreeNames
from schema.members import JsonForm
from schema.text import clean, storable

FoldersAs = Literal["tags", "classes"]


class FoundFile(NamedTuple):
    path: Path
    folders: tuple[str, ...]
    """The names of the sub-folders that it lies in, outermost first."""

    @property
    def looks_like_document(self) -> bool:
        return self.path.suffix.lower() in DOCUMENT_SUFFIXES


def with_folders(root: Path, files: Sequence[Path], *, is_one_of_several: bool) -> list[FoundFile]:
    """Returns the files that were found under a path. One of several folders counts itself, if it has none inside."""
    counts_itself = is_one_of_several and all(file.parent == root for file in files)
    found = []
    for file in files:
        folders = (root.resolve().name,) if counts_itself else file.relative_to(root).parts[:-1]
        names = (clean(storable(folder)) for folder in folders)
        found.append(FoundFile(file, tuple(filter(None, names))))
    return found


def tags_by_folder(files: Sequence[FoundFile], known: Iterable[str]) -> dict[str, str]:
    """Returns the tag of each sub-folder at any depth: a known one, whatever its letter case, or else its name."""
    spelt = {tag.casefold(): tag for tag in known}
    tags = {folder: clean(folder.replace(",", " ")) for file in files for folder in file.folders}  # commas part tags
    return {folder: spelt.setdefault(tag.casefold(), tag) for folder, tag in tags.items()}


def classes_by_folder(files: Sequence[FoundFile], schema: Schema) -> dict[str, str]:
    """Returns the class of each outermost sub-folder. `Hotel Bill` finds the class `hotel_bill`."""
    spelt = {_key(name): name for name in reversed(schema.classes)}
    folders = dict.fromkeys(file.folders[0] for file in files if file.folders and file.looks_like_document)
    return {
        folder: folder if folder in schema.classes else spelt.setdefault(_key(folder), folder) for folder in folders
    }


def _key(name: str) -> str:
    return "".join(name.casefold().replace("_", " ").replace("-", " ").split())


def with_classes(schema: Schema, names: Iterable[str]) -> Schema:
    """Returns the schema with these classes among its own. A new class has the fields that all classes share."""
    new = tuple(name for name in dict.fromkeys(names) if name not in schema.classes)
    if not new:
        return schema
    if schema.class_field:
        classes = (*schema.classes, *new)
        fields = (each.but(choices=classes) if each.name == schema.class_field else each for each in schema.fields)
        return schema.but(fields=tuple(fields))
    free = FreeNames()
    for name in schema.names:
        free.take(name)
    field = FieldDef(name=free.take("class"), kind="choice", choices=new, json=JsonForm(hidden=True))
    return schema.but(fields=(field, *schema.fields), class_field=field.name)
