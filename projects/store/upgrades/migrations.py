"""The database's format, as one appended function a version. A released one is never edited."""

from sqlite_utils import Database, Migrations

from projects.store.database.files import APPLICATION_ID

migrations = Migrations("truthdesk")


@migrations()
def version_1(db: Database) -> None:
    for statement in _VERSION_1.split(";\n\n"):
        db.execute(statement)
    db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    db.execute("PRAGMA user_version = 1")


@migrations()
def version_2(db: Database) -> None:
    for statement in _VERSION_2.split(";\n\n"):
        db.execute(statement)
    db.execute("PRAGMA user_version = 2")


@migrations()
def version_3(db: Database) -> None:
    for statement in _VERSION_3.split(";\n\n"):
        db.execute(statement)
    db.execute("PRAGMA user_version = 3")


@migrations()
def version_4(db: Database) -> None:
    """Each of a document's `pages` may have a fourth member: where its words come from."""
    db.execute("PRAGMA user_version = 4")


@migrations()
def version_5(db: Database) -> None:
    """A table's rows are stored one by one. `parting_tables.py` moves them, and fills the search index again."""
    for statement in _VERSION_5.split(";\n\n"):
        db.execute(statement)
    db.execute("PRAGMA user_version = 5")


@migrations()
def version_6(db: Database) -> None:
    """Schemas may have classes, groups and lists inside rows, and labels several accepted values."""
    for statement in _VERSION_6.split(";\n\n"):
        db.execute(statement)
    db.execute("PRAGMA user_version = 6")


@migrations()
def version_7(db: Database) -> None:
    """Notes and guidelines. A document's status may be skipped."""
    for statement in _VERSION_7.split(";\n\n"):
        db.execute(statement)
    db.execute("PRAGMA user_version = 7")


