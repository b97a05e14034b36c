"""Documents that annotators disagree on, and an adjudicator's calls."""

from annotation.domain.adjudicating import gold
from annotation.models import Role
from tests.building import add, api_for, member


def span(start, end, label="PER", **more):
    return {"start": start, "end": end, "label": label, **more}


ADA, BO = span(0, 3), span(8, 10)


def marked(text="Ada met Bo", id=None, **work):
    """A native record with each named annotator's spans."""
    annotations = [{"annotator": name, "spans": spans} for name, spans in work.items()]
    return {"id": id, "text": text, "annotations": annotations}


def add_alike(layer, count):
    """Documents whose only conflict is over "Bo"."""
    add(layer, *(marked(id=f"n{n}", a=[ADA, BO], b=[ADA]) for n in range(count)))


def gold_of(layer):
    """Each task's gold, in order, as (quote, label, basis)."""
    tasks = dict(layer.tasks.order_by("id").values_list("id", "document__text"))
    found = gold.of_tasks(layer, tasks)
    return [
        [
            (text[each.start : each.end], each.label, basis.value)
            for each, basis in found[pk].items()
        ]
        for pk, text in tasks.items()
    ]


class Judge:
    def __init__(self, layer, name="judge"):
        self.user = member(layer, name, Role.ADJUDICATOR)
        self.client = api_for(self.user)

    def call(self, method, path, body=None, status=200):
        response = getattr(self.client, method)(f"/api/v1/{path}", body)
        assert response.status_code == status, response.content
        return response.json() if response.content else None

    def conflicts(self, **query):
        return self.call("get", "projects/notes/conflicts", query)["results"]

    def deal(self, **wish):
        return self.call("post", "projects/notes/conflicts/next", wish)

    def decide(self, conflict, *spans, status=200, **more):
        path = f"conflicts/{conflict['id']}/decision"
        return self.call("put", path, {"spans": spans, **more}, status)

    def undo(self, made, status=200):
        return self.call("delete", f"steps/{made['step']}", status=status)

    def edit(self, task, status=200, **body):
        return self.call("patch", f"tasks/{task.id}/gold", body, status)
