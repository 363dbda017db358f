import pytest

from projects.safety import log


def logged(message):
    try:
        raise ValueError(message)
    except ValueError as error:
        log.log_failure(error, "a test")
        return log.log_path().read_text("utf-8") + log.headline(error)


@pytest.mark.parametrize(
    ("message", "key"),
    [
        ("refused {}", "plainwordsintheenvironment"),
        ("refused {}", "sk-abcdefghijklmnopqrst"),
        ("headers: Bearer {}", "ab12cd34ef"),
        ("https://example.invalid/?api_key={}", "shortone"),
        ("https://me:{}@example.invalid/", "hunter"),
        ("from the keyring: {}", "0123456789abcdef0123456789abcdef"),
    ],
)
def test_no_key_reaches_the_log(message, key, monkeypatch):
    monkeypatch.setenv("MY_API_KEY", "plainwordsintheenvironment")
    text = logged(message.format(key))
    assert key not in text and "ValueError" in text and "in logged" in text


def test_the_log_rotates(monkeypatch):
    monkeypatch.setattr(log, "MOST_BYTES", 1000)
    for number in range(30):
        text = logged(f"failure {number} at 100% \udcff")
    assert "failure 29 at 100%" in text and "failure 0 " not in text
    assert len(list(log.log_path().parent.iterdir())) == 4


def test_a_log_that_cannot_be_written_is_no_second_failure():
    log.log_path().parent.write_text("a file in the way")
    assert log.log_failure(ValueError(), "a test") is None