_VERSION_1 = """
CREATE TABLE settings (key TEXT PRIMARY KEY, value NOT NULL) WITHOUT ROWID;

INSERT INTO settings VALUES ('revision', 0), ('id', lower(hex(randomblob(16))));

CREATE TABLE fields (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    role TEXT NOT NULL  -- field, table, test (added to single documents) or removed
);

CREATE UNIQUE INDEX fields_by_name ON fields (name) WHERE role != 'removed';

CREATE TABLE documents (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE COLLATE NOCASE,
    hash TEXT NOT NULL UNIQUE,
    suffix TEXT NOT NULL,
    type TEXT NOT NULL,
    page_count INTEGER NOT NULL,
    pages TEXT NOT NULL,
    password TEXT,
    added TEXT NOT NULL,
    checked INTEGER NOT NULL DEFAULT 0,
    total INTEGER NOT NULL DEFAULT 0,
    status TEXT NOT NULL DEFAULT 'unlabelled'  -- started, checked or removed
);

CREATE INDEX documents_by_status ON documents (status);

CREATE INDEX documents_by_type ON documents (type, status);

CREATE TABLE tags (
    document_id INTEGER NOT NULL REFERENCES documents,
    tag TEXT NOT NULL,
    PRIMARY KEY (document_id, tag)
) WITHOUT ROWID;

CREATE INDEX tags_by_tag ON tags (tag);

CREATE VIRTUAL TABLE search USING fts5 (text, tokenize = 'trigram');

CREATE TABLE labels (
    document_id INTEGER NOT NULL REFERENCES documents,
    field_id INTEGER NOT NULL REFERENCES fields,
    checked INTEGER NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (document_id, field_id)
);

CREATE INDEX labels_by_field ON labels (field_id, checked, document_id);

CREATE TABLE history (
    id INTEGER PRIMARY KEY,
    uid TEXT NOT NULL DEFAULT (lower(hex(randomblob(12)))),
    document_id INTEGER NOT NULL REFERENCES documents,
    field_id INTEGER NOT NULL REFERENCES fields,
    who TEXT NOT NULL,
    at TEXT NOT NULL,
    action TEXT NOT NULL,
    before TEXT,
    after TEXT
);

CREATE INDEX history_by_label ON history (document_id, field_id);

CREATE TRIGGER history_keeps_rows BEFORE DELETE ON history
BEGIN SELECT RAISE(ABORT, 'history is append-only'); END;

CREATE TRIGGER history_keeps_values BEFORE UPDATE ON history
BEGIN SELECT RAISE(ABORT, 'history is append-only'); END;

CREATE TABLE opinions (
    id INTEGER PRIMARY KEY,
    uid TEXT NOT NULL UNIQUE,
    document_id INTEGER NOT NULL REFERENCES documents,
    field_id INTEGER NOT NULL REFERENCES fields,
    kind TEXT NOT NULL,  -- blind, rejection or conflict
    who TEXT NOT NULL,
    at TEXT NOT NULL,
    entry TEXT,
    against TEXT,
    comment TEXT NOT NULL,
    settled_by TEXT,
    settled_at TEXT
);

CREATE INDEX opinions_by_document ON opinions (document_id);

CREATE TRIGGER opinions_keep_rows BEFORE DELETE ON opinions
BEGIN SELECT RAISE(ABORT, 'opinions are never deleted'); END;

CREATE TABLE set_words (document_id INTEGER PRIMARY KEY REFERENCES documents, body TEXT NOT NULL);

CREATE TABLE schemas (id INTEGER PRIMARY KEY, who TEXT NOT NULL, at TEXT NOT NULL, body TEXT NOT NULL);

CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    setup TEXT NOT NULL,
    started TEXT NOT NULL,
    repeats INTEGER NOT NULL DEFAULT 1,
    measure TEXT NOT NULL DEFAULT '[]',
    concurrency INTEGER,
    record TEXT NOT NULL DEFAULT '{}'
);

CREATE TABLE readings (
    run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    document_id INTEGER NOT NULL REFERENCES documents,
    repeat INTEGER NOT NULL DEFAULT 1,
    sweep INTEGER NOT NULL DEFAULT 0,  -- a measuring sweep's concurrency level
    error TEXT,
    body TEXT,  -- null until the document has been read
    given TEXT,  -- unused
    transcript TEXT,  -- the reading's pages and reply, which may be far longer than its answers
    PRIMARY KEY (run_id, repeat, sweep, document_id)
);

CREATE TABLE requests (
    id INTEGER PRIMARY KEY,
    run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    document_id INTEGER NOT NULL REFERENCES documents,
    body TEXT NOT NULL
);

CREATE INDEX requests_by_run ON requests (run_id, document_id);

CREATE TABLE grades (
    run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    grader TEXT NOT NULL,
    question TEXT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (run_id, grader, question)
);

CREATE TABLE setups (name TEXT PRIMARY KEY, body TEXT NOT NULL);

CREATE TABLE prompts (name TEXT PRIMARY KEY, body TEXT NOT NULL);

CREATE INDEX readings_unfinished ON readings (run_id, repeat, sweep, document_id) WHERE body IS NULL;

CREATE INDEX readings_failed ON readings (run_id, repeat, sweep, document_id) WHERE error NOT NULL;

-- What scores must catch up with, beside the history of labels. With no run, the document itself changed.
CREATE TABLE changes (id INTEGER PRIMARY KEY, document_id INTEGER NOT NULL, run_id INTEGER);

CREATE TRIGGER document_added AFTER INSERT ON documents
BEGIN INSERT INTO changes (document_id) VALUES (new.id); END;

CREATE TRIGGER document_changed AFTER UPDATE OF name, type, status ON documents
WHEN (old.name, old.type, old.status = 'removed') != (new.name, new.type, new.status = 'removed')
BEGIN INSERT INTO changes (document_id) VALUES (new.id); END;

CREATE TRIGGER reading_stored AFTER UPDATE OF body ON readings
BEGIN INSERT INTO changes (document_id, run_id) VALUES (new.document_id, new.run_id); END;

CREATE VIEW field_labels AS
SELECT documents.name AS document, documents.type, fields.name AS field,
       coalesce(json_extract(body, '$.state'), 'found') AS state,
       json_extract(body, '$.value') AS value, json_extract(body, '$.printed') AS printed,
       json_extract(body, '$.reason') AS reason, json_extract(body, '$.places') AS places,
       coalesce(json_extract(body, '$.origin'), 'typed') AS origin, json_extract(body, '$.source') AS source,
       labels.checked,
       (SELECT group_concat(json_extract(value, '$.by'), ', ') FROM json_each(body, '$.checks')) AS checked_by
FROM labels JOIN documents ON documents.id = document_id JOIN fields ON fields.id = field_id
WHERE role != 'table' AND status != 'removed';

CREATE VIEW table_cells AS
SELECT documents.name AS document, fields.name AS table_name, line.key + 1 AS row, cell.key AS column_name,
       json_extract(cell.value, '$.value') AS value, json_extract(cell.value, '$.printed') AS printed,
       json_extract(cell.value, '$.places') AS places, labels.checked
FROM labels JOIN documents ON documents.id = document_id JOIN fields ON fields.id = field_id,
     json_each(body, '$.rows') AS line, json_each(line.value, '$.cells') AS cell
WHERE role = 'table' AND status != 'removed';

CREATE VIEW label_history AS
SELECT history.id, documents.name AS document, fields.name AS field, who, at, action,
       json_extract(before, '$.value') AS value_before, json_extract(after, '$.value') AS value_after,
       CASE WHEN after IS NOT NULL THEN coalesce(json_extract(after, '$.origin'), 'typed') END AS origin,
       json_extract(after, '$.source') AS source, before, after
FROM history JOIN documents ON documents.id = document_id JOIN fields ON fields.id = field_id
"""

