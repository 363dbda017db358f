from schema.normalise import normalise
from schema.values.compare import matches


def same(schema, field, a, b):
    return matches(normalise(schema, field, a), normalise(schema, field, b))
