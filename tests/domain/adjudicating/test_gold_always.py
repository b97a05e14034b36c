"""Whatever happens and in whatever order, stored gold is what a recomputation gives.

GOLDSPAN_TEST_SEEDS=100 tries that many histories of each kind of layer, not one.
"""

import os
import re
from collections import Counter
from contextlib import suppress
from random import Random

import pytest

from annotation.domain.adjudicating import conflicts, decisions, evidence, gold, reviews, steps
from annotation.domain.annotating import annotations, queue
from annotation.domain.setup import layers, merging, projects
from annotation.domain.text import retokenizing, segments, token_edits
from annotation.models import Action, Annotation, Role
from tagging.errors import InputError
from tagging.spans import Span, clusters
from tests import recomputation
from tests.building import add, make_layer, member
from tests.datasets import finished, note

TEXT = "Ada Berg, of Riga, met Bo"
TOKENS = {"words": r"\w+|,", "whitespace": r"\S+"}
LAYERS = {"flat": {}, "nested": {"overlap": True}, "tokens": {"kind": "tokens"}}
ODDS = {"submit": 4, "revise": 3, "decide": 6, "edit": 2, "undo": 2}
ODDS |= {"send_back": 1, "merge": 1, "retokenize": 1}


class Team:
    """Each thing that can happen is a method, which checks that it did what it was asked."""

    def __init__(self, seed, fields):
        self.random = Random(seed)
        layer = make_layer(names="ABCDEF", **fields)
        add(layer, *({"id": f"n{number}", "text": TEXT} for number in range(3)))
        add(layer, note(TEXT, (0, 3, "A"), (4, 8, "B"), (13, 17, "C")))
        self.annotators = [member(layer, name) for name in "ab"]
        self.judge = member(layer, "judge", Role.ADJUDICATOR)
        self.ids = dict(layer.labels.values_list("name", "id"))
        self.heirs = {pk: pk for pk in (None, *self.ids.values())}
        self.sent = {}  # the spans of each annotation
        self.tokenizer = "words"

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
            assert Annotation.objects.get(id=mine.id).state == "draft"
        return mine

    def decide(self):
        layer = self.layer
        if conflict := self._any(layer.conflicts.filter(open=True)):
            readings = [each.spans for each in conflicts.readings_of(conflict, layer.label_set)]
            answer = self.random.choice([*readings, [], self._spans(conflict.task)])
            decisions.decide(conflict=conflict, spans=answer, by=self.judge)
            self._check_gold(conflict.task, has=answer, lacks=sum(readings, ()))
        return conflict

    def edit(self):
        layer = self.layer
        task = self._any(layer.tasks.all())
        removed, added = list(gold.of_tasks(layer, [task.id])[task.id])[:1], self._spans(task)[:1]
        step = decisions.edit(task=task, removed=removed, added=added, by=self.judge)
        self._check_gold(task, has=added, lacks=removed)
        return step

    def undo(self):
        standing = Action.objects.filter(decisions__undone=False)
        if step := self._any(standing):
            is_last = step == standing.latest("id")  # so that nothing can be built on it
            steps.undo(step=step, by=self.judge)
            assert step.decisions.filter(undone=True).exists()
            assert not (is_last and step.decisions.filter(undone=False).exists())
        return step

    def merge(self):
        labels = self.layer.label_set.current
        if len(labels) == 2:
            return None
        label, into = self.random.sample(labels, 2)
        assert merging.merge(label=label, into=into).state == "done"
        self.heirs = {pk: into.id if heir == label.id else heir for pk, heir in self.heirs.items()}
        return label

    def retokenize(self):
        (self.tokenizer,) = TOKENS.keys() - {self.tokenizer}
        change = retokenizing.TextChange(tokenizer=self.tokenizer)
        had = {task.id: segments.of_task(task).tokens for task in self.layer.tasks.all()}
        finished(retokenizing.new_job(project=self.layer.project, change=change))
        if self.layer.token_tags:
            finished(token_edits.look_again.new(layer=self.layer))
        tokens = [found.span() for found in re.finditer(TOKENS[self.tokenizer], TEXT)]
        for task in self.layer.tasks.all():
            has = segments.of_task(task).tokens
            assert has == tokens or task.state in ("open", "disputed")
            if task.layer.token_tags and has != had[task.id]:
                assert set(task.gold.values_list("start", "end")) <= set(tokens)
        return change

    def check(self):
        layer = self.layer
        assert recomputation.heirs(layer) == self.heirs
        for pk, packed in Annotation.objects.filter(id__in=self.sent).values_list("id", "spans"):
            stored = recomputation.spans_in(packed, self.heirs)
            assert {span[:3] for span in stored} == {row[:3] for row in self._rows(self.sent[pk])}
        recomputation.check(layer)

    def _check_gold(self, task, *, has, lacks):
        stored = set(task.gold.values_list("start", "end", "label", "unknown"))
        assert stored & self._rows([*has, *lacks]) == self._rows(has)

    def _rows(self, spans):
        return {(s.start, s.end, self.heirs[self.ids[s.label]], s.unknown) for s in spans}

    def _any(self, rows):
        return self.random.choice(list(rows.order_by("id")) or [None])

    def _save(self, mine):
        if mine:
            partner = mine.task.annotations.exclude(id=mine.id).filter(id__in=self.sent).first()
            agrees = partner and self.random.random() < 0.3
            spans = self.sent[partner.id] if agrees else self._spans(mine.task)
            annotations.save(annotation=mine, revision=mine.revision, spans=spans, submit=True)
            assert Annotation.objects.get(id=mine.id).state == "submitted"
            self.sent[mine.id] = spans
        return mine

    def _spans(self, task):
        layer, words, spans = self.layer, segments.of_task(task).tokens, {}
        for _ in range(self.random.randint(0, 3)):
            first = self.random.randrange(len(words) - 1)
            last = first + (not layer.token_tags and self.random.random() < 0.3)
            place = (
                words[first][0],
                words[last][1],
                self.random.choice(layer.label_set.current).name,
            )
            spans[place] = Span(*place, unknown=self.random.random() < 0.1)
        found = sorted(spans.values())
        return found if layer.overlap else [group[0] for group in clusters(found)]


@pytest.mark.parametrize("kind", LAYERS)
@pytest.mark.parametrize("seed", range(int(os.environ.get("GOLDSPAN_TEST_SEEDS", 1))))
def test_gold_equals_a_recomputation_after_every_change(db, seed, kind, monkeypatch):
    monkeypatch.setattr(evidence, "SHORT", 0)  # so a decision settles only the part around it
    team, happened = Team(f"{kind} {seed}", LAYERS[kind]), Counter()
    for name in team.random.choices(list(ODDS), ODDS.values(), k=130):
        with suppress(InputError):  # a refusal must leave everything as consistent as it was
            happened[name] += bool(getattr(team, name)())
        team.check()
    assert seed or all(happened[name] > 1 for name in ODDS), happened