# Counts that triggers keep, so that nothing on the way of a key has to go through every document.
_VERSION_2 = """
CREATE TABLE totals (status TEXT PRIMARY KEY, documents INTEGER NOT NULL, pages INTEGER NOT NULL) WITHOUT ROWID;

INSERT INTO totals SELECT status, count(*), sum(page_count) FROM documents GROUP BY status;

CREATE TABLE tallies (
    tag TEXT NOT NULL,  -- empty for all documents, whatever their tags
    status TEXT NOT NULL,
    type TEXT NOT NULL,
    block INTEGER NOT NULL,  -- id / 1024
    documents INTEGER NOT NULL,
    PRIMARY KEY (tag, block, status, type)
) WITHOUT ROWID;

INSERT INTO tallies SELECT '', status, type, id / 1024, count(*) FROM documents GROUP BY 2, 3, 4;

INSERT INTO tallies SELECT tag, status, type, id / 1024, count(*)
FROM tags JOIN documents ON id = document_id WHERE tag != '' GROUP BY 1, 2, 3, 4;

CREATE TRIGGER tally_document_added AFTER INSERT ON documents
BEGIN
    INSERT INTO totals VALUES (new.status, 1, new.page_count)
    ON CONFLICT DO UPDATE SET documents = documents + 1, pages = pages + excluded.pages;
    INSERT INTO tallies VALUES ('', new.status, new.type, new.id / 1024, 1)
    ON CONFLICT DO UPDATE SET documents = documents + 1;
END;

CREATE TRIGGER tally_document_changed AFTER UPDATE OF type, status, page_count ON documents
WHEN (old.type, old.status, old.page_count) != (new.type, new.status, new.page_count)
BEGIN
    UPDATE totals SET documents = documents - 1, pages = pages - old.page_count WHERE status = old.status;
    INSERT INTO totals VALUES (new.status, 1, new.page_count)
    ON CONFLICT DO UPDATE SET documents = documents + 1, pages = pages + excluded.pages;
    UPDATE tallies SET documents = documents - 1
    WHERE tag IN (SELECT '' UNION SELECT tag FROM tags WHERE document_id = old.id)
      AND block = old.id / 1024 AND status = old.status AND type = old.type;
    INSERT INTO tallies SELECT tag, new.status, new.type, new.id / 1024, 1
    FROM (SELECT '' AS tag UNION SELECT tag FROM tags WHERE document_id = new.id) WHERE true
    ON CONFLICT DO UPDATE SET documents = documents + 1;
END;

CREATE TRIGGER tally_tag_added AFTER INSERT ON tags WHEN new.tag != ''
BEGIN
    INSERT INTO tallies SELECT new.tag, status, type, id / 1024, 1 FROM documents WHERE id = new.document_id
    ON CONFLICT DO UPDATE SET documents = documents + 1;
END;

CREATE TRIGGER tally_tag_removed AFTER DELETE ON tags WHEN old.tag != ''
BEGIN
    UPDATE tallies SET documents = documents - 1
    WHERE (tag, block, status, type) = (
        SELECT old.tag, id / 1024, status, type FROM documents WHERE id = old.document_id);
END;

-- How many documents each run is to read in its first round, removed ones included.
CREATE TABLE run_sizes (run_id INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE, documents INTEGER NOT NULL);

INSERT INTO run_sizes SELECT run_id, count(*) FROM readings WHERE repeat = 1 AND sweep = 0 GROUP BY run_id;

CREATE TRIGGER tally_reading_planned AFTER INSERT ON readings WHEN new.repeat = 1 AND new.sweep = 0
BEGIN INSERT INTO run_sizes VALUES (new.run_id, 1) ON CONFLICT DO UPDATE SET documents = documents + 1; END;

-- The labels that somebody has checked, whether or not that is enough for them to count.
ALTER TABLE documents ADD COLUMN checked_once INTEGER NOT NULL DEFAULT 0;

UPDATE documents SET checked_once = CASE WHEN status = 'checked' THEN checked ELSE (
    SELECT count(*) FROM labels WHERE document_id = documents.id AND (labels.checked OR EXISTS (
        SELECT 1 FROM json_each(body, '$.checks') WHERE coalesce(json_extract(value, '$.value'), 1)))) END
WHERE status != 'unlabelled'
"""

