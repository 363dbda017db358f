"""A covered project hides labels from every query, and loses none."""

import shutil
from random import Random

import pytest

from evaluation.scoring.loading import score_run
from evaluation.testsets.freezing import freeze
from labeler import api
from projects.covered import CoveredProject
from projects.editing.editor import Editor
from projects.formats.exporting import export_set
from projects.formats.registry import EXPORTS
from projects.formats.storing.importing import import_set
from projects.project import Project
from projects.review import blind
from projects.review.second_check import reject
from projects.teams.packages.splitting import split
from schema.answers import Answer, Reading
from schema.labels import Label, Place
from schema.runs import Setup
from schema.values.renames import Renames
from tests.labeler.window.person import SCHEMA, make_project, write_pdf

KEYS = range(1, 13)


def shop(key, who="Cy"):
    places = (Place(page=1, box=(0.05, 0.05, 0.5, 0.12)),)
    return {"shop": Label(value=f"Shop{key}x", places=places).checked_by(who)}


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("covered")
    files = [write_pdf(folder / f"r{key}.pdf", [f"Shop{key}x"]) for key in KEYS]
    with Project.open(make_project(folder / "project", files)) as project:
        run = project.runs.start("run", Setup(reader="text"), KEYS)
        for key in KEYS:
            rest = {name: Label.absent().checked_by("Cy") for name in ("date", "total", "order")}
            project.labels.save(key, shop(key) | rest, "Cy")
            project.runs.store(run.id, key, Reading(fields={"shop": Answer(value=f"Shop{key}x")}))
    return folder / "project"


@pytest.fixture
def project(made, tmp_path):
    with CoveredProject(Project.open(shutil.copytree(made, tmp_path / "project")), {2}) as project:
        yield project


def test_no_query_finds_a_covered_value_even_in_a_new_table(project):
    database = project.database
    with database.transaction():
        database.execute("CREATE TABLE remarks AS SELECT document_id, body FROM labels")
    project.cover({2})
    for table in ("labels", "history", "readings", "remarks"):
        plain = f"SELECT * FROM documents, {table}"
        for query in (plain, f"\nWITH RECURSIVE own AS ({plain}) SELECT * FROM own"):
            found = str(database.execute(query).fetchall())
            assert "Shop3x" in found and "Shop2x" not in found


def test_scores_leave_it_out_but_the_commands_do_not(project):
    blind.choose(project, "Ada", blind.SamplePlan(size=5))
    counts = score_run(project, "run").counts()
    assert (counts.correct, counts.printed, counts.unlabelled) == (11, 11, 0)
    assert project.runs.get("run").finished == 12
    assert api.score(project.folder, "run")["totals"]["correct"] == 12


def test_a_change_of_schema_counts_and_keeps_covered_labels(project):
    assert project.schemas.losses(SCHEMA.but(fields=SCHEMA.fields[1:]))[0].labels == 12
    renamed = SCHEMA.but(fields=(SCHEMA.fields[0].but(name="seller"), *SCHEMA.fields[1:]))
    project.schemas.change(renamed, "Ada", Renames({"shop": "seller"}))
    assert project.whole.labels.get(2).fields["seller"].value == "Shop2x"
    assert project.whole.runs.reading(1, 2).fields["seller"].value == "Shop2x"


@pytest.mark.parametrize("format", EXPORTS)
def test_exports_have_the_covered_labels(project, tmp_path, format):
    covered, whole = (
        export_set(each, tmp_path / f"{number}{EXPORTS[format].suffix}", format)
        for number, each in enumerate((project, project.whole))
    )
    assert (covered.documents, covered.labels) == (whole.documents, whole.labels)


def test_sets_packages_and_imports_see_the_covered_labels(project, tmp_path):
    hashes = {freeze(each, tmp_path / name, name).version.hash for name, each in (("a", project), ("b", project.whole))}
    assert len(hashes) == 1
    split(project, tmp_path / "packages", ["Eve"], everything=True)
    with Project.open(next((tmp_path / "packages").glob("*/project.db"))) as package:
        assert package.labels.get(package.documents.named("r2").id).fields["shop"].value == "Shop2x"
    (tmp_path / "sheet.csv").write_text("document,shop\nr2,Another\n", encoding="utf-8")
    import_set(project, tmp_path / "sheet.csv", "csv")
    assert project.whole.labels.get(2).fields["shop"].value == "Shop2x"


@pytest.mark.parametrize("seed", range(6))
def test_following_the_sample_gives_what_drawing_it_again_would(project, seed):
    random, pending, whole = Random(seed), blind.Pending(project), project.whole
    for _ in range(40):
        key, who = random.choice(KEYS), random.choice(["Ada", "Cy", "Cy", "Cy"])
        to_do, label = blind.sample(project, "Ada").to_do, whole.labels.get(key).fields.get("shop")
        match random.randrange(8):
            case 0:
                blind.choose(project, "Ada", blind.SamplePlan(random.randrange(8), random.randrange(2)))
            case 1 | 2:
                whole.labels.save(key, dict.fromkeys(SCHEMA.names), who)
            case 3 | 4:
                whole.labels.save(key, shop(key, who), who)
            case 5 if label and whole.documents.many([key]):
                reject(whole, Editor(whole), key, "shop", label, "No", who)
            case 6 if to_do:
                own = shop(0, "Ada") | {"date": Label.absent().checked_by("Ada")}
                blind.BlindDrafts(project, "Ada").save(to_do[0], own, "Ada")
                blind.hand_in(project, to_do[0], "Ada")
            case 7 if random.random() < 0.3:
                whole.documents.remove(key)
        project.cover(pending.of("ada"))
        assert project.covered == {*blind.sample(project, "Ada").to_do}
