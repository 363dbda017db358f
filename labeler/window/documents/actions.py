"""The Label tab's actions for splitting. Their code is imported when one is used."""

from typing import TYPE_CHECKING, Protocol, cast

from PySide6.QtWidgets import QWidget

from labeler.window.kit.actions import Action
from projects.store.queries.splits import original_of

if TYPE_CHECKING:
    from labeler.window.editor.label_editor import LabelEditor


class _View(Protocol):
    label_editor: "LabelEditor"


class _Tab(Protocol):
    view: _View


def _has_pages(tab: _Tab) -> bool:
    document = tab.view.label_editor.document
    return document is not None and len(document.pages) > 1


def _is_part(tab: _Tab) -> bool:
    editor = tab.view.label_editor
    return editor.document is not None and original_of(editor.session.project.database, editor.document.id) is not None


def _split(tab: _Tab) -> None:
    from labeler.window.documents.split_dialog import offer_split

    offer_split(tab.view.label_editor, cast("QWidget", tab))


def _undo_split(tab: _Tab) -> None:
    from labeler.window.documents.split_dialog import undo_split

    undo_split(tab.view.label_editor, cast("QWidget", tab))


SPLIT_ACTIONS = (
    Action("split_document", "Split the document…", "Edit", _split, group=1, enabled=_has_pages, icon="scissors"),
    Action("undo_split", "Undo the split…", "Edit", _undo_split, group=1, enabled=_is_part),
)
