"""A locale that a person has set, and everywhere that it travels."""

import pytest
from click.testing import CliRunner

from evaluation.testsets.against import truth_of
from labeler import api
from labeler.api import Refusal
from labeler.cli import main
from projects.project import Project
from projects.store.queries.answered import Answered
from projects.teams.merging import merge
from schema.labels import Label
from tests.labeler.window.person import write_pdf
from tests.projects.teams import team


def locales(folder):
    with Project.open(folder) as project:
        return [document.locale for document in project.documents]


@pytest.fixture
def project(tmp_path):
    """Its first document is German, and both have a checked total."""
    api.init(tmp_path / "project", "receipt")
    api.add(tmp_path / "project", write_pdf(tmp_path / "a.pdf", ["Summe 1,00"]), locale="de_de")
    api.add(tmp_path / "project", write_pdf(tmp_path / "b.pdf", ["Total 1.00"]))
    with Project.open(tmp_path / "project") as opened:
        for key in (1, 2):
            opened.labels.save(key, {"total": Label(value="1.00").checked_by("ada")}, "ada")
        yield opened


def test_add_sets_it_where_none_is_set(project, tmp_path):
    new = write_pdf(tmp_path / "c.pdf", ["Totale 1,00"])
    with pytest.raises(Refusal, match="is not a locale"):
        api.add(project.folder, new, locale="Germany")
    paths = [project.folder, tmp_path / "a.pdf", tmp_path / "b.pdf", new]
    assert CliRunner().invoke(main, ["add", *map(str, paths), "--locale", "it-IT"]).exit_code == 0
    assert locales(project.folder) == ["de-DE", "it-IT", "it-IT"]


def test_setting_it_is_a_change_for_scores_to_catch_up_with(project):
    answered = Answered(project.database, 1, 1, project.schema)
    cursor = answered.cursor()
    project.documents.set_locale([1, 2], "de-DE")
    assert answered.changed_since(cursor) == [2]
    project.documents.set_locale([1], None)
    assert (answered.changed_since(cursor), locales(project.folder)) == ([1, 2], [None, "de-DE"])


def test_a_native_set_carries_it_and_replaces_a_persons_only_by_force(project, tmp_path):
    api.export_set(project.folder, tmp_path / "set", "native")
    api.import_set(tmp_path / "copy", tmp_path / "set", "native")
    assert locales(tmp_path / "copy") == ["de-DE", None]
    for own, force, expected in ((None, False, "de-DE"), ("fr-FR", False, "fr-FR"), ("fr-FR", True, "de-DE")):
        project.documents.set_locale([1, 2], own)
        api.import_set(project.folder, tmp_path / "set", "native", force=force)
        assert locales(project.folder) == [expected, own]
    labels = tmp_path / "set" / "labels.jsonl"
    labels.write_text(labels.read_text("utf-8").replace("de-DE", "xx-YY"), "utf-8")
    with pytest.raises(Refusal, match="line 1: 'xx-YY' is not a locale"):
        api.import_set(tmp_path / "other", tmp_path / "set", "native")


def test_a_frozen_set_holds_it_and_is_scored_with_it(project, tmp_path):
    first = api.freeze(project.folder, tmp_path / "v1", "v1")
    project.documents.set_locale([1], None)
    assert api.freeze(project.folder, tmp_path / "v2", "v2")["hash"] != first["hash"]
    changed = api.diff(tmp_path / "v1", tmp_path / "v2")["documents"]["changed"]
    assert changed == [{"document": "a", "name": "locale", "before": "de-DE", "after": "from the page"}]
    with truth_of(project, "v1") as view:
        assert [view.source(document).locale for document in view.documents] == ["de-DE", None]


def test_a_backup_brings_it_back(project):
    api.back_up(project.folder)
    backup = api.backups(project.folder)[0]["name"]
    project.documents.set_locale([1, 2], "fr-FR")
    api.restore(project.folder, backup)
    assert locales(project.folder) == ["de-DE", None]


@pytest.mark.parametrize(
    ("base", "here", "there", "merged"),
    [
        (None, None, "de-DE", "de-DE"),
        ("de-DE", "de-DE", None, None),
        ("de-DE", "fr-FR", "de-DE", "fr-FR"),
        ("de-DE", None, "de-DE", None),
        (None, "fr-FR", "de-DE", "fr-FR"),
    ],
)
def test_a_package_merges_it_three_ways(tmp_path, base, here, there, merged):
    with team.make(tmp_path) as project:
        project.documents.set_locale([1], base)
        with team.hand_out(project, "bo")[0] as package:
            assert package.documents.get(1).locale == base
            package.documents.set_locale([1, team.add(package, "new").id], there)
        project.documents.set_locale([1], here)
        notes = merge(project, [package.folder]).packages[0].notes
        assert locales(project.folder) == [merged, there]
        assert bool(notes) == (base not in (here, there))
        project.documents.set_locale([1], "it-IT")
        merge(project, [package.folder])
        assert locales(project.folder) == ["it-IT", there]
