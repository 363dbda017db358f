import pytest

from labeler import api
from projects.safety.doctor import examine
from projects.store.database.backups import back_up, listed
from projects.system.progress import Cancelled, Monitor
from tests.projects.released.keeping import content, unpacked
from tests.projects.safety.harm import DAMAGE, contents, edit, sql

TOTAL = "document_id = 1 AND field_id = (SELECT id FROM fields WHERE name = 'total')"
INDEX_OUT_OF_STEP = """
PRAGMA writable_schema = ON;
UPDATE sqlite_schema SET sql = 'CREATE INDEX tags_by_tag ON tags (document_id)' WHERE name = 'tags_by_tag';
"""


def problems(folder):
    return {finding.check: finding for finding in examine(folder).findings if finding.problem}


def test_a_sound_project_is_left_as_it_is(folder):
    before = contents(folder)
    found = examine(folder, repair=True)
    assert found.is_sound and [(each.check, each.items) for each in found.findings] == [("runs", ["stopped"])]
    assert contents(folder) == before


def test_upgraded_imported_split_and_merged_projects_are_sound(tmp_path):
    folder = unpacked(1, tmp_path / "old")
    for name, everything in (("all", True), ("checked", False)):
        api.export_set(folder, tmp_path / f"{name}-set", "native", everything=everything)
        api.import_set(tmp_path / name, tmp_path / f"{name}-set", "native")
    api.split(folder, tmp_path / "packages", ["one"], everything=True)
    api.merge(folder, tmp_path / "packages")
    for each in (folder, tmp_path / "all", tmp_path / "checked", *(tmp_path / "packages").iterdir()):
        assert problems(each) == {}


def test_others_save_while_it_checks_and_it_can_be_stopped(project, folder):
    steps = []
    assert examine(folder, monitor=Monitor(lambda *_: steps.append(edit(project, f"edit {len(steps)}")))).is_sound
    monitor = Monitor(lambda *step: "progress" in step[2] and monitor.cancel())
    with pytest.raises(Cancelled):
        examine(folder, monitor=monitor)


@pytest.mark.parametrize(
    ("script", "check"),
    [
        ("UPDATE documents SET checked = 0, status = 'started' WHERE id = 1", "progress"),
        (f"UPDATE labels SET checked = 0 WHERE {TOTAL}", "checks"),
        (f"UPDATE labels SET body = '{{\"value\": ' WHERE {TOTAL}", "labels"),
        (f"UPDATE labels SET body = CAST(x'fffe' AS TEXT) WHERE {TOTAL}", "labels"),
        ("DELETE FROM search WHERE rowid = 2 << 32", "search"),
        ("UPDATE search SET text = 'invoice' WHERE rowid = 1 << 32", "search"),
        ("DELETE FROM search WHERE rowid = (SELECT min(id) FROM table_rows)", "search"),
        ("UPDATE table_rows SET body = '{' WHERE id = (SELECT min(id) FROM table_rows)", "labels"),
        ("UPDATE labels SET body = '[' WHERE field_id = (SELECT id FROM fields WHERE name = 'items')", "labels"),
        ("DELETE FROM search_data WHERE id > 10", ("search", "indexes")),
        ("UPDATE totals SET documents = 9", "totals"),
        ("DELETE FROM tallies WHERE tag = 'spring'", "totals"),
        ("DELETE FROM run_sizes", "totals"),
        (INDEX_OUT_OF_STEP, "indexes"),
    ],
)
def test_what_is_derived_is_found_and_repaired(folder, script, check):
    before = content(folder)
    sql(folder, script)
    assert [each for each in problems(folder).values() if each.check in check and each.repairable]
    after = examine(folder, repair=True)
    assert after.is_sound and after.repaired and problems(folder) == {}
    assert content(folder) == before
    assert list(folder.glob("project.db.backups/*.db"))


@pytest.mark.parametrize(
    ("script", "check", "item"),
    [
        (f"UPDATE labels SET body = replace(body, '9.00', '8.00') WHERE {TOTAL}", "history", "invoice · total"),
        (f"DELETE FROM labels WHERE {TOTAL}", "history", "invoice · total"),
        ("INSERT INTO set_words VALUES (99, '{\"pages\": []}')", "references", "set_words row 99 to documents"),
        ("UPDATE requests SET body = '[' WHERE id = 2", "records", "requests row 2"),
        ("UPDATE schemas SET body = '[' WHERE id = 2", "records", "schemas row 2"),
        ("DROP TABLE requests", "database", "no such table: requests"),
    ],
)
def test_the_rest_is_named_and_never_guessed_at(folder, script, check, item):
    sql(folder, script)
    assert problems(folder)[check].items == [item]
    assert not examine(folder, repair=True).is_sound


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_database_points_to_its_backups(folder, damage):
    backup = back_up(folder)
    DAMAGE[damage](folder / "project.db")
    assert problems(folder)["database"].needs_backup
    assert not examine(folder, repair=True).is_sound and listed(folder) == [backup]


def test_files_that_are_missing_changed_or_stray_and_the_fix_that_is_named(project, folder, tmp_path):
    gone, changed = (project.source(project.documents.get(key)).path for key in (1, 2))
    (tmp_path / "b.png").write_bytes(original := changed.read_bytes())
    changed.write_bytes(original[:-1] + b"!")
    gone.rename(tmp_path / "a.pdf")
    (folder / "documents" / "notes.txt").touch()
    found = {finding.check: finding.items for finding in examine(folder).findings}
    expected = {"missing_files": ["invoice"], "changed_files": ["reçu"], "stray_files": ["notes.txt"]}
    assert found == {**expected, "runs": ["stopped"]}
    api.add(folder, tmp_path / "a.pdf", tmp_path / "b.png")
    assert problems(folder) == {}
