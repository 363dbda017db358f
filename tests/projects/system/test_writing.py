import pytest

from projects.system.text_table import text_table
from projects.system.writing import written_aside


def test_a_file_or_a_folder_is_whole_or_as_it_was(tmp_path):
    for text in ("old", "new"):
        with written_aside(tmp_path / "file") as draft:
            draft.write_text(text)
        with written_aside(tmp_path / "folder") as draft:
            draft.mkdir()
            (draft / text).touch()
    for name in ("file", "folder"):
        with pytest.raises(OSError, match="full"), written_aside(tmp_path / name) as draft:
            draft.write_text("half")
            raise OSError("The disk is full")
    assert sorted(each.name for each in tmp_path.rglob("*")) == ["file", "folder", "new"]
    assert (tmp_path / "file").read_text() == "new"


def test_a_table_aligns_wide_letters_and_keeps_markup_as_text():
    rows = [["", "count"], ["[red]x", "7"], ["合計", "12"]]
    assert text_table(rows, right=[1]) == "        count\n[red]x      7\n合計       12"
