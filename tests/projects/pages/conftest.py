import io

import pymupdf
import pytest

from projects.pages.probe import probe
from projects.pages.source import Source


@pytest.fixture
def opened(tmp_path):
    def source(path, password=None):
        return Source(path, probe(path, password).pages, tmp_path / "cache", password)

    return source


@pytest.fixture
def make_pdf(tmp_path, printed):
    def make(*kinds, **saving):
        scan = io.BytesIO()
        printed().save(scan, "PNG")
        with pymupdf.open() as document:
            for kind in kinds:
                page = document.new_page(width=480, height=240)
                if kind in ("scan", "stamped", "searchable"):
                    page.insert_image(page.rect, stream=scan.getvalue())
                if kind in ("digital", "searchable"):
                    page.insert_text((40, 60), "Total 458.78", fontsize=32, render_mode=3 * (kind == "searchable"))
                if kind == "stamped":
                    page.insert_text((300, 200), "RECEIVED")
            document.save(tmp_path / "made.pdf", **saving)
        return tmp_path / "made.pdf"

    return make
