"""The current suspect's page, at reading size."""

from PySide6.QtGui import QResizeEvent

from labeler.window.canvas.canvas import Canvas
from labeler.window.canvas.crop import first_page
from labeler.window.canvas.marks import Mark
from labeler.window.review.audit_list import PROPOSED, SuspectState
from labeler.window.session.session import Session
from schema.geometry import Box


class SuspectPage(Canvas):
    def __init__(self, session: Session) -> None:
        super().__init__(session.pictures)
        self._session = session
        self._box: Box | None = None
        self.selects = False
        self.fit_width = True
        self.setAccessibleName("The current suspect's page")
        self.setMinimumHeight(160)

    def show_state(self, state: SuspectState) -> None:
        document, places = state.suspect.document, state.places + state.proposed_elsewhere
        page = min(first_page(places), len(document.pages))
        words = self._session.words.if_read(document, page)
        self.show_page(document, page, words)
        looks = [state.box_look] * len(state.places) + [PROPOSED] * len(state.proposed_elsewhere)
        shown = [(place, look) for place, look in zip(places, looks, strict=True) if place.page == page]
        self.show_marks([Mark(place.box, look.tone, look.line, current=True) for place, look in shown], words)
        self._box = shown[0][0].box if shown else None
        self._reveal_box()

    def _reveal_box(self) -> None:
        if self._box:
            self.reveal(self._box)

    def resizeEvent(self, event: QResizeEvent) -> None:
        before = self.stage
        super().resizeEvent(event)
        if self.stage != before:
            self._reveal_box()
