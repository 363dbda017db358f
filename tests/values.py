from schema.compare import matches
from schema.normalise import normalise


def same(schema, field, a, b):
    return matches(normalise(schema, field, a), normalise(schema, field, b))
