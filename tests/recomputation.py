"""What a layer's gold, conflicts and counters should be, from its rows and none of its code.

A span is (start, end, label id, unknown) here. Values and attributes are not followed.
"""

import json


def heirs(layer):
    """The label that each id now stands for."""
    rows = layer.labels.values_list("id", "merged_into")
    return {None: None} | {pk: heir or pk for pk, heir in rows}


def spans_in(rows, heir):
    return {
        (start, end, heir[label], bool(details and details[0].get("unknown")))
        for start, end, label, *details in (json.loads(rows) if isinstance(rows, str) else rows)
    }


def overlap(one, other):
    return one[0] < other[1] and other[0] < one[1]


def recomputed(task, marks, heir):
    """The gold with its bases, and the disputed spans."""
    gold, disputed = {}, set()
    if task.imported:
        gold = dict.fromkeys(spans_in(task.imported, heir), "imported")
    elif len(marks) >= task.wanted:
        agreed = {span for span in set.intersection(*marks) if not span[3]}
        gold = dict.fromkeys(agreed, "agreed" if len(marks) > 1 else "single")
        disputed = set.union(*marks) - agreed
    standing = [each for each in task.decisions.order_by("id") if not each.undone]
    spared = {span for each in standing for span in spans_in(each.spared, heir)}
    for span in () if task.imported else gold.keys() - spared:
        if any(overlap(span, (each.start, each.end)) for each in standing):
            del gold[span]
            disputed.add(span)  # unless a decision has weighed it
    for each in standing:
        answer, weighed = spans_in(each.spans, heir), spans_in(each.weighed, heir)
        gold = {span: basis for span, basis in gold.items() if span not in weighed}
        gold |= dict.fromkeys(answer, "bulk" if each.bulk else "decided")
        disputed -= answer | weighed
    return gold, disputed


def clusters(spans):
    found = []
    for span in sorted(spans, key=lambda span: span[:2]):
        if found and any(overlap(span, other) for other in found[-1]):
            found[-1].add(span)
        else:
            found.append({span})
    return found


def check(layer):
    heir = heirs(layer)
    for task in layer.tasks.select_related("layer").prefetch_related("annotations", "gold"):
        work = [each for each in task.annotations.all() if not each.hidden_check]
        marks = [spans_in(each.spans, heir) for each in work if each.state == "submitted"]
        gold, disputed = recomputed(task, marks, heir)
        stored = [((g.start, g.end, g.label_id, g.unknown), g.basis) for g in task.gold.all()]
        assert (dict(stored), len(stored)) == (gold, len(gold))
        assert task.layer.overlap or len(clusters(gold)) == len(gold)

        places = clusters(disputed)
        offered = [
            {span for spans, _ in json.loads(readings) for span in spans_in(spans, heir)}
            for readings in task.conflicts.filter(open=True).values_list("readings", flat=True)
        ]
        assert len(offered) == len(places) == task.open_conflicts
        assert all(any(place <= each for each in offered) for place in places)

        lacking = 0 if task.imported else max(0, task.wanted - len(marks))
        leases = sum(each.leased_until is not None for each in work)
        state = "open" if lacking else "disputed" if places else "review" if task.review else "done"
        assert (task.state, task.submitted) == (state, len(marks))
        assert task.places == max(0, lacking - leases)
