"""Splitting the open document into the documents that it holds."""

from functools import partial

from PySide6.QtWidgets import QSpinBox, QWidget

from labeler.window.documents.page_cutter import PageCutter
from labeler.window.documents.split_preview import PreviewLine, SplitPreview, preview_lines
from labeler.window.editor.label_editor import LabelEditor
from labeler.window.kit.actions import bound_action
from labeler.window.kit.forms import FormDialog
from labeler.window.kit.jobs import LatestJob
from labeler.window.kit.layouts import column, row
from labeler.window.kit.widgets import Paragraph, Text, button, confirm, tool_button
from labeler.window.look.sizes import GAP, WIDE
from labeler.window.session.session import Session
from projects.splitting import splitting
from projects.splitting.dealing import Deal, deal
from projects.splitting.parts import cuts_every, require_parts
from projects.store.queries import splits
from schema.documents import Document
from schema.errors import Refusal
from schema.nesting.titles import title_of
from schema.wording import plural, some

_ROWS_AT_ONCE = 200
_SIDE_WIDTH = 320
_HOW = (
    "Click between two pages to cut there. Or use the arrow keys: Space cuts before a page, and Delete leaves it out."
)
_WAY_BACK = "The parts take the original's place. It is kept with all its labels: Edit > Undo the split brings it back."


class SplitDialog(FormDialog):
    def __init__(self, session: Session, document: Document, parent: QWidget, page: int = 1) -> None:
        super().__init__(parent, f"Split {document.name}", "Split", _HOW)
        self._session, self._document = session, document
        self._truth = session.project.labels.get(document.id)
        self._dealing = LatestJob(self)
        self.pages = PageCutter(session.pictures, document)
        self.preview = SplitPreview()
        self.summary = Text(bold=True)
        self.warning = Paragraph()
        self.every = QSpinBox(minimum=1, maximum=len(document.pages) - 1, value=1)
        self.every.setAccessibleName("Pages in every part")
        self.every.valueChanged.connect(self._cut_evenly)
        stays = " ".join([_WAY_BACK, *splitting.what_stays(session.project, document)])
        left = column(self._tools(), self.pages, stretch=self.pages, spacing=GAP)
        right = column(self.summary, self.preview, self.warning, stretch=self.preview, spacing=GAP)
        right.setFixedWidth(_SIDE_WIDTH)
        self.summary.setMinimumHeight(self.every.sizeHint().height())
        both = row(left, right, stretch=left, spacing=WIDE)
        self.rows.addRow(column(both, Paragraph(stays, "muted"), stretch=both, spacing=GAP))
        self.resize(1240, 660)
        self.pages.changed.connect(self._deal)
        self.pages.selectionModel().currentChanged.connect(lambda: self.preview.show_part_at(self.pages.page))
        self.preview.page_wanted.connect(self.pages.go_to)
        session.labels_changed.connect(self._labels_changed)
        self.finished.connect(self._stop)
        self.pages.go_to(page)
        self.pages.setFocus()
        self._deal()

    def _tools(self) -> QWidget:
        zooms = [tool_button("", bound_action(self.pages, name), flat=True) for name in ("smaller", "larger")]
        evenly = button("Cut every", self._cut_evenly, icon="scissors")
        clear = button("Clear the cuts", lambda: self.pages.set_cuts(set()))
        self._name_unit()
        return row(evenly, self.every, clear, None, *zooms)

    def _name_unit(self) -> None:
        self.every.setSuffix(" page" if self.every.value() == 1 else " pages")

    def _cut_evenly(self) -> None:
        self._name_unit()
        self.pages.set_cuts(cuts_every(len(self._document.pages), self.every.value()))

    def _labels_changed(self, document_ids: list[int]) -> None:
        if self._document.id in document_ids:
            self._truth = self._session.project.labels.get(self._document.id)
            self._deal()

    def _deal(self) -> None:
        schema, truth, parts = self._session.schema, self._truth, self.pages.parts
        left_out = f", {plural(len(self.pages.left_out), 'page')} left out" if self.pages.left_out else ""
        self.summary.say(plural(len(parts), "part") + left_out if self.pages.cuts or left_out else "No cut yet")
        self.message.say("")

        def work(_: object) -> tuple[Deal, list[PreviewLine]]:
            dealt = deal(schema, truth, parts) if parts else Deal([], list(truth.entries))
            return dealt, preview_lines(dealt)

        is_short = sum(len(table.rows) for table in truth.tables.values()) <= _ROWS_AT_ONCE
        self._dealing.run(work, lambda result: self._show(*result), at_once=is_short)

    def _show(self, dealt: Deal, lines: list[PreviewLine]) -> None:
        bar = self.preview.verticalScrollBar()
        scrolled = bar.value()
        self.preview.lines.replace(lines)
        bar.setValue(scrolled)
        by_doubt: dict[str, dict[str, None]] = {}
        for line in lines:
            if line.doubt:
                by_doubt.setdefault(line.doubt, {})[line.title] = None
        warnings = [f"⚠ Check {some([*titles], 3)} afterwards: {why}." for why, titles in by_doubt.items()]
        if behind := [title_of(name) for name in dealt.left_behind]:
            warnings.append(f"⚠ On a page that is left out, so kept only in the original: {some(behind, 3)}.")
        self.warning.say("\n".join(warnings), "warning")
        self.warning.setVisible(bool(warnings))

    def _stop(self) -> None:
        self._dealing.discard()
        self.pages.stop_fetching()

    def submit(self) -> None:
        session, parts = self._session, self.pages.parts
        require_parts(parts, len(self._document.pages))
        if who := session.who():
            split = partial(splitting.split_document, session.project, self._document, parts, who, seen=self._truth)
            self.work(split, partial(_open_first, session))


def _open_first(session: Session, report: splitting.SplitReport) -> None:
    session.editor.forget()  # its steps are those of a document that has gone
    session.open_requested.emit(report.parts[0].id, "")
    session.refresh()
    session.said.emit(" ".join([report.summary(), *report.kept_own]))


def offer_split(editor: LabelEditor, parent: QWidget) -> None:
    editor.leaving.emit()  # which stores what is being typed
    session, document = editor.session, editor.document
    assert document
    try:
        session.project.database.require_writable()
        splitting.require_splittable(session.project, document)
    except Refusal as refusal:
        session.refused.emit(str(refusal))
    else:
        SplitDialog(session, document, parent, editor.page).open()


def undo_split(editor: LabelEditor, parent: QWidget) -> None:
    editor.leaving.emit()
    session, part = editor.session, editor.document
    original = part and splits.original_of(session.project.database, part.id)
    assert part and original
    parts = plural(len(splits.parts_of(session.project.database, original.id)), "part")
    question = (
        f"Bring back {original.name}, with the labels that it had, in place of its {parts}? "
        "What was labelled in a part since then comes back if you split at the same pages again."
    )
    if confirm(parent, question, "Undo the split") and session.write(
        lambda project: splitting.join_again(project, part)
    ):
        session.editor.forget()
        session.open_requested.emit(original.id, "")
        session.said.emit(f"{original.name} is whole again.")
