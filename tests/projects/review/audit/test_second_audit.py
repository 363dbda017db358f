"""A second audit works out only what has changed, and comes to what a first one would."""

import os
import pickle
import shutil
import zlib
from dataclasses import replace
from random import Random

import pytest

from projects.pages import word_cache
from projects.project import Project
from projects.review.audit import dossiers, ranking
from projects.review.audit.cache import unpacked
from projects.review.audit.evidence.clues import audited_labels
from projects.review.audit.evidence.readers import Voters
from projects.review.audit.evidence.votes import ReadingVotes
from projects.review.audit.ranking import audit_project
from projects.store.kept import KeptLabels
from schema.answers import Answer, Reading
from schema.errors import Refusal
from schema.labels import Label
from schema.runs import Setup
from tests.labeler.window.person import make_project, write_pdf
from tests.projects.review.audit.test_audit import SCHEMA, items, lines

NUMBERS = (1, 2, 3, 4, 5, 6, 7, 8, 9, 1, 2, 3, 4)
WRONG = {"date": ["2026-02-11", "2031-11-03"], "total": ["99.00", "2.00", "32.35", "13325.00"], "order": ["A278", "Z"]}


@pytest.fixture
def project(tmp_path):
    files = [write_pdf(tmp_path / f"d{at}.pdf", lines(n), fontsize=9 + at / 9) for at, n in enumerate(NUMBERS, 1)]
    with Project.open(make_project(tmp_path / "project", files, SCHEMA)) as opened:
        for at, n in enumerate(NUMBERS, 1):
            values = {"date": f"2026-11-0{n}", "total": f"{n}3.25", "order": f"A{n}77"}
            labels = {name: Label(value=value) for name, value in values.items()}
            opened.labels.save(at, labels | {"items": items(f"{n}1.25", "2.00")}, "Ada")
        yield opened


def mislabel(project, document, chance):
    name = chance.choice(list(WRONG))
    label = chance.choice([Label.absent(), *(Label(value=each) for each in WRONG[name])])
    project.labels.save(document.id, {name: label.checked_by("Bo") if chance.random() < 0.5 else label}, "Bo")


def mislabel_a_cell(project, document, chance):
    project.labels.save(document.id, {"items": items(chance.choice(WRONG["total"]), "2.00").checked_by("Bo")}, "Bo")


def answer(project, document, chance):
    name, everyone = chance.choice(["ocr", "vision"]), [each.id for each in project.documents]
    run = project.runs.named(name) or project.runs.start(name, Setup(reader=name), everyone)
    fields = {field: Answer(value=chance.choice(values)) for field, values in WRONG.items()}
    project.runs.store(run.id, document.id, Reading(fields=fields))


def delete_a_run(project, document, chance):
    project.runs.delete("ocr")


def remove(project, document, chance):
    project.documents.remove(document.id)


def keep(project, document, chance):
    for each in audit_project(project).suspects()[:1]:
        KeptLabels(project.database).add(each.document.id, each.slot, each.label)


def read_anew(project, document, chance):
    path = word_cache.entry(project.source(document), 1, f"{word_cache.TEXT_VERSION}-seen")
    page = word_cache.load(path)
    word_cache.store(path, replace(page, words=page.words[:-3]))


def damage_the_cache(project, document, chance):
    path = chance.choice(sorted(each for each in (project.cache / "audit").rglob("*") if each.is_file()))
    path.write_bytes(path.read_bytes()[:-5])


CHANGES = [mislabel] * 4 + [mislabel_a_cell, answer, answer, delete_a_run, remove, keep, read_anew, damage_the_cache]


@pytest.mark.parametrize("seed", range(2))
def test_after_any_changes_it_is_what_a_first_audit_gives(project, seed):
    chance = Random(seed)
    audit_project(project)
    for change in chance.sample(CHANGES, len(CHANGES)):
        change(project, chance.choice(list(project.documents)), chance)
        second, whole = audit_project(project), audit_project(project, everything=True)
        shutil.rmtree(project.cache / "audit")
        first = audit_project(project, everything=True)
        assert whole == first, change.__name__
        assert second == audit_project(project) == (first.suspects(kept=True), first.totals), change.__name__
    assert first.suspects()


def test_only_what_has_changed_is_worked_out_again(project, monkeypatch):
    done = []

    def note(owner, name, step):
        original = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *given: done.append(step) or original(*given))

    def steps():
        done.clear()
        audit_project(project)
        return done

    document = project.documents.get(5)
    answer(project, document, Random(0))
    audit_project(project)
    note(dossiers, "audited_labels", "pages")
    note(Voters, "answers", "answers")
    note(ranking, "Judge", "judging")
    assert steps() == []
    mislabel(project, document, Random(0))
    assert steps() == ["pages", "answers", "judging"]
    project.runs.delete(project.runs.names()[0])
    assert steps() == ["judging", *["answers"] * len(NUMBERS)]


def test_a_label_that_is_saved_during_an_audit_is_seen_by_the_next(project, monkeypatch):
    def with_an_edit(schema, document_id, truth):
        project.labels.save(5, {"order": Label(value="Z")}, "Bo")
        return audited_labels(schema, document_id, truth)

    with monkeypatch.context() as patched:
        patched.setattr(dossiers, "audited_labels", with_an_edit)
        audit_project(project)
    assert [(each.document.id, each.title) for each in audit_project(project).suspects()] == [(5, "order")]


def test_a_cache_that_cannot_be_written_changes_nothing(project):
    mislabel(project, project.documents.get(5), Random(1))
    expected = audit_project(project)
    shutil.rmtree(project.cache / "audit")
    (project.cache / "audit").touch()
    assert audit_project(project) == expected


def test_the_cache_holds_only_records():
    with pytest.raises(Refusal, match="cache/audit"):
        unpacked(zlib.compress(pickle.dumps(os.getcwd)))


def test_rows_that_share_too_few_keys_would_have_had_no_vote(project, monkeypatch):
    chance, spellings = Random(0), ["2", "2,00", "2.000", "$11.25", "11.25", "1,125", "21.25", "n/a", None]
    run = project.runs.start("ocr", Setup(reader="ocr"), range(1, len(NUMBERS) + 1))
    for document in project.documents:
        cells = ((chance.choice(["Tea", "TEA", "bun", "Jam"]), chance.choice(spellings)) for _ in range(4))
        rows = tuple({"name": Answer(value=name), "amount": Answer(value=amount)} for name, amount in cells)
        project.runs.store(run.id, document.id, Reading(tables={"items": rows}))
    quick = audit_project(project, everything=True)
    shutil.rmtree(project.cache / "audit")
    monkeypatch.setattr(ReadingVotes, "_rows_like", lambda self, cell, read: range(len(read)))
    assert audit_project(project, everything=True) == quick
