"""What a program's output is read as."""

from projects.formats.answers.objects.one_answer import replied_reading
from schema.answers import Reading, Reply
from schema.fields import Schema


def reading_of(printed: str, schema: Schema | None = None) -> Reading:
    return replied_reading(schema or Schema(), Reply(raw=printed)).but(reply=None)
