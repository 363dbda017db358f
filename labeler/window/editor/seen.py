"""What of the open document has been before the person's eyes. A key checks nothing else."""

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QKeyEvent

from labeler.window.canvas.canvas import Canvas
from labeler.window.canvas.crop import Crop
from labeler.window.editor.label_editor import LabelEditor
from schema.geometry import Box
from schema.labels import Label, Place, first_printing

GLANCE_MS = 300
"""About a person's reaction time: a key that comes sooner was meant for what stood there before."""
_ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)


class SeenTracker(QObject):
    def __init__(self, editor: LabelEditor, canvas: Canvas, crop: Crop) -> None:
        super().__init__(editor)
        self._editor, self._canvas, self._crop = editor, canvas, crop
        self._regions: dict[int, set[Box]] = {}
        self._glance = QTimer(self, singleShot=True, interval=GLANCE_MS)
        editor.opened.connect(self._regions.clear)
        editor.target_changed.connect(self._glance.start)
        editor.edited.connect(self._glance.stop)
        editor.edited.connect(self._note)
        canvas.drawn.connect(self._note)
        canvas.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Restarts the glance while Enter is held, since on a busy X11 machine one of its repeats can come unmarked."""
        if isinstance(event, QKeyEvent) and event.isAutoRepeat() and event.key() in _ENTER:
            self._glance.start()
        return False

    @property
    def glance_is_over(self) -> bool:
        return not self._glance.isActive()

    def allows_check(self) -> bool:
        """Returns whether the person has had time to see what a key would check. If not, it tells them why."""
        say = self._editor.session.said.emit
        if not self.glance_is_over:
            say("That had only just appeared, so nothing was checked. Look, and press again.")
            return False
        if self._would_check() and not (self._canvas.painted or self._crop.painted):
            say("The page isn't there yet, so nothing was checked.")
            return False
        self._note()
        return True

    def _would_check(self) -> bool:
        editor = self._editor
        return bool(editor.moves_on and editor.slot and editor.shown and editor.labels.is_open(editor.slot))

    def has_seen(self, label: Label) -> bool:
        """Returns whether the value's first printing has been in view or, if it has no box, any of the document."""
        return bool(self._regions) and all(map(self._was_in_view, first_printing(label.places)))

    def _was_in_view(self, place: Place) -> bool:
        return any(region.contains(*place.box.centre) for region in self._regions.get(place.page, ()))

    def _note(self) -> None:
        canvas = self._canvas
        if canvas.painted:
            self._regions.setdefault(canvas.page, set()).add(canvas.in_view)