_VERSION_3 = """
-- A tag such as de-DE that a person has set. Null where it follows from the page.
ALTER TABLE documents ADD COLUMN locale TEXT;

CREATE TRIGGER document_locale_changed AFTER UPDATE OF locale ON documents WHEN old.locale IS NOT new.locale
BEGIN INSERT INTO changes (document_id) VALUES (new.id); END;

-- Every path from which a document was added. They tell files of one name apart, and never leave the project.
CREATE TABLE origins (
    document_id INTEGER NOT NULL REFERENCES documents,
    path TEXT NOT NULL,
    PRIMARY KEY (document_id, path)
) WITHOUT ROWID;

-- The fields, tables and columns that came after the first schema, each with the first that had it.
CREATE TABLE additions (
    field_id INTEGER NOT NULL REFERENCES fields,
    column_name TEXT NOT NULL,  -- empty for the field or table itself
    schema_id INTEGER NOT NULL,
    PRIMARY KEY (field_id, column_name)
) WITHOUT ROWID;

-- The schema by which the document is read.
ALTER TABLE readings ADD COLUMN schema_id INTEGER
"""

_VERSION_5 = """
CREATE TABLE table_rows (
    id INTEGER PRIMARY KEY,  -- also its rowid in `search`: above document_id << 32, which is the document's own
    document_id INTEGER NOT NULL REFERENCES documents,
    field_id INTEGER NOT NULL REFERENCES fields,
    position TEXT NOT NULL,
    body TEXT NOT NULL,
    UNIQUE (document_id, field_id, position)
);

-- A quote inside a JSON string is escaped, and no cell is a list, so only a row's own member reads like this.
CREATE INDEX table_rows_partial ON table_rows (document_id, field_id) WHERE instr(body, '"unlabelled":[');

-- The step 2 * id is the `before` of that row of the history, and the next one its `after`.
CREATE TABLE history_rows (
    document_id INTEGER NOT NULL REFERENCES documents,
    field_id INTEGER NOT NULL REFERENCES fields,
    position TEXT NOT NULL,
    since INTEGER NOT NULL,  -- the first step that has the row
    until INTEGER,  -- the first that doesn't
    body TEXT NOT NULL
);

CREATE INDEX history_rows_in_order ON history_rows (document_id, field_id, position, until, since);

CREATE TRIGGER history_rows_keep_rows BEFORE DELETE ON history_rows
BEGIN SELECT RAISE(ABORT, 'history is append-only'); END;

CREATE TRIGGER history_rows_keep_values BEFORE UPDATE OF document_id, field_id, position, since, body ON history_rows
BEGIN SELECT RAISE(ABORT, 'history is append-only'); END;

CREATE TRIGGER history_rows_end_once BEFORE UPDATE OF until ON history_rows WHEN old.until NOT NULL
BEGIN SELECT RAISE(ABORT, 'history is append-only'); END;

-- `labels` and `history` with each table's rows put back into its JSON.
CREATE VIEW whole_labels AS
SELECT document_id, field_id, checked, coalesce((
    SELECT '{"rows":[' || group_concat(line) || iif(labels.body = '{}', ']}', '],' || substr(labels.body, 2))
    FROM (SELECT body AS line FROM table_rows
          WHERE document_id = labels.document_id AND field_id = labels.field_id ORDER BY position)), body) AS body
FROM labels;

CREATE VIEW whole_history AS
SELECT id, document_id, field_id, at, action, coalesce((
    SELECT '{"rows":[' || group_concat(body) || iif(before = '{}', ']}', '],' || substr(before, 2))
    FROM (SELECT body FROM history_rows WHERE document_id = history.document_id AND field_id = history.field_id
          AND since <= 2 * history.id AND (until IS NULL OR until > 2 * history.id) ORDER BY position)
), before) AS before, coalesce((
    SELECT '{"rows":[' || group_concat(body) || iif(after = '{}', ']}', '],' || substr(after, 2))
    FROM (SELECT body FROM history_rows WHERE document_id = history.document_id AND field_id = history.field_id
          AND since <= 2 * history.id + 1 AND (until IS NULL OR until > 2 * history.id + 1) ORDER BY position)
), after) AS after
FROM history;

DROP VIEW IF EXISTS table_cells;

CREATE VIEW table_cells AS
SELECT documents.name AS document, fields.name AS table_name, line.key + 1 AS row, cell.key AS column_name,
       json_extract(cell.value, '$.value') AS value, json_extract(cell.value, '$.printed') AS printed,
       json_extract(cell.value, '$.places') AS places, labels.checked
FROM whole_labels AS labels JOIN documents ON documents.id = document_id JOIN fields ON fields.id = field_id,
     json_each(body, '$.rows') AS line, json_each(line.value, '$.cells') AS cell
WHERE role = 'table' AND status != 'removed';

DROP VIEW IF EXISTS label_history;

CREATE VIEW label_history AS
SELECT history.id, documents.name AS document, fields.name AS field, who, history.at, history.action,
       json_extract(history.before, '$.value') AS value_before, json_extract(history.after, '$.value') AS value_after,
       CASE WHEN history.after NOT NULL THEN coalesce(json_extract(history.after, '$.origin'), 'typed') END AS origin,
       json_extract(history.after, '$.source') AS source, whole.before, whole.after
FROM history JOIN whole_history AS whole ON whole.id = history.id
JOIN documents ON documents.id = history.document_id JOIN fields ON fields.id = history.field_id;

DELETE FROM search
"""

