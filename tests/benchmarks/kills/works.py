"""The kinds of work that are killed. Each imports what it needs when it runs, so that a child starts fast."""

from unittest.mock import patch

from projects.project import Project
from projects.system.progress import Monitor
from projects.system.workers import Workers
from tests.benchmarks.kills.soundness import every_table, rows, steady


class Unwatched:
    """Stands in for the child's witness when work is done again."""

    def start(self):
        pass

    def show(self, value):
        pass


def at_full_priority():
    """On a busy machine, background workers would make every kill wait."""
    start = Workers.__init__
    return patch.object(Workers, "__init__", lambda *given, **options: start(*given, **options | {"background": False}))


class Work:
    def prepare(self, folder):
        """Makes the project as it is before the work. Its inputs go beside it."""
        raise NotImplementedError

    def do(self, folder, witness):
        raise NotImplementedError

    def again(self, folder, witness, shown):
        self.do(folder, witness)

    def result(self, project):
        return every_table(project)

    def lost(self, project, shown, whole_shown, whole_result):
        """Yields what is wrong straight after the kill, beside what is asked of any project."""
        raise NotImplementedError


def _receipts(folder, count):
    from tests.labeler.window.person import receipt_lines, write_pdf

    (files := folder.parent / "receipts").mkdir()
    return [write_pdf(files / f"r{number}.pdf", receipt_lines(number)) for number in range(1, count + 1)]


def _project(folder, files):
    from tests.labeler.window.person import make_project

    return Project.open(make_project(folder, files))


def _read_words(project):
    from projects.pages.words import page_words

    with Workers(1) as workers:
        for document in project.documents:
            workers.submit(page_words, project.source(document), 1).result()


def _progress(witness):
    return Monitor(lambda done, _total, doing: witness.show([doing, done]))


def labels_of(truth):
    return {name: steady(entry.to_json()) for name, entry in truth.entries.items()}


class Labelling(Work):
    DOCUMENTS = 3

    def prepare(self, folder):
        with _project(folder, _receipts(folder, self.DOCUMENTS)) as project:
            _read_words(project)

    def do(self, folder, witness, first=1):
        from tests.benchmarks.kills.typist import label

        label(folder, witness, range(first, self.DOCUMENTS + 1))

    def again(self, folder, witness, shown):
        self.do(folder, witness, shown[-1][0] if shown else 1)

    def result(self, project):
        return {table: rows(project, f"SELECT * FROM {table}") for table in ("documents", "labels")}

    def lost(self, project, shown, whole_shown, whole_result):
        """The key that was being handled may have been saved or not."""
        if shown != whole_shown[: len(shown)]:
            yield "The window showed something else than when it was left alone."
        stored = {key: labels_of(truth) for key, truth in project.labels.all()}
        states = (dict(whole_shown[:count]) for count in (len(shown), len(shown) + 1))
        if stored not in [{key: labels for key, labels in state.items() if labels} for state in states]:
            yield f"An edit that was shown as done is lost, after {len(shown)} of them."


class Adding(Work):
    def prepare(self, folder):
        from PIL import Image

        from schema.labels import Label

        files = _receipts(folder, 6)
        for shade in range(24):
            Image.new("L", (300, 400), shade).save(files[0].with_name(f"scan{shade}.png"))
        with _project(folder, files[:2]) as project:
            project.labels.save(1, {"total": Label(value="19.00").checked_by("Ada")}, "Ada")

    def do(self, folder, witness):
        from projects import adding

        with Project.open(folder) as project, patch.object(adding, "BATCH_ROWS", 4):
            witness.start()
            assert not adding.add_files(project, [folder.parent / "receipts"], monitor=_progress(witness)).failed

    def lost(self, project, shown, whole_shown, whole_result):
        now = every_table(project)
        if now["labels"] != whole_result["labels"] or not set(now["documents"]) <= set(whole_result["documents"]):
            yield "The project holds something that undisturbed adding doesn't give."


class Merging(Work):
    def prepare(self, folder):
        """Two packages that agree, disagree and overlap. One brings a field and documents of its own."""
        from projects.adding import add_files
        from projects.teams.packages.splitting import split
        from schema.fields import FieldDef
        from tests.projects.teams.team import put

        files = _receipts(folder, 9)
        with _project(folder, files[:6]) as project:
            put(project, "Ada", 1, shop="Corner Bakery")
            split(project, folder.parent / "packages", ["ann", "bob"], overlap=0.5, everything=True)
            put(project, "Ada", 2, total="1.00")
        for who in ("ann", "bob"):
            with Project.open(folder.parent / "packages" / who) as package:
                if who == "bob":
                    add_files(package, files[6:])
                    fields = (*package.schema.fields, FieldDef(name="tax", kind="money"))
                    package.schemas.change(package.schema.but(fields=fields), who)
                for document in package.documents:
                    put(package, who, document.id, total=f"{document.id}9.00", order=who)
                    put(package, who, document.id, **{package.schema.fields[-1].name: "2.00"})

    def do(self, folder, witness):
        from projects.teams.merging import merge

        with Project.open(folder) as project:
            witness.start()
            merge(project, [folder.parent / "packages"], monitor=_progress(witness))

    def lost(self, project, shown, whole_shown, whole_result):
        """A package's work on a document is there whole or not at all, and is there once it was counted as done."""
        for who in ("ann", "bob"):
            done = max((count for doing, count in shown if doing == f"Merging {who}"), default=0)
            query = "SELECT count(*) FROM history WHERE who = ? GROUP BY document_id"
            edits = project.database.column(query, [who])
            if len(edits) < done or set(edits) - {3}:
                yield f"After {done} documents from {who}, the edits by document are {edits}."


class Running(Work):
    NAME = "text"

    def prepare(self, folder):
        with _project(folder, _receipts(folder, 12)) as project:
            _read_words(project)

    def do(self, folder, witness):
        from evaluation.runs.running import resume_run, run_reader
        from schema.runs import Setup

        with Project.open(folder) as project:
            witness.start()
            if project.runs.named(self.NAME):
                resume_run(project, self.NAME)
            else:
                setup = Setup(reader="text")
                run_reader(project, setup, self.NAME, all_documents=True, concurrency=2, monitor=_progress(witness))

    def result(self, project):
        return {
            "readings": rows(project, "SELECT document_id, error, json_extract(body, '$.fields') FROM readings"),
            "requests": rows(project, "SELECT document_id FROM requests"),
        }

    def lost(self, project, shown, whole_shown, whole_result):
        run, done = project.runs.named(self.NAME), shown[-1][1] if shown else 0
        if (run.finished if run else 0) < done:
            yield f"Fewer answers are stored than the {done} that were counted as read."


class Migrating(Work):
    def prepare(self, folder):
        from tests.projects.released.keeping import unpacked

        unpacked(1, folder)

    def do(self, folder, witness):
        import projects.store.upgrades.migrations  # noqa: F401 (loading it is not the work)

        witness.start()
        Project.open(folder).close()

    def lost(self, project, shown, whole_shown, whole_result):
        """Opening has just finished the migration."""
        from projects.store.database import backups

        if [(each.reason, bool(each.record())) for each in backups.listed(project.folder)] != [
            ("before-upgrade", True)
        ]:
            yield "There is not exactly one readable backup from before the migration."
        if every_table(project) != whole_result:
            yield "The project differs from one that was migrated undisturbed."


WORKS = {work.__name__.lower(): work for work in (Labelling, Adding, Merging, Running, Migrating)}
