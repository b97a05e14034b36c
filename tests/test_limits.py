import re
from pathlib import Path

from django.utils.module_loading import import_string

from tagging import limits

ROOT = Path(__file__).parents[1]


def test_the_manuals_table_states_the_limits_that_hold():
    rows = re.findall(r"\| ([\d,]+) \| `(.+)` \|", (ROOT / "docs/limits.md").read_text())
    stated = {name: int(figure.replace(",", "")) for figure, name in rows}
    assert stated == {name: import_string(name) for name in stated}
    assert {f"tagging.limits.{name}" for name in vars(limits) if name.isupper()} <= set(stated)
