"""A small project with some of everything in its past. Its annotators are simulated."""

from annotation.domain.adjudicating import proposals
from annotation.domain.background import jobs
from annotation.domain.exporting import releases
from annotation.domain.exporting.selection import ExportOptions
from annotation.domain.quality import suspicions
from annotation.domain.setup import layers, merging
from annotation.domain.taggers import evaluation, pretagging, training
from annotation.domain.taggers.options import TrainingOptions
from annotation.domain.text import playground
from annotation.models import Role
from tagging.spans import Span
from tests.building import add, annotate, api_for, make_layer, member, run_jobs
from tests.datasets import export, finished, note
from tests.disputes import marked, span

RARE = "Zyxwvutsky"  # occurs only in the document "secret"


def lived_in(project="notes", people=("ann", "bob"), city="Oslo"):
    """Gives its layer."""
    layer = make_layer(project, names=("PER", "LOC", "ORG", "FIRM"))
    ann, bob = (member(layer, name) for name in people)
    judge = member(layer, "judge", Role.ADJUDICATOR)
    layers.main_batch(layer).people.add(ann, bob)
    gold = (0, 3, "PER"), (8, 8 + len(city), "LOC")
    add(layer, *(note(f"Ada saw {city} {n}", *gold, id=n) for n in "abcd"))
    _publish(layer, "before")

    ada, rare = span(0, 3), span(8, 18, comment=f"Is {RARE} a name?")
    disputed = [
        marked(f"Ada met {RARE} 🙂", "secret", ann=[ada, rare], bob=[ada]) | {"meta": {"z": RARE}},
        *(marked("Ada met Bo", f"n{n}", ann=[ada, span(8, 10)], bob=[ada]) for n in range(3)),
    ]
    add(layer, *disputed, note(f"{RARE} again", (0, 99, "PER")), {"id": "late", "text": "Acme"})
    add(layer, note("Acme", (0, 4, "ORG"), id="late") | {"meta": {"b": 1.5, "a": None}})
    add(layer, "Acme hired Cy", "Cy left Rome", "Di is at Acme")
    annotate(layer, ann, Span(0, 4, "FIRM"), Span(11, 13, "PER"))
    annotate(layer, bob, Span(0, 4, "FIRM"))
    annotate(layer, ann, Span(0, 2, "PER"), submit=False)
    add(layer, note("Cy left Rome", (8, 12, "LOC")), use="suggestions")
    for conflict in layer.conflicts.filter(task__document__external_id__in=["secret", "n0"]):
        answer = {"spans": [span(conflict.start, conflict.end)], "reason": "A surname."}
        decided = api_for(judge).put(f"/api/v1/conflicts/{conflict.id}/decision", answer)
        assert decided.status_code == 200, decided.content
    by_name = layer.label_set.by_name
    merging.merge(label=by_name["FIRM"], into=by_name["ORG"])
    layer.forget_labels()
    first = layer.tasks.order_by("id")[0]
    doubt = suspicions.Found(
        first.id, "Ada", 0, 3, [Span(0, 3, "PER")], [Span(0, 3, "ORG")], 0.9, "Odd."
    )
    suspicions.replace(layer, "tagger", [doubt])
    proposals.refresh(layer)
    _publish(layer, "after")
    finished(pretagging.new_job(layer=layer))
    mistakes = evaluation.EvaluationOptions(tagger="hmm-1", split="all")
    finished(evaluation.new_job(layer=layer, chosen=mistakes))
    jobs.run_here(playground.learn_vocabulary.new(project=layer.project, params={"size": 400}))
    export(layer, "jsonl")
    run_jobs()
    return layer


def _publish(layer, name):
    finished(training.new_job(layer=layer, chosen=TrainingOptions(tagger="hmm")))
    finished(releases.new_job(layer=layer, name=name, options=ExportOptions("jsonl")))


def exports_of(layer):
    """All that the layer holds, as files."""
    sources = ("gold", "suggestions", "annotator:ann")
    return [export(layer, "jsonl", source=source)[0] for source in sources] + [export(layer)[0]]
