"""What every command prints and writes is what it was. After a change that is meant, run tests/pinned/renew.py."""

from difflib import unified_diff

import pytest

from tests.pinned.tour import EXPECTED, NOT_PINNED, command_names, take_tour


def test_every_command_gives_its_pinned_output(tmp_path):
    transcript = take_tour(tmp_path)
    expected = {path.stem: path.read_text(encoding="utf-8") for path in EXPECTED.glob("*.txt")}

    assert set(transcript.chapters) == set(expected)
    changes = []
    for name, text in transcript.chapters.items():
        changes += unified_diff(expected[name].splitlines(), text.splitlines(), f"{name}.txt", "now", lineterm="")
    if changes:
        advice = "If this is meant, run: python -m tests.pinned.renew"
        pytest.fail("\n".join([*changes, advice]), pytrace=False)
    assert set(command_names()) - transcript.commands - set(NOT_PINNED) == set(), "Add these commands to the tour."
    assert set(NOT_PINNED) <= set(command_names())
