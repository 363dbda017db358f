import pytest
from click.testing import CliRunner
from PIL import Image

from labeler.cli import main
from projects.adding import add_files
from projects.project import Project
from schema.errors import Refusal
from schema.schema_file import parse_schema

PLAIN = 'field = [{ name = "class" }]'
CLASSED = 'class_field = "kind"\nfield = [{ name = "kind", kind = "choice", choices = ["hotel_bill"] }, { name = "a" }]'


@pytest.fixture
def inbox(tmp_path):
    for number, name in enumerate(["Hotel Bill/2025/a", "Hotel Bill/b", "Taxi, bus/c", "d"]):
        (path := tmp_path / "inbox" / f"{name}.png").parent.mkdir(parents=True, exist_ok=True)
        Image.new("L", (20 + number, 20), "white").save(path)
    return tmp_path / "inbox"


def by_name(project, member):
    return {document.name: getattr(document, member) for document in project.documents}


def test_tags_come_from_every_level_and_match_known_ones(tmp_path, inbox):
    with Project.create(tmp_path / "project", parse_schema(PLAIN)) as project:
        add_files(project, [inbox / "Hotel Bill" / "b.png", inbox / "d.png"], tags=["hotel bill"])
        project.documents.set_tags(1, [])
        add_files(project, [inbox], folders_as="tags")
        tags = {"a": ("2025", "hotel bill"), "b": ("hotel bill",), "c": ("Taxi bus",), "d": ("hotel bill",)}
        assert by_name(project, "tags") == tags


def test_classes_are_matched_or_made(tmp_path, inbox):
    (inbox / "notes").mkdir()
    (inbox / "notes" / "read me.txt").write_text("no document")
    with Project.create(tmp_path / "project", parse_schema(CLASSED)) as project:
        assert add_files(project, [inbox], folders_as="classes", who="Ada").new_classes == ["Taxi, bus"]
        assert by_name(project, "class_name") == {"a": "hotel_bill", "b": "hotel_bill", "c": "Taxi, bus", "d": None}
        assert project.labels.get(project.documents.named("a").id).fields["kind"].checks[0].by == "Ada"
        with pytest.raises(Refusal):
            add_files(project, [inbox], folders_as="types")


def test_the_command_gives_a_schema_its_first_classes(tmp_path, inbox):
    Project.create(folder := tmp_path / "project", parse_schema(PLAIN)).close()
    folders = [str(inbox / "Taxi, bus"), str(inbox / "Hotel Bill" / "2025")]
    assert CliRunner().invoke(main, ["add", str(folder), *folders, "--folders-as", "classes"]).exit_code == 0
    with Project.open(folder) as project:
        assert by_name(project, "class_name") == {"c": "Taxi, bus", "a": "2025"}
        assert project.schema.field("class").kind == "text"