_VERSION_6 = """
-- Which documents have it: all, some (by `field_classes`), or class for the field that says a document's class.
ALTER TABLE fields ADD COLUMN scope TEXT NOT NULL DEFAULT 'all';

CREATE INDEX the_class_field ON fields (scope) WHERE scope = 'class';

-- The class field has a row for every class.
CREATE TABLE field_classes (
    class TEXT NOT NULL,
    field_id INTEGER NOT NULL REFERENCES fields,
    PRIMARY KEY (class, field_id)
) WITHOUT ROWID
"""

_VERSION_7 = """
CREATE TABLE notes (
    id INTEGER PRIMARY KEY,
    uid TEXT NOT NULL UNIQUE,
    thread TEXT NOT NULL,  -- the uid of the thread's first note
    kind TEXT NOT NULL,  -- note, question or skip for the first, and reply or resume for the others
    document_id INTEGER NOT NULL REFERENCES documents,
    field_id INTEGER REFERENCES fields,  -- null for the document as a whole
    row_id TEXT NOT NULL,
    column_name TEXT NOT NULL,
    place TEXT,
    who TEXT NOT NULL,
    at TEXT NOT NULL,
    text TEXT NOT NULL,  -- empty once erased
    resolved_by TEXT,
    resolved_at TEXT
);

CREATE INDEX notes_by_document ON notes (document_id);

CREATE INDEX notes_by_thread ON notes (thread);

CREATE INDEX notes_open ON notes (thread) WHERE resolved_at IS NULL AND text != '';

CREATE TABLE guidelines (
    field_id INTEGER NOT NULL,  -- 0 for the general ones
    column_name TEXT NOT NULL,  -- empty for the field or table itself
    text TEXT NOT NULL,
    PRIMARY KEY (field_id, column_name)
)
"""
