"""Every key of the table `settings`. They are part of the format, so none is ever respelt."""

# The database's own state, which `ancestry.py` and backups go by

PROJECT_ID = "id"
"""Random, and the same in every copy of one project."""
REVISION = "revision"
"""Grows with every transaction."""
WRITER = "writer"
"""The random name of whoever made the last transaction."""
SAVED_PREFIX = "saved/"
"""Followed by a writer's name: the revision of that writer's last transaction."""
RESTORED = "restored"
"""Gets a new random value at every restore."""
BACKUP_RECORD = "backup"
"""Only in a backup: what it holds."""

# Labelling and review

SUGGESTIONS = "suggestions"
"""Where the window's suggestions come from."""
CLASS_RENAMES = "class_renames"
"""Every renaming of classes, since they have no ids."""
DEMO = "demo"
"""Only in the demo's project."""


def demo_document(name: str) -> str:
    """Returns the key that is set once the demo has made this document."""
    return f"demo:{name}"


def blind_sample(person: str) -> str:
    """Returns the key of the size and seed of a person's blind sample."""
    return f"blind/{person}"


_PACE_PREFIX = "pace/"


def pace(person: str) -> str:
    """Returns the key that says that a person has turned their pace off, or when they turned it on again."""
    return f"{_PACE_PREFIX}{person}"


def split_from(document_id: int) -> str:
    """Returns the key of the id of the document that this one was cut from, and its pages there."""
    return f"split from/{document_id}"


def split_into(document_id: int) -> str:
    """Returns the key of the ids of all documents that were ever cut from this one."""
    return f"split into/{document_id}"


EARLIER_PEOPLE_PREFIX = "earlier people/"


def earlier_people(document_id: int) -> str:
    """Returns the key of the names of those who worked on this document's pages in its original, or in its parts."""
    return f"{EARLIER_PEOPLE_PREFIX}{document_id}"


KEPT_LABELS = "kept/"


def kept_label(document_id: int, field_id: int, row: str, column: str) -> str:
    """Returns the key of the fingerprint of a label that a person let stand in the audit."""
    return f"{KEPT_LABELS}{document_id}/{field_id}/{row}/{column}"


# Evaluation, which stays behind when a work package is sent

FROZEN_VERSIONS = "frozen versions"
"""The test sets that were frozen from the project."""
RUBRIC = "rubric"
"""What the model that grades texts is told."""
HANDED_OUT = "handed out"
"""The work packages that were split from the project."""
_SCOREBOARD_PREFIX = "scoreboard "
_MAPPING_PREFIX = "mapping "
PRIVATE_PATTERNS = (
    FROZEN_VERSIONS,
    RUBRIC,
    HANDED_OUT,
    f"{_SCOREBOARD_PREFIX}%",
    f"{_MAPPING_PREFIX}%",
    f"{_PACE_PREFIX}%",
)
"""All of this group's keys and those of pace, for SQL's LIKE."""


def scoreboard(title: str, grader: str) -> str:
    """Returns the key of a scoreboard's log."""
    return f"{_SCOREBOARD_PREFIX}{title} by {grader}"


def answer_mapping(format: str) -> str:
    """Returns the key of the fields that a person chose for the names in a format of answers."""
    return f"{_MAPPING_PREFIX}{format}"


# In a work package

PACKAGE = "package"
"""Where the package came from. No other project has it."""
FILE_SIZES = "file sizes"
"""Of the documents that the package was given, by their files' names."""
DETAIL_LOG_PREFIX = "details of "


def detail_log(document_id: int) -> str:
    """Returns the key of the log of edits to a document's type, tags and other details."""
    return f"{DETAIL_LOG_PREFIX}{document_id}"


# In a project that has merged work packages

MERGED_DOCUMENT_PREFIX = "merged document "


def merged_document(document_id: int) -> str:
    """Returns the key of what earlier merges made of a document."""
    return f"{MERGED_DOCUMENT_PREFIX}{document_id}"


def merged_package(package_id: str) -> str:
    """Returns the key of what has been merged from all copies of a package."""
    return f"merged package {package_id}"


def merged_schema(schema_key: str) -> str:
    """Returns the key of a package's schema that was merged, with its links to the project's fields."""
    return f"merged schema {schema_key}"


def passed_schema(schema_key: str) -> str:
    """Returns the key that names the later schema which was merged in place of this one."""
    return f"passed schema {schema_key}"


def former_columns(table_id: int) -> str:
    """Returns the key of the renames of a table's columns that merges have brought."""
    return f"former columns {table_id}"
