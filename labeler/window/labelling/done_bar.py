"""Over the page, once the last document is finished: what can come next."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from labeler.window.kit.layouts import Pane, Rule, fill, row
from labeler.window.kit.widgets import Line, button, icon_button
from labeler.window.look.sizes import GAP, WIDE
from labeler.window.session.session import Session
from schema.wording import plural

_NEXT = {"tab_Review": "Review them", "export_set": "Export labels…", "tab_Evaluate": "Measure a reader"}


class DoneBar(Pane):
    def __init__(self, session: Session, trigger: Callable[[str], object]) -> None:
        super().__init__()
        self._session = session
        self.text = Line(bold=True)
        buttons: list[QWidget] = [button(caption, partial(trigger, action)) for action, caption in _NEXT.items()]
        for each in buttons:
            each.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        bar = row(self.text, *buttons, icon_button("x", "Close", self.hide), stretch=self.text)
        bar.setContentsMargins(WIDE, GAP, GAP, GAP)
        fill(self, bar, Rule()).setSpacing(0)
        self.hide()
        session.labels_changed.connect(self._look_again)
        session.documents_changed.connect(self._look_again)

    def show_if_done(self) -> bool:
        documents = self._session.project.documents
        (count, checked), skipped = documents.counts(), documents.skipped_count()
        aside = f", and {skipped:,} skipped" if skipped else ""
        self.text.say(f"✓ Nothing is left to label: {plural(checked, 'document')} checked{aside}.", "good")
        self.setVisible(is_done := checked + skipped == count)
        return is_done

    def _look_again(self) -> None:
        if not self.isHidden():
            self.show_if_done()
