"""Which version this is, and the licences of what it is built on."""

from importlib.metadata import version

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from labeler.window.kit.dialog import Buttons, Dialog
from labeler.window.kit.layouts import Panel, form_layout
from labeler.window.kit.widgets import Text
from labeler.window.look.sizes import APART

_COPYLEFT = {
    "AGPL 3.0": "PyMuPDF and MuPDF, which read PDFs, unless you buy a licence from Artifex",
    "LGPL 3.0": "Qt and PySide6; libheif and libde265 in pi-heif",
    "LGPL 2.1": "python-stdnum; FFmpeg in OpenCV; GEOS in Shapely; libquadmath",
    "GPL 3.0": "libgfortran, with the GCC runtime exception",
    "MPL 2.0": "certifi; tqdm; Eigen in ONNX Runtime and ml-dtypes",
}
_OTHERS = {"ISC and MIT": "The icons, by Lucide and Feather", "Apache 2.0": "RapidOCR, with PaddleOCR's models"}


class AboutDialog(Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        about = "Label documents, and measure readers against the checked truth."
        parts = _parts("Parts under a copyleft licence", _COPYLEFT), _parts("Also built on", _OTHERS)
        self.lay_out(f"Truthdesk {version('truthdesk')}", about, *parts, Buttons(self))


def _parts(title: str, parts: dict[str, str]) -> Panel:
    panel = Panel()
    form = form_layout(panel)
    form.addRow(Text(title, bold=True))
    for name, about in parts.items():
        caption = Text(name, "muted")
        caption.setMinimumWidth(4 * APART)
        form.addRow(caption, Text(about))
    return panel
