import pytest

from annotation.domain.background import jobs
from annotation.domain.setup import projects
from annotation.domain.text import playground, retokenizing, token_edits
from annotation.domain.text.playground import Sample
from annotation.domain.text.retokenizing import TextChange
from annotation.domain.text.token_edits import TokenEdit
from annotation.models import Document, Role, Task
from tagging.errors import InputError
from tagging.spans import Span
from tests.building import add, annotate, api_for, make_layer, member, records_of, run_jobs
from tests.datasets import note, tagged
from tests.disputes import Judge, span

OSLO = {"text": "In Oslo, ﬁne.", "spans": [{"start": 3, "end": 7, "label": "LOC"}]}
TAGGED = {
    "text": "Go on.",
    "spans": [
        {"start": 0, "end": 2, "label": "VERB"},
        {"start": 3, "end": 5, "label": "ADV"},
        {"start": 5, "end": 6, "label": "PUNCT"},
    ],
}


def retokenize(layer, **change):
    job = retokenizing.new_job(project=projects.find("notes"), change=TextChange(**change))
    assert jobs.run_here(job).state == "done", job.error
    layer.project.refresh_from_db()
    return job.result


def words(layer):
    return [record.words() for record in records_of(layer)]


def correct(edit, at):
    token_edits.correct(document=Document.objects.get(), edit=TokenEdit(edit, at))


@pytest.fixture
def tags(db):
    return make_layer(name="pos", names=["VERB", "ADV", "PUNCT"], kind="tokens", annotators=1)


def test_a_dry_run_names_the_spans_that_would_fall_off_edges_and_changes_nothing(layer):
    add(layer, OSLO)
    effect = retokenize(layer, tokenizer="whitespace", dry_run=True)
    assert (effect["spans_off_edges"], effect["tokens_before"], effect["tokens_after"]) == (1, 5, 3)
    assert [(each["quote"], each["tokens"]) for each in effect["examples"]] == [("Oslo", ["Oslo,"])]
    assert len(retokenizing.versions(layer.project)) == 1
    assert words(layer) == [["In", "Oslo", ",", "ﬁne", "."]]


def test_a_new_version_moves_no_span_and_can_be_switched_back(layer):
    add(layer, OSLO)
    [before] = records_of(layer)
    assert retokenize(layer, normalize=["nfkc", "casefold"], tokenizer="whitespace")["version"] == 2
    [after] = records_of(layer)
    assert after.words() == ["in", "oslo,", "fine."]
    assert (after.text, after.spans) == (before.text, before.spans)
    assert retokenize(layer, version=1)["version"] == 1
    assert records_of(layer) == [before]
    assert retokenize(layer, normalize=["nfkc", "casefold"], tokenizer="whitespace")["version"] == 2


def test_a_projects_abbreviations_end_no_sentence(layer):
    add(layer, "Seen by the polh. Ward today.")
    assert len(records_of(layer)[0].sentences) == 2
    retokenize(layer, abbreviations=["polh."])
    assert len(records_of(layer)[0].sentences) == 1


def test_abbreviations_work_up_to_their_limits_and_are_refused_past_them(layer):
    def cut(*abbreviations):
        change = TextChange(abbreviations=list(abbreviations))
        return playground.cut(layer.project, Sample(f"{longest}. a", change)).words.tokens

    longest = "x" * retokenizing.LONGEST_ABBREVIATION
    assert cut(longest) == cut()
    with pytest.raises(InputError, match="limit of 100 characters"):
        cut(longest * 3)
    with pytest.raises(InputError, match="50,000 characters"):
        cut(*["pt."] * 20_000)


