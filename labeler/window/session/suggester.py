"""The window's side of learning. The model lives in a worker of its own, so nothing here waits for it."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from labeler.window.kit.jobs import Relay
from labeler.window.session.words import Words
from projects.editing.suggestions import Suggestions
from projects.project import Project
from projects.store.database import setting_keys
from projects.suggest.learning import service
from projects.system.workers import Workers
from schema.documents import Document

_SECONDS = 300


@dataclass(eq=False)
class SuggestionRequest:
    document: Document
    then: Callable[[Suggestions], object]
    urgent: bool = True
    at_a_glance: bool = False
    task: Future[Any] | None = None
    cancelled: bool = False

    def cancel(self) -> None:
        self.cancelled = True
        if self.task:
            self.task.cancel()


class Suggester(QObject):
    source_changed = Signal()
    taught_changed = Signal()
    caught_up = Signal()
    """After a backlog of checked documents, so suggestions made before it are worth asking for again."""
    failed = Signal(str)

    def __init__(self, project: Project, words: Words, parent: QObject) -> None:
        super().__init__(parent)
        self._project, self._words = project, words
        self._relay = Relay(self)
        self._worker = Workers(1, background=True)
        self._waiting: list[SuggestionRequest] = []
        self._teaching: Future[Any] | None = None
        self._closed = False
        self.taught = self.untaught = 0
        self._pause = QTimer(self, singleShot=True, interval=400)
        self._pause.timeout.connect(self._teach)
        words.arrived.connect(self._submit_ready)
        self.starting = project.documents.counts().checked > 0
        """There are checked documents, and the learner hasn't said yet how far it is with them."""
        if self.starting:
            self.teach_soon()

    @property
    def source(self) -> str:
        return service.chosen_source(self._project)

    def choose_source(self, source: str) -> None:
        self._project.database.set_setting(setting_keys.SUGGESTIONS, source)
        self.start_over()

    def start_over(self) -> None:
        """Has the suggestions that are shown or on their way asked for again."""
        self.source_changed.emit()
        self.teach_soon()

    def request(
        self,
        document: Document,
        then: Callable[[Suggestions], object],
        *,
        urgent: bool = True,
        at_a_glance: bool = False,
    ) -> SuggestionRequest:
        """Calls `then` later, in the window's thread, unless the request is cancelled first."""
        request = SuggestionRequest(document, then, urgent, at_a_glance)
        self._waiting.append(request)
        self._submit_ready()
        if self._teaching is None:  # which also has the worker started while the words are read
            self.teach_soon()
        return request

    def _submit_ready(self) -> None:
        if not self._waiting:
            return
        source = self.source
        waiting, self._waiting = self._waiting, []
        for request in waiting:
            if request.cancelled or self._closed:
                continue
            if source == service.OFF:
                self._relay.later(lambda request=request: self._deliver(request, Suggestions()))  # type: ignore[misc]
            elif self._words.need(request.document):
                self._submit(request, source)
            else:
                self._waiting.append(request)

    def _submit(self, request: SuggestionRequest, source: str) -> None:
        priority = 0 if request.urgent else 3
        arguments = request.document.id, source, self._project.covered, request.at_a_glance
        request.task = self._ask(service.suggest, *arguments, priority=priority)
        self._relay.when_done(request.task, lambda done: self._deliver(request, self._result(done) or Suggestions()))

    def _ask(self, function: Callable[..., Any], *arguments: object, priority: int) -> Future[Any]:
        return self._worker.submit(function, self._project.folder, *arguments, priority=priority, timeout=_SECONDS)

    def _deliver(self, request: SuggestionRequest, suggestions: Suggestions) -> None:
        if not (request.cancelled or self._closed):
            request.then(suggestions)

    def _result(self, future: Future[Any]) -> Any:
        try:
            return future.result()
        except Exception as error:
            if not self._closed:
                self.failed.emit(f"No suggestions: {error}")
            return None

    def teach_soon(self) -> None:
        self._pause.start()

    def _teach(self) -> None:
        if self._closed or self.source == service.OFF:
            return
        if self._teaching and not self._teaching.done():
            self.teach_soon()
            return
        self._teaching = self._ask(service.catch_up, self._project.covered, self.source, priority=2)
        self._relay.when_done(self._teaching, self._taught)

    def _taught(self, future: Future[Any]) -> None:
        if self._closed:
            return
        state = self._result(future) or service.Taught(self.taught, 0)
        self.starting = False
        had_backlog = self.untaught or state.taught > self.taught + 1
        self.taught, self.untaught = state
        self.taught_changed.emit()
        if self.untaught:
            self._teach()
        elif had_backlog:
            self.caught_up.emit()

    def teaching_order(self, ids: list[int], then: Callable[[list[int]], object]) -> None:
        task = self._ask(service.teaching_order, ids, self._project.covered, priority=1)
        self._relay.when_done(task, lambda done: None if self._closed else then(self._result(done) or ids))

    def close(self) -> None:
        self._closed = True
        self._worker.close()
