"""Runs inside Schemathesis, and mixes what it generates with a request that is known to be right.

By chance alone it would never hit on an id, a label's name or a span that fits its text.
"""

import json
import random
from pathlib import Path

import schemathesis

RIGHT = json.loads(Path("right.json").read_text())
UNTOUCHED = 0.1  # the share of requests that go as they were generated
dice = random.Random(1)


@schemathesis.hook
def before_call(context, case, kwargs) -> None:
    if dice.random() < UNTOUCHED and case.meta.phase.name == "fuzzing":
        return
    right = dice.choice(RIGHT[case.operation.definition.raw["operationId"]])
    case.path_parameters = right["path"]
    if case.meta.phase.name == "fuzzing":
        case.query = mixed(right["query"], case.query)
        case.body = mixed(right["body"], case.body) if right["body"] else case.body
    else:  # each is made to try one field at its edge, so all of it stays
        case.query = right["query"] | case.query
        if isinstance(case.body, dict):
            case.body = right["body"] | case.body


def mixed(right, generated):
    """`right`, with up to two of the generated fields at each level."""
    if isinstance(right, dict) and isinstance(generated, dict):
        taken = dice.sample(list(generated), min(len(generated), dice.randint(0, 2)))
        return right | {key: mixed(right.get(key), generated[key]) for key in taken}
    if isinstance(right, list) and isinstance(generated, list) and right and generated:
        return [mixed(right[0], generated[0]), *right[1:]]
    return generated
