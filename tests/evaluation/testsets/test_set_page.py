import pytest

from tests.evaluation.reports.sample import DOCUMENT, FIELD, HOSTILE
from tests.evaluation.reports.test_in_browser import browser  # noqa: F401


@pytest.mark.slow
def test_the_page_shows_boxes_and_answers_from_disk_and_markup_stays_text(browser, original):  # noqa: F811
    browser.open(original / "v1" / "index.html")
    browser.click("#next")
    browser.click("#next")
    assert browser.texts(".answers h3 bdi") == [DOCUMENT, "Items"]
    assert browser.texts(".answers th") == ["Total", FIELD, "Row 1 · Item"]
    assert browser.texts(".answers .own") == ["19.00", "<script>", "Bread"]
    assert "checked by Ada" in browser.texts(".answers tr")[0]
    assert browser.texts("#card .own") == [HOSTILE, HOSTILE]
    browser.click(".mark .badge")
    assert browser.texts(".mark.current text") == browser.texts("tr.current button") == ["1"]
    assert (
        browser.value("""{
        const picture = new Image();
        picture.src = document.querySelector("image").getAttribute("href");
        picture.decode().then(() => picture.naturalWidth);
    }""")
        == 400
    )

    browser.click("#search")
    browser.call("Input.insertText", text="ONERROR")
    browser.settle()
    assert browser.texts("#position") == ["1 of 1"]
    assert browser.value("document.title") == "v1: test set"
    assert not [each for each in browser.events if each.get("method") in ("Log.entryAdded", "Runtime.exceptionThrown")]
    asked = [
        each["params"]["request"]["url"] for each in browser.events if each.get("method") == "Network.requestWillBeSent"
    ]
    assert all(url.startswith(("file:", "data:")) for url in asked)