def test_a_span_that_fell_off_its_tokens_can_still_be_saved_in_a_snapping_layer(db):
    layer = make_layer(snap=True)
    add(layer, OSLO["text"])
    user, oslo = member(layer, "a"), Span(3, 7, "LOC")
    annotate(layer, user, oslo, submit=False)
    retokenize(layer, tokenizer="whitespace")
    with pytest.raises(InputError, match=r"“ﬁne”.*inside a token"):
        annotate(layer, user, oslo, Span(9, 12, "ORG"))
    assert annotate(layer, user, oslo, Span(0, 2, "ORG")).state == "submitted"


def test_tagged_tasks_keep_their_tokens_until_they_are_looked_at_again(tags):
    add(tags, TAGGED, {"text": "Go", "spans": TAGGED["spans"][:1]})
    assert retokenize(tags, tokenizer="whitespace", normalize=["casefold"])["tags_to_review"] == 2
    assert words(tags) == [["Go", "on", "."], ["go"]]
    assert jobs.run_here(token_edits.look_again.new(layer=tags)).result["to_review"] == 1
    assert words(tags) == [["go", "on."], ["go"]]
    task = Task.objects.get(state="review")
    assert list(task.gold.values_list("phrase", flat=True)) == ["Go"]


def test_a_task_that_only_an_adjudicator_has_tagged_keeps_its_tokens_too(tags):
    add(tags, "Go on.")
    Judge(tags).edit(Task.objects.get(), added=[span(3, 5, "VERB")])
    retokenize(tags, tokenizer="whitespace")
    assert words(tags) == [["Go", "on", "."]]


def test_corrections_belong_to_their_version(layer):
    add(layer, "ref4471x ok. Fine")
    correct("split-token", 3)
    correct("join-tokens", 11)
    correct("join-sentences", 13)
    correct("split-sentence", 9)
    [corrected] = records_of(layer)
    assert corrected.words() == ["ref", "4471x", "ok.", "Fine"]
    assert corrected.sentences == [(0, 8), (9, 17)]
    assert retokenize(layer, tokenizer="characters")["edited"] == 1
    retokenize(layer, version=1)
    assert records_of(layer) == [corrected]


def test_correcting_a_tagged_token_sends_its_document_to_review(tags):
    add(tags, TAGGED)
    correct("split-token", 1)
    task = Task.objects.get()
    assert (task.state, task.gold.count()) == ("review", 2)


def test_tokens_that_someone_is_tagging_cannot_be_changed_under_them(tags):
    add(tags, "Go on.")
    annotate(tags, member(tags, "a"), Span(0, 2, "VERB"), submit=False)
    with pytest.raises(InputError, match="still tagging"):
        correct("split-token", 1)
    assert words(tags) == [["Go", "on", "."]]


def test_a_vocabulary_is_learned_without_the_test_set_and_cuts_the_playgrounds_words(layer):
    add(layer, "low lower lowest low", {"text": "zz zz zz zz zz", "split": "test"})
    admin = api_for(member(layer, "admin", Role.ADMIN))
    admin.post("/api/v1/projects/notes/text/vocabulary", {"size": 10})
    run_jobs()
    assert playground.merges(projects.find("notes").vocabulary) == [("l", "o"), ("lo", "w")]
    cut = playground.cut(layer.project, Sample("low lows low"))
    assert [(each.text, each.start) for each in cut.subwords.units][1:3] == [("low", 4), ("s", 7)]
    assert (cut.words.tokens, cut.words.types, cut.characters.types) == (3, 2, 4)


def test_only_an_admin_of_the_installation_names_a_tokenizer_to_load(layer):
    admin = api_for(member(layer, "admin", Role.ADMIN))
    sample = {"text": "a", "subwords": "some/folder"}
    assert admin.post("/api/v1/projects/notes/text/playground", sample).status_code == 403


def test_a_token_that_a_span_splits_is_normalized_like_the_others(layer):
    add(layer, note("Straße: Oslo\u2019s Mayor", (8, 12, "LOC")))
    retokenize(layer, tokenizer="whitespace", normalize=["casefold", "quotes"])
    assert tagged(layer) == "strasse:/O oslo/B-LOC 's/O mayor/O"
