import json

from tests.building import add
from tests.quality import marked, span


def test_it_prints_the_figures_for_people_and_for_programs(layer, command):
    assert command("agreement", "notes").stdout == "Span F1: not defined, on 0 shared documents.\n"
    both, one = [span(0, 4), span(5, 8, "PER")], [span(0, 4)]
    add(layer, marked("Oslo Ada", a=both, b=one), marked("Riga Ada", a=both, b=one))
    assert command("agreement", "notes").stdout.startswith("Span F1: 66.67 (95% interval 66.67 to")
    report = json.loads(command("agreement", "notes", "--json").stdout)
    assert {name: each["span_f1"] for name, each in report["labels"].items()} == {
        "LOC": 1,
        "PER": 0,
    }
    keys = {"span_f1", "span_f1_interval", "pairs", "token_kappa", "token_alpha", "unitizing_alpha"}
    assert all(report[key] is not None for key in keys)


def test_an_unknown_project_fails(command):
    assert command("agreement", "nothing").exit_code == 1
