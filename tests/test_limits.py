import re
from pathlib import Path

from django.utils.module_loading import import_string

from tagging import limits

ROOT = Path(__file__).parents[1]
ROWS = re.findall(r"\| ([\d,]+) \| `(.+)` \|", (ROOT / "docs/limits.md").read_text())


def test_the_manuals_table_states_the_limits_that_hold():
    stated = {name: int(figure.replace(",", "")) for figure, name in ROWS}
    assert stated == {name: import_string(name) for name in stated}
    assert {f"tagging.limits.{name}" for name in vars(limits) if name.isupper()} <= set(stated)


def test_the_benchmark_has_a_trial_for_every_limit():
    tried = re.findall(r'"([A-Z_]+)",', (ROOT / "benchmarks/limits.py").read_text())
    assert {name.rpartition(".")[2] for _, name in ROWS} <= set(tried)
