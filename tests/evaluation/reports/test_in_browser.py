import os
import shutil

import pytest

from evaluation.reports.writing import write_report
from tests.evaluation.reports.browser import Browser
from tests.evaluation.reports.sample import DOCUMENT, FIELD, HOSTILE, RUN


@pytest.fixture
def browser(tmp_path):
    if os.name != "posix" or not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Needs Chromium on PATH, and a POSIX shell to start it.")
    started = Browser(program, tmp_path / "profile")
    yield started
    started.close()


@pytest.mark.slow
def test_figures_open_their_cases_and_markup_stays_text(browser, project, tmp_path):
    out = write_report(project, [], tmp_path / "report.html").path
    browser.open(out)
    assert browser.texts("#ranking thead th")[1:3] == ["good", RUN]
    assert FIELD in browser.texts("#run-2 tbody th")

    browser.click("#run-2 .matrix tbody tr:nth-child(2) button.wrong")
    assert browser.texts("#cases-heading bdi")[0] == RUN
    assert browser.texts(".case h3 bdi") == [f"{DOCUMENT} · {FIELD}"]
    assert browser.texts(".case dd") == ["<script>", HOSTILE]

    browser.click("#run-2 .matrix tbody tr:nth-child(1) button.wrong")
    assert browser.texts("#cases-count") == ["2 cases"]
    assert browser.texts(".case:first-child mark") == ["9", "8"]
    assert len(browser.texts(".case:first-child .crop div rect")) == 2
    assert browser.value("{const it = document.querySelector('.crop img'); it.decode().then(() => it.naturalWidth)}")
    browser.call("Input.dispatchKeyEvent", type="keyDown", key="Escape")
    assert browser.value("document.getElementById('cases').hidden")

    browser.value("document.querySelectorAll('[data-cases]').forEach(each => each.click())")
    assert browser.value("[document.title, document.scripts.length]") == ["project: Truthdesk report", 2]
    complaints = ("Runtime.exceptionThrown", "Log.entryAdded")
    assert not [each for each in browser.events if each["method"] in complaints]
    requests = [each["params"]["request"] for each in browser.events if each["method"] == "Network.requestWillBeSent"]
    assert [each["url"] for each in requests if not each["url"].startswith("data:")] == [out.as_uri()]

    smuggled = "{const it = document.createElement('script'); it.text = 'window.ran = 1'; document.body.append(it)}"
    browser.value(smuggled)
    assert browser.value("window.ran") is None
