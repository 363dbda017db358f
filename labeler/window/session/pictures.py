"""Pictures of pages for the window, which never waits for them."""

from collections import OrderedDict
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from PySide6.QtCore import QObject
from PySide6.QtGui import QImage

from labeler.window.kit.jobs import Relay
from projects import early_workers
from projects.pages.render import Pixels, render
from projects.project import Project
from schema.documents import Document
from schema.geometry import WHOLE_PAGE, Box

PICTURE_BYTES = 48 * 2**20
PAGE_SECONDS = 300

Size = tuple[int, int]
OnPicture = Callable[[QImage | Exception], object]


class Pictures(QObject):
    """Fetches and keeps pictures: images in threads, and PDFs in a worker of their own, which OCR never delays."""

    def __init__(self, project: Project, parent: QObject) -> None:
        super().__init__(parent)
        self._project = project
        self._relay = Relay(self)
        self._threads = ThreadPoolExecutor(2, "picture")
        self._pdf_worker = early_workers.DRAWING.take()
        self._kept: OrderedDict[tuple[str, int, Size, Box], QImage] = OrderedDict()
        self._bytes = 0
        self._closed = False

    def kept(self, document: Document, page: int, size: Size, clip: Box = WHOLE_PAGE) -> QImage | None:
        key = (document.hash, page, size, clip)
        if key in self._kept:
            self._kept.move_to_end(key)
        return self._kept.get(key)

    def request(
        self,
        document: Document,
        page: int,
        size: Size,
        clip: Box = WHOLE_PAGE,
        then: OnPicture | None = None,
        *,
        can_wait: bool = False,
    ) -> Future[Any] | None:
        """Calls `then` at once if the picture is kept. Otherwise returns a future, to cancel if plans change."""
        if (image := self.kept(document, page, size, clip)) is not None:
            if then:
                then(image)
            return None
        if self._closed:
            return None
        source = self._project.source(document)
        future: Future[Any]
        if source.is_pdf:
            priority = 2 if can_wait else 0 if then else 1
            future = self._pdf_worker.submit(render, source, page, size, clip, priority=priority, timeout=PAGE_SECONDS)
        else:
            future = self._threads.submit(lambda: _image(render(source, page, size, clip)))
        self._relay.when_done(future, lambda done: self._arrived((document.hash, page, size, clip), done, then))
        return future

    def _arrived(self, key: tuple[str, int, Size, Box], future: Future[Any], then: OnPicture | None) -> None:
        if self._closed:
            return
        try:
            result = future.result()
        except Exception as error:
            result = error
        else:
            result = _image(result) if isinstance(result, Pixels) else result
            self._keep(key, result)
        if then:
            then(result)

    def _keep(self, key: tuple[str, int, Size, Box], image: QImage) -> None:
        if key not in self._kept:
            self._kept[key] = image
            self._bytes += image.sizeInBytes()
        while self._bytes > PICTURE_BYTES:
            self._bytes -= self._kept.popitem(last=False)[1].sizeInBytes()

    def close(self) -> None:
        self._closed = True
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._pdf_worker.close()


def _image(pixels: Pixels) -> QImage:
    borrowed = QImage(pixels.data, pixels.width, pixels.height, 3 * pixels.width, QImage.Format.Format_RGB888)
    return borrowed.convertToFormat(QImage.Format.Format_RGB32)
