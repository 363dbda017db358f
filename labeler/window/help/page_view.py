"""One page of the manual, drawn in the window's colours with its pictures and tables."""

import re
from html import escape
from pathlib import Path
from urllib.parse import unquote

from PySide6.QtCore import QEvent, Qt, QTimer, QUrl
from PySide6.QtGui import QFontDatabase, QImage, QResizeEvent, QTextCursor, QTextDocument
from PySide6.QtWidgets import QTextBrowser, QTextEdit

from labeler.window.help.pages import MARKDOWN, parsed
from labeler.window.look.sizes import APART, GAP, font
from labeler.window.look.theme import colour, surface

_HEADING = re.compile(r'<h(\d) id="([^"]*)">(.*?)</h\d>', re.DOTALL)
_CODE = re.compile(r"<pre><code[^>]*>(.*?)\n?</code></pre>", re.DOTALL)
_PICTURE = re.compile(r'<img src="([^"]*)"')
_SETTLE_MS = 120


class PageView(QTextBrowser):
    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.setAccessibleName("Page of the manual")
        self.setTabChangesFocus(True)
        self.setTextInteractionFlags(
            Qt.TextInteractionFlag.TextSelectableByMouse | Qt.TextInteractionFlag.LinksAccessibleByMouse
        )
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.document().setDocumentMargin(APART)
        self.path: Path | None = None
        self._drawn_width = 0
        self._settling = QTimer(self, singleShot=True, interval=_SETTLE_MS)
        self._settling.timeout.connect(self._draw_again)

    def show_page(self, path: Path, anchor: str = "") -> None:
        if path != self.path:
            self.path = path
            self._draw()
        self.setExtraSelections([])
        if anchor:
            self.scrollToAnchor(anchor)
        else:
            self.verticalScrollBar().setValue(0)

    def mark(self, query: str) -> None:
        """Marks the phrase wherever the page has it, or else each of its words."""
        words = [word for word in query.split() if len(word) > 1] if self.document().find(query).isNull() else [query]
        marks = []
        for word in words:
            cursor = QTextCursor(self.document())
            while not (cursor := self.document().find(word, cursor)).isNull():
                mark = QTextEdit.ExtraSelection()
                mark.cursor = cursor
                mark.format.setBackground(colour("open", 70))
                marks.append(mark)
        self.setExtraSelections(marks)

    def _draw(self) -> None:
        assert self.path
        self._drawn_width = self.viewport().width()
        html = MARKDOWN.renderer.render(parsed(self.path), MARKDOWN.options, {})
        # Qt draws only a part of HTML: it has no padding but a table cell's, and fixes the size of headings.
        html = _HEADING.sub(r'<p class="h\1"><a name="\2">\3</a></p>', html)
        html = _CODE.sub(
            rf'<table width="100%" cellpadding="{GAP}"><tr><td class="code"><pre>\1</pre></td></tr></table>', html
        )
        html = html.replace("<table>", '<table width="100%" cellspacing="0" cellpadding="6">')
        html = html.replace("<p><img", '<p class="picture"><img')
        self.document().setDefaultStyleSheet(_style())
        self.setHtml(_PICTURE.sub(self._picture, html))

    def _picture(self, match: re.Match[str]) -> str:
        """Scales a picture to the page, which Qt would do without smoothing."""
        assert self.path
        picture = QImage(str(self.path.parent / unquote(match[1])))
        if picture.isNull():
            return match[0]
        width = min(picture.width(), max(self._drawn_width - 2 * APART - GAP, APART))
        pixels = round(width * self.devicePixelRatioF())
        name = QUrl(f"picture:{self.path.stem}/{pixels}/{match[1]}")
        scaled = picture.scaledToWidth(pixels, Qt.TransformationMode.SmoothTransformation)
        self.document().addResource(QTextDocument.ResourceType.ImageResource, name, scaled)
        return f'<img src="{escape(name.toString())}" width="{width}"'

    def _draw_again(self) -> None:
        if self.path:
            at = self.cursorForPosition(self.viewport().rect().topLeft()).position()
            was_at_top = not self.verticalScrollBar().value()
            self._draw()
            cursor = self.textCursor()
            cursor.setPosition(at)
            bar = self.verticalScrollBar()
            bar.setValue(0 if was_at_top else bar.value() + self.cursorRect(cursor).top())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self.path and self.viewport().width() != self._drawn_width:
            self._settling.start()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange and getattr(self, "path", None):
            self._settling.start()


def _style() -> str:
    fixed = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()
    line, ground = surface("line").name(), surface("hover").name()
    return f"""
        p, li {{ line-height: 130%; }}
        p.picture {{ line-height: 100%; }}
        p.h1 {{ font-size: {font("title").pointSizeF():.1f}pt; font-weight: bold; }}
        p.h2 {{ font-size: {font("large").pointSizeF():.1f}pt; font-weight: bold; margin-top: {APART}px; }}
        p.h3, p.h4 {{ font-weight: bold; margin-top: {2 * GAP}px; }}
        a[href] {{ color: {colour("open").name()}; text-decoration: none; }}
        code, pre {{ font-family: '{fixed}'; background-color: {ground}; }}
        pre {{ white-space: pre-wrap; margin: 0; }}
        table {{ border-collapse: collapse; margin-top: {GAP}px; margin-bottom: {GAP}px; }}
        th {{ text-align: left; color: {colour("muted").name()}; }}
        th, td {{ border-bottom: 1px solid {line}; }}
        td.code {{ background-color: {ground}; border-bottom: none; }}
    """
