"""The list of suspect labels."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QVBoxLayout, QWidget

from labeler.window.by_field.excerpt import Excerpt
from labeler.window.canvas.crop import first_page
from labeler.window.editor.looks import LabelLook, value_text
from labeler.window.kit.cards import Card, CardList
from labeler.window.kit.details import breakable
from labeler.window.kit.widgets import Text
from labeler.window.look.painting import fill, ring
from labeler.window.look.sizes import APART, GAP, WIDE
from labeler.window.look.theme import colour, surface
from labeler.window.session.session import Session
from projects.review.audit.suspects import Suspect
from schema.labels import Label, Place
from schema.nesting.titles import title_of

SUSPECT = LabelLook("⚠ suspect", "warning")
PROPOSED = LabelLook("proposed", "suggested", Qt.PenStyle.DotLine)
_LINES = 7
_MOST_REASONS = 3
"""On a card. The current suspect has all of its own beside the list."""


def _changed_look(label: Label | None) -> LabelLook:
    if label is None:
        return LabelLook("removed", "muted")
    return LabelLook("✓ corrected", "good", Qt.PenStyle.SolidLine) if label.checked else LabelLook("changed", "open")


def suspect_title(suspect: Suspect) -> str:
    parts = [title_of(suspect.slot.name)]
    if row := suspect.row:
        parts.append(f"row {row.in_outline or row.counted}")
        parts += [] if row.is_plain else [title_of(suspect.slot.column)]
    return f"{', '.join(parts)} · {suspect.document.name}"


class SuspectState(NamedTuple):
    """A suspect as it is now."""

    suspect: Suspect
    label: Label | None
    kept: bool

    @property
    def changed(self) -> bool:
        return self.label is None or self.label.but(checks=()) != self.suspect.label.but(checks=())

    @property
    def look(self) -> LabelLook:
        if self.changed:
            return _changed_look(self.label)
        return LabelLook("✓ kept", "good", Qt.PenStyle.SolidLine) if self.kept else SUSPECT

    @property
    def box_look(self) -> LabelLook:
        """A box that is not the label's own is a machine's guess."""
        return PROPOSED if self.places and not (self.label and self.label.places) else self.look

    @property
    def reading(self) -> str:
        """The likeliest other value, where none is sure enough to be suggested."""
        rivals = () if self.changed or self.suspect.proposed else self.suspect.rivals
        return next((each.value for each in rivals if each.value and not each.read.ambiguous), "")

    @property
    def excuse(self) -> str:
        if self.changed or not self.suspect.may_be_correction:
            return ""
        return "May be a correction: set by hand, and only Truthdesk reads otherwise."

    @property
    def places(self) -> tuple[Place, ...]:
        return self.label.places if self.changed and self.label else self.suspect.places

    @property
    def proposal(self) -> str:
        return f"Suggested instead: {self.suspect.proposed.value}" if self.suspect.proposed and not self.changed else ""

    @property
    def proposed_elsewhere(self) -> tuple[Place, ...]:
        """The proposal's places, unless the label's crop shows them."""
        theirs = self.suspect.proposed.places if self.suspect.proposed and not self.changed else ()
        is_shown = any(
            own.page == other.page and own.box.contains(*other.box.centre) for own in self.places for other in theirs
        )
        return () if is_shown else theirs


class SuspectCard(Card):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self.crop, self.proposed_crop = Excerpt(session), Excerpt(session)
        self.proposed_crop.setAccessibleName("Enlarged view of the suggested value")
        self.title = Text(tone="muted")
        self.state = Text()
        self.value = Text(bold=True, wrap=True)
        self.reasons, self.proposal = Text(wrap=True), Text(tone="suggested", wrap=True)
        self.excuse = Text(tone="muted", wrap=True, size="small")
        self._current = False
        crops = QVBoxLayout()
        heading = QHBoxLayout()
        words = QVBoxLayout()
        row = QHBoxLayout(self)
        crops.addWidget(self.crop)
        crops.addWidget(self.proposed_crop)
        heading.addWidget(self.title, 1)
        heading.addWidget(self.state)
        words.addLayout(heading)
        words.setSpacing(0)
        for text in (self.value, self.proposal, self.reasons, self.excuse):
            words.addWidget(text, 1 if text is self.reasons else 0)
        for text in (self.title, self.value, self.reasons, self.proposal, self.excuse):
            text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
            text.setAlignment(Qt.AlignmentFlag.AlignTop)
        row.setContentsMargins(GAP + WIDE, GAP + WIDE, GAP + WIDE, GAP)
        row.setSpacing(WIDE)
        row.addLayout(crops, 2)
        row.addLayout(words, 3)

    @property
    def seen(self) -> bool:
        """Whether its crops have been on the screen. A label without a box has none."""
        return (self.crop.seen or not self.crop.places) and (self.proposed_crop.isHidden() or self.proposed_crop.seen)

    def show_state(self, state: SuspectState, current: bool) -> None:
        suspect, places, elsewhere = state.suspect, state.places, state.proposed_elsewhere
        self._current = current
        self.title.setText(suspect_title(suspect))
        self.state.say(state.look.state, state.look.tone)
        self.value.setText(breakable(value_text(state.label)))
        was = [f"It was {value_text(suspect.label)}."]
        self.reasons.setText(" ".join(was if state.changed else suspect.titled_reasons[:_MOST_REASONS]))
        self.proposal.setText(breakable(state.proposal))
        self.proposal.setVisible(bool(state.proposal))
        self.excuse.setText(state.excuse)
        self.excuse.setVisible(bool(state.excuse))
        self.proposed_crop.setVisible(bool(elsewhere))
        if elsewhere:
            self.proposed_crop.show_page(suspect.document, elsewhere[0].page, elsewhere, PROPOSED, whole=False)
        if places:
            self.crop.show_page(suspect.document, first_page(places), places, state.box_look, whole=False)
        else:
            self.crop.clear("No box. Look for it on the page at the right.")
        self.setAccessibleName(f"{self.title.text()}: {self.value.text()}, {self.state.text()}")
        self.setAccessibleDescription(f"{self.reasons.text()} {state.proposal} {state.excuse}")
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            rect = QRectF(self.rect()).adjusted(GAP, GAP, -GAP, -1)
            fill(painter, rect, surface("panel"))
            ring(painter, rect, colour("open") if self._current else surface("line"), 2 if self._current else 1)


class SuspectList(CardList):
    def __init__(self, session: Session, state_of: Callable[[Suspect], SuspectState]) -> None:
        super().__init__("Suspect labels")
        self.viewport().setAutoFillBackground(False)
        self._session, self._state_of = session, state_of
        self.suspects: list[Suspect] = []
        self.cards: list[SuspectCard] = []
        """From the top of the viewport down. Scrolling gives each another suspect."""

    @property
    def card(self) -> SuspectCard | None:
        """The current suspect's card, if it is in view."""
        at = self.index - self.first
        return self.cards[at] if self.index in self.in_view and at < len(self.cards) else None

    def count(self) -> int:
        return len(self.suspects)

    def room(self) -> tuple[int, int]:
        return 1, self.viewport().height() // (_LINES * self.fontMetrics().height() + APART)

    def show_cards(self, indices: range) -> None:
        while len(self.cards) < self.rows:
            card = SuspectCard(self._session, self.viewport())
            card.clicked.connect(partial(self._click, len(self.cards)))
            card.double_clicked.connect(self.double_clicked)
            self.cards.append(card)
        height = (self.viewport().height() - GAP) // self.rows
        for at, card in enumerate(self.cards):
            index = indices.start + at
            card.setGeometry(0, at * height, self.viewport().width(), height)
            card.setVisible(index in indices)
            if index in indices:
                card.show_state(self._state_of(self.suspects[index]), index == self.index)

    def _click(self, at: int) -> None:
        self.setFocus()
        self.select(self.first + at)
