"""Whatever happens and in whatever order, stored gold is what the pure function gives."""

from collections import Counter
from contextlib import suppress
from random import Random

import pytest

from annotation.domain import records
from annotation.domain.adjudicating import conflicts, decisions, evidence, gold, reviews, steps
from annotation.domain.annotating import annotations, queue
from annotation.domain.background import jobs
from annotation.domain.setup import layers, merging, projects
from annotation.domain.text import retokenizing
from annotation.models import Action, Annotation, Role
from tagging.errors import InputError
from tagging.gold import settle
from tagging.spans import Span, clusters, first_overlap
from tests.building import add, make_layer, member

TEXT = "Ada Berg, of Riga Bank, met Bo"
WORDS = [(0, 3), (4, 8), (10, 12), (13, 17), (18, 22), (24, 27), (28, 30)]


class Team:
    """Each public method is one thing that can happen, and says whether it did."""

    def __init__(self, seed, overlap):
        self.random = Random(seed)
        layer = make_layer(names="ABCDE", overlap=overlap)
        add(layer, *({"id": f"n{number}", "text": TEXT} for number in range(4)))
        self.annotators = [member(layer, name) for name in "ab"]
        self.judge = member(layer, "judge", Role.ADJUDICATOR)

    @property
    def layer(self):
        return layers.find(projects.find("notes"), None)

    def submit(self):
        mine = queue.next_annotation(layer=self.layer, user=self.random.choice(self.annotators))
        return self._save(mine)

    def revise(self):
        return self._save(self._any(Annotation.objects.filter(state="submitted")))

    def send_back(self):
        if mine := self._any(Annotation.objects.filter(state="submitted")):
            reviews.send_back(annotation=mine, comment="again", by=self.judge)
        return mine

    def decide(self):
        layer = self.layer
        if conflict := self._any(layer.conflicts.filter(open=True)):
            readings = [each.spans for each in conflicts.readings_of(conflict, layer.label_set)]
            answer = self.random.choice([*readings, [], self._spans()])
            decisions.decide(conflict=conflict, spans=answer, by=self.judge)
        return conflict

    def edit(self):
        layer = self.layer
        task = self._any(layer.tasks.all())
        removed = list(gold.of_tasks(layer, [task.id])[task.id])[:1]
        return decisions.edit(task=task, removed=removed, added=self._spans()[:1], by=self.judge)

    def undo(self):
        step = self._any(Action.objects.filter(decisions__undone=False))
        return step and steps.undo(step=step, by=self.judge)

    def merge(self):
        labels = self.layer.label_set.current
        if len(labels) > 2:
            label, into = self.random.sample(labels, 2)
            return merging.merge(label=label, into=into)
        return None

    def retokenize(self):
        change = retokenizing.TextChange(tokenizer=self.random.choice(["whitespace", "words"]))
        return jobs.run_here(retokenizing.new_job(project=self.layer.project, change=change))

    def _any(self, rows):
        return self.random.choice(list(rows.order_by("id")) or [None])

    def _save(self, mine):
        if mine:
            spans = self._spans()
            annotations.save(annotation=mine, revision=mine.revision, spans=spans, submit=True)
        return mine

    def _spans(self):
        layer, spans = self.layer, set()
        for _ in range(self.random.randint(0, 3)):
            first = self.random.randrange(len(WORDS) - 1)
            end = WORDS[first + self.random.choice([0, 0, 1])][1]
            spans.add(Span(WORDS[first][0], end, self.random.choice(layer.label_set.current).name))
        return sorted(spans) if layer.overlap else [group[0] for group in clusters(sorted(spans))]


def check(layer):
    for task_id, record in records.stream(layer, parts=records.Part.WORK):
        work = {each.annotator: each.spans for each in record.submitted()}
        outcome = settle(work, wanted=record.wanted, rulings=record.decisions)
        assert gold.of_tasks(layer, [task_id])[task_id] == outcome.gold
        waiting = layer.conflicts.filter(task_id=task_id, open=True).values_list("start", "end")
        assert sorted(waiting) == sorted((each.start, each.end) for each in outcome.disputes)
        assert layer.tasks.get(id=task_id).open_conflicts == len(outcome.disputes)
        assert (record.spans is not None) == (len(work) >= record.wanted and not outcome.disputes)
        assert layer.overlap or first_overlap(outcome.gold) is None


@pytest.mark.parametrize("overlap", [False, True], ids=["flat", "nested"])
@pytest.mark.parametrize("seed", [1, 2])
def test_gold_equals_a_recomputation_after_every_change(db, seed, overlap, monkeypatch):
    monkeypatch.setattr(evidence, "SHORT", 0)  # so a decision settles only the part around it
    team, happened = Team(seed, overlap), Counter()
    odds = {"submit": 4, "revise": 3, "decide": 6, "edit": 2, "undo": 2}
    odds |= {"send_back": 1, "merge": 1, "retokenize": 1}
    for name in team.random.choices(list(odds), odds.values(), k=90):
        with suppress(InputError):  # a refusal must leave everything as consistent as it was
            happened[name] += bool(getattr(team, name)())
        check(team.layer)
    assert all(happened[name] for name in odds), happened
