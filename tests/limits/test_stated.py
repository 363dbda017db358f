import re
from decimal import Decimal
from pathlib import Path

import evaluation.limits
import projects.limits
import schema.limits

UNITS = {"GB": 10**9, "MB": 10**6, "megapixels": 10**6}


def test_the_manual_states_every_limit_as_it_is():
    manual = (Path(__file__).parents[2] / "docs" / "limits.md").read_text(encoding="utf-8")
    stated = {
        name: float(Decimal(number.replace(",", "")) * (1 if name.endswith("_MB") else UNITS.get(unit, 1)))
        for number, unit, name in re.findall(r"\| ([\d,.]+) ?(\w*) \| `(\w+)` \|", manual)
    }
    members = vars(evaluation.limits) | vars(projects.limits) | vars(schema.limits)
    assert stated == {name: value for name, value in members.items() if isinstance(value, int | float)}
