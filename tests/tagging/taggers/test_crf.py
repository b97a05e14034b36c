import numpy as np
import pytest
from scipy.optimize import minimize as scipy_minimize

from tagging.formats import ReadOptions, read
from tagging.lbfgs import minimize
from tagging.metrics.scores import score
from tagging.taggers import learn, sentences
from tagging.taggers.features import Features
from tagging.taggers.objective import Objective, sparse_block
from tagging.taggers.sentences import UNKNOWN, Lessons
from tagging.taggers.settings import Settings
from tests.corpora import corpus
from tests.tagging.taggers.notes import TRIPS, marked, note

MASKED = [note("[Mira|PER] saw [Oslo|?]"), note("[Ines|PER] left Riga", unasked=("LOC",))]


def objective(records):
    lessons = Lessons.of(records, Settings())
    design = Features.seen_in(lessons.sentences).design(lessons.sentences)
    return Objective(lessons, [sparse_block(design, lessons)], 0.5)


@pytest.mark.parametrize("records", [TRIPS[::5], TRIPS[::5] + MASKED], ids=["whole", "masked"])
def test_the_gradient_is_that_of_finite_differences(records, monkeypatch):
    monkeypatch.setattr(sentences, "batch_tokens", lambda _: 12)
    loss, random = objective(records), np.random.default_rng(0)
    point = random.normal(0, 0.2, loss.size).astype(np.float32)
    gradient = loss(point)[1]
    for at in [*range(36), *random.choice(loss.size, 40)]:  # every transition, then features
        step = np.zeros_like(point)
        step[at] = 0.01
        slope = (loss(point + step)[0] - loss(point - step)[0]) / 0.02
        assert gradient[at] == pytest.approx(slope, abs=2e-3)


def test_descent_ends_where_scipys_does():
    loss = objective(TRIPS + MASKED)
    theirs = scipy_minimize(
        lambda point: loss(point.astype("f4")), np.zeros(loss.size), jac=True, method="L-BFGS-B"
    )
    ours = minimize(loss, loss.size, 50)
    assert loss(ours)[0] == pytest.approx(theirs.fun, rel=1e-3)


@pytest.mark.parametrize("name", ["hmm", "crf"])
def test_new_names_are_found_by_their_looks_and_company(name):
    expected = "[Tove|PER] flew to [Tartu|LOC] today."
    assert marked(learn(name, TRIPS), "Tove flew to Tartu today.") == expected


def test_the_rest_of_a_crossing_span_is_unknown():
    first, second = note("[a b|X] c d"), note("a [b c|Y] d")
    lessons = Lessons.of([note("a b c d", spans=first.spans + second.spans)], Settings())
    assert lessons.tags.tolist() == [1, 2, UNKNOWN, 0]


def test_a_long_sentence_is_cut_for_training_but_never_inside_a_span():
    lessons = Lessons.of([note("go " * 299 + "[Port Vila|LOC] " + "go " * 400)], Settings())
    assert lessons.sentences.lengths == [301, 300, 100]


def test_a_long_sentence_is_tagged_in_parts_that_cut_no_entity():
    tagger, trip = learn("crf", TRIPS), "Ada Berg flew to Port Vila today "
    for shift in range(7):  # each token of a trip gets its turn at the first cut
        text = "today " * shift + trip * 100
        found = [text[span.start : span.end] for span in tagger.tag_text(text)]
        assert found == ["Ada Berg", "Port Vila"] * 100


def test_parts_of_speech_improve_from_the_baseline_to_the_crf():
    train, test = (
        [entry.record for entry in read([corpus(f"ud-en-ewt/{name}")], ReadOptions())]
        for name in ("en_ewt-ud-dev.conllu", "en_ewt-ud-test.conllu")
    )
    frequent, hmm, crf = (
        score(zip(test, learn(name, train).tag(test), strict=True))["tokens"]["accuracy"]
        for name in ("frequent", "hmm", "crf")
    )
    assert 0.8 < frequent < hmm < crf > 0.91
