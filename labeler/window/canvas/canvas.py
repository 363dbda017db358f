"""A page with marks on it. It reports gestures in the coordinates of places, and decides nothing."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QFocusEvent, QFontMetricsF, QKeyEvent, QMouseEvent, QPainter, QPen

from labeler.window.canvas.badges import Badged, place_badges
from labeler.window.canvas.grips import Grip, grip_at
from labeler.window.canvas.marks import Mark, badge_width, outline, paint_badge, paint_marks, reach
from labeler.window.canvas.page_view import MARGIN, PageView, box_of, rect_of
from labeler.window.look.painting import fill, ring
from labeler.window.look.sizes import font
from labeler.window.look.theme import colour
from labeler.window.session.pictures import Pictures
from schema.geometry import WHOLE_PAGE, Box
from schema.page.at_place import caption_boxes
from schema.page.picking import word_at, words_in
from schema.words import PageWords

DRAG_PIXELS = 4


@dataclass
class _Drag:
    start: QPointF
    """On the page, so that the view may scroll under it."""
    last: QPointF
    """In the viewport."""
    pans: bool = False
    held: tuple[Mark, Grip] | None = None
    moved: bool = False


def _layout(marks: Sequence[Mark]) -> list[object]:
    """Returns as much of the marks as bears on where their badges go."""
    return [(mark.box, mark.badge, mark.in_current_row) for mark in marks]


class Canvas(PageView):
    clicked = Signal(float, float, bool)
    """With whether Shift was held."""
    dragged = Signal(object, bool)
    dragged_with_alt = Signal(object, bool)
    mark_clicked = Signal(object)
    mark_moved = Signal(object, object)
    menu_wanted = Signal(QPoint, object, QPointF)
    """After a right click, with where it was on the screen, the mark there or None, and where it was on the page."""

    def __init__(self, pictures: Pictures) -> None:
        super().__init__(pictures)
        self.setAccessibleName("Page")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.viewport().setMouseTracking(True)
        self.marks: Sequence[Mark] = ()
        self.words: PageWords | None = None
        self.shows_words = False
        self.selects = True
        """Whether marks take clicks and drags, or all go to the page."""
        self._badge_font = font("small")
        self._badges: list[QRectF | None] | None = None
        self._drag: _Drag | None = None
        self._space_held = False
        self._lit: list[int] = []
        self.hits: Sequence[Box] = ()
        self.current_hit: Sequence[Box] = ()
        self.zoomed.connect(self._forget_badges)

    def show_marks(self, marks: Sequence[Mark], words: PageWords | None) -> None:
        if marks != self.marks or words is not self.words:
            if _layout(marks) != _layout(self.marks) or words is not self.words:
                self._badges = None
            self.marks, self.words = marks, words
            self._lit = []
            self.viewport().update()

    def show_hits(self, hits: Sequence[Box], current: Sequence[Box]) -> None:
        """Highlights text that was found. Clicks go through to the words."""
        if (hits, current) != (self.hits, self.current_hit):
            self.hits, self.current_hit = hits, current
            self.viewport().update()

    def toggle_words(self) -> None:
        self.shows_words = not self.shows_words
        self.viewport().update()

    def _forget_badges(self) -> None:
        self._badges = None
        self.viewport().update()

    def badges(self) -> list[QRectF | None]:
        """Returns each mark's badge in the viewport, or None for a mark without one."""
        if self._badges is None:
            self._badges = self._place_badges()
        origin = self.origin
        return [badge and badge.translated(origin) for badge in self._badges]

    def _place_badges(self) -> list[QRectF | None]:
        """Returns the badges in pixels from the page's corner, so that they stay valid as it scrolls."""
        badged = [index for index, mark in enumerate(self.marks) if mark.badge]
        if not badged:
            return [None] * len(self.marks)
        (width, height), turn = self.page_size, self.shape.turn

        def in_pixels(box: Box) -> Box:
            left, top, right, bottom = box.turned(turn) if turn else box
            return Box(left * width, top * height, right * width, bottom * height)

        boxes = [in_pixels(mark.box).padded(reach(mark), 0) for mark in self.marks]
        paper = in_pixels(WHOLE_PAGE)
        placed = place_badges(
            self._wanting_badges(boxes),
            [*boxes, *map(in_pixels, self._printed())],
            paper,
            paper.padded(max(MARGIN, (self.stage.width() - width) / 2), MARGIN),
            sideways=self.lies_sideways,
        )
        by_mark = {index: rect_of(box) for index, box in zip(badged, placed, strict=True) if box}
        return [by_mark.get(index) for index in range(len(self.marks))]

    def _printed(self) -> list[Box]:
        """Without words, print may be anywhere. Numbers then stand beside the paper, where a remark would not fit."""
        if self.words:
            return [*(word.box for word in self.words.words), *self.words.unread]
        return [] if any(mark.badge and mark.key is None for mark in self.marks) else [WHOLE_PAGE]

    def _wanting_badges(self, boxes: Sequence[Box]) -> list[Badged]:
        metrics = QFontMetricsF(self._badge_font)
        view = box_of(QRectF(self.viewport().rect()).translated(-self.origin))
        rows = defaultdict(list)
        for mark, box in zip(self.marks, boxes, strict=True):
            rows[mark.row].append(box)
        return [
            Badged(
                rows[mark.row] if mark.row else [box],
                badge_width(mark.badge, metrics, self.stage.width()),
                mark.row[0] if mark.row else None,
                mark.in_current_row,
                view if mark.key is None and view.overlap(box) else None,  # a remark is there to be read
            )
            for mark, box in zip(self.marks, boxes, strict=True)
            if mark.badge
        ]

    def zoom_to(self, boxes: Sequence[Box], beside: Sequence[Box] = ()) -> Box:
        """Takes in the value's caption too and, where there is room, its badges."""
        shown = super().zoom_to(boxes, beside or caption_boxes(self.words, boxes, self.shape.turn))
        rect, view = self.rect_for(shown), QRectF(self.viewport().rect())
        for mark, badge in zip(self.marks, self.badges(), strict=True):
            if badge and (mark.box in boxes or mark.in_current_row) and rect.united(badge).width() < view.width():
                rect = rect.united(badge)
        self.scroll_by(QPointF(rect.center().x() - view.center().x(), 0))
        return shown

    @property
    def lies_sideways(self) -> bool:
        return self.words is not None and (self.shape.turn - self.words.turn) % 180 != 0

    def paint_over(self, painter: QPainter) -> None:
        self._paint_words(painter)
        self._paint_hits(painter)
        drag = self._drag if self._drag and self._drag.moved and not self._drag.pans else None
        held = {drag.held[0]: self._dragged_rect(drag)} if drag and drag.held else {}
        self._paint_marks(painter, held)
        if drag and not drag.held:
            painter.setPen(QPen(colour("open", on_paper=True), 1, Qt.PenStyle.DashLine))
            painter.setBrush(colour("open", 20, on_paper=True))
            painter.drawRect(self._dragged_rect(drag))

    def _paint_marks(self, painter: QPainter, held: dict[Mark, QRectF]) -> None:
        """Paints the marks and their badges. `held` has the one that is being dragged, and where it is now."""
        painter.setFont(self._badge_font)
        to_view = self.transform.mapRect
        drawn = [(mark, to_view(rect_of(mark.box))) for mark in self.marks]
        current_on_top = sorted(drawn, key=lambda each: each[0].current)
        if held:
            current_on_top = [(mark, held.get(mark, rect)) for mark, rect in current_on_top]
        paint_marks(painter, current_on_top, (WHOLE_PAGE, self._overview) if self._overview else None)
        for (mark, rect), badge in zip(drawn, self.badges(), strict=True):
            if badge and not (mark.key is not None and self._is_cut(badge)):
                paint_badge(painter, mark, rect, badge)

    def _is_cut(self, badge: QRectF) -> bool:
        """Returns whether a side of the view would take digits off a badge, so that 10.1 read as 0.1."""
        return badge.left() < -2 or badge.right() > self.viewport().width() + 2

    def _paint_hits(self, painter: QPainter) -> None:
        to_view = self.transform.mapRect
        for box in self.hits:
            fill(painter, outline(to_view(rect_of(box))), colour("open", 60, on_paper=True), radius=2)
        for box in self.current_hit:
            ring(painter, outline(to_view(rect_of(box))), colour("open", on_paper=True), 2, radius=3)

    def _paint_words(self, painter: QPainter) -> None:
        if not self.words:
            return
        to_view = self.transform.mapRect
        if self.shows_words:
            painter.setPen(QPen(colour("muted", 130, on_paper=True), 1))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRects([to_view(rect_of(word.box)) for word in self.words.words])
        painter.setPen(QPen(colour("warning", on_paper=True), 1, Qt.PenStyle.DotLine))
        painter.setBrush(colour("warning", 22, on_paper=True))
        painter.drawRects([to_view(rect_of(box)) for box in self.words.unread])
        for index in self._lit:
            lit = outline(to_view(rect_of(self.words.words[index].box)))
            fill(painter, lit, colour("open", 36, on_paper=True), radius=3)
            ring(painter, lit, colour("open", 140, on_paper=True), 1, radius=3)

    def _dragged_rect(self, drag: _Drag) -> QRectF:
        start = self.transform.map(drag.start)
        if drag.held:
            return drag.held[1].dragged(self.rect_for(drag.held[0].box), drag.last - start)
        return QRectF(start, drag.last).normalized()

    def _dragged_box(self, drag: _Drag) -> Box:
        return self.box_for(self._dragged_rect(drag))

    def _held_at(self, point: QPointF) -> tuple[Mark, Grip] | None:
        grips = (
            (mark, grip_at(self.rect_for(mark.box), point)) for mark in self.marks if mark.movable and self.selects
        )
        return next(((mark, grip) for mark, grip in grips if grip), None)

    def _mark_at(self, point: QPointF) -> Mark | None:
        to_view = self.transform.mapRect
        hits = [
            mark
            for mark, badge in zip(self.marks, self.badges(), strict=True)
            if mark.key is not None
            and (to_view(rect_of(mark.box)).contains(point) or (badge and badge.contains(point)))
        ]
        return min(hits, key=lambda mark: mark.box.area, default=None) if self.selects else None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.document and not self._drag:
            point = event.position()
            pans = self._space_held or event.button() != Qt.MouseButton.LeftButton
            held = None if pans or event.modifiers() else self._held_at(point)
            self._drag = _Drag(self.to_page(point), point, pans, held)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point, drag = event.position(), self._drag
        if drag is None:
            self._hover(point)
        elif drag.pans:
            drag.moved |= (point - drag.last).manhattanLength() > DRAG_PIXELS
            if drag.moved:
                self.scroll_by(drag.last - point)
                drag.last = point
        else:
            self._follow(drag, point)
            self._lit = words_in(self.words, self._dragged_box(drag)) if self.words and not drag.held else []
            self.viewport().update()

    def _follow(self, drag: _Drag, point: QPointF) -> None:
        drag.last = point
        drag.moved |= (point - self.transform.map(drag.start)).manhattanLength() > DRAG_PIXELS

    def _hover(self, point: QPointF) -> None:
        held, on_page = self._held_at(point), self.to_page(point)
        if self._space_held:
            cursor = Qt.CursorShape.OpenHandCursor
        elif held:
            cursor = held[1].cursor
        else:
            cursor = Qt.CursorShape.PointingHandCursor if self._mark_at(point) else Qt.CursorShape.CrossCursor
        self.viewport().setCursor(cursor)
        picks = self.words and cursor == Qt.CursorShape.CrossCursor
        index = word_at(self.words, on_page.x(), on_page.y()) if self.words and picks else None
        lit = [] if index is None else [index]
        if lit != self._lit:
            self._lit = lit
            self.viewport().update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        drag = self._drag
        self._drag = None
        self._lit = []
        self.viewport().update()
        if drag and not drag.moved and event.button() == Qt.MouseButton.RightButton:
            self.menu_wanted.emit(event.globalPosition().toPoint(), self._mark_at(drag.last), drag.start)
        if drag is None or drag.pans:
            return
        self._follow(drag, event.position())
        adds = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
        if not drag.moved:
            if not event.modifiers() and (mark := self._mark_at(drag.last)):
                self.mark_clicked.emit(mark)
            else:
                self.clicked.emit(drag.start.x(), drag.start.y(), adds)
        elif not drag.held:
            with_alt = event.modifiers() & Qt.KeyboardModifier.AltModifier
            signal = self.dragged_with_alt if with_alt else self.dragged
            signal.emit(self._dragged_box(drag), adds)
        elif (box := self._dragged_box(drag)).area:
            self.mark_moved.emit(drag.held[0], box)

    def leaveEvent(self, event: QEvent) -> None:
        if self._lit and not self._drag:
            self._lit = []
            self.viewport().update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Does nothing: the first click has moved on to the next field, which must not get the same word."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space:
            self._hold_space(True)
        else:
            super().keyPressEvent(event)

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and not event.isAutoRepeat():
            self._hold_space(False)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._hold_space(False)
        super().focusOutEvent(event)

    def _hold_space(self, held: bool) -> None:
        self._space_held = held
        self.viewport().setCursor(Qt.CursorShape.OpenHandCursor if held else Qt.CursorShape.CrossCursor)
