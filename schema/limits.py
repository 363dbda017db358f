"""The largest schemas and values that Truthdesk takes. Limits on documents and sets are in `projects.limits`."""

from decimal import Decimal

from pydantic import ValidationInfo

MAX_SCHEMA_BYTES = 10_000_000
MAX_NESTING = 200
"""Levels of JSON or TOML. It is also where pydantic's own JSON parser stops."""
MAX_SCHEMA_FIELDS = 5_000
"""Fields and columns that JSON Schemas give, over all classes."""
MAX_SCHEMA_LEVELS = 40
"""Objects and lists inside one another that a JSON Schema describes."""
MAX_NAME_CHARACTERS = 300
MAX_DIGITS = 40
"""Of a JSON number, a price or a tolerance, on either side of the decimal mark."""
LONGEST_TYPED = 300
"""Longer text is no date and no amount."""
MAX_PATTERN_CHARACTERS = 20_000
MAX_PATTERN_PARTS = 100_000
"""With every repeat written out, as compiling does."""
PATTERN_SECONDS = 0.1

STORED = object()
"""As a validation's context: what a project already holds must open, even if it is past a limit that came later."""

TOO_DEEP = f"it is nested too deeply; the limit is {MAX_NESTING} levels"


def in_bytes(size: int) -> str:
    return f"{size / 1e9:,.4g} GB" if size >= 1e9 else f"{size / 1e6:,.0f} MB"


def is_too_deep(value: object) -> bool:
    level = [value]
    for _ in range(MAX_NESTING):
        members = (each.values() if isinstance(each, dict) else each for each in level if isinstance(each, dict | list))
        level = [member for each in members for member in each if isinstance(member, dict | list)]
        if not level:
            return False
    return True


def within_digits(number: Decimal, info: ValidationInfo) -> Decimal:
    """Validates a number's length. 1e999999999 is short to type, and a gigabyte to print or to add to."""
    if not (-MAX_DIGITS <= number.adjusted() < MAX_DIGITS or info.context is STORED):
        raise ValueError(f"the limit is {MAX_DIGITS} digits on either side of the decimal mark")
    return number
