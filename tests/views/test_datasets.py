import io
import re

import pytest

from annotation.domain.exporting import exports, splits
from annotation.domain.importing import uploads
from annotation.models import Document, Job, Layer, Release, Role, User
from tests.building import add, make_layer, member, run_jobs
from tests.datasets import POLICY, jsonl, note

PAGES = "/p/notes/entities"
NESTED = note("Bank of Riga", (0, 12, "ORG"), (8, 12, "LOC"), id="<bank>")


@pytest.fixture
def layer(db, client):
    layer = make_layer(overlap=True)
    client.force_login(member(layer, "admin", Role.ADMIN))
    return layer


def page(client, path, **options):
    response = client.get(path, **options)
    assert response.status_code == 200
    return response.content.decode()


def paste(client, text):
    return client.post(f"{PAGES}/import/", {"text": text})["Location"]


def test_pasted_text_keeps_the_line_ends_that_were_typed(client, layer):
    for text in ("one\r\ntwo", "<b>three</b>"):
        client.post(preview := paste(client, text))
        assert "<b>three" not in page(client, preview)
    client.post(paste(client, "four\r\nfive"), {"format": "lines"})
    run_jobs()
    texts = [each.text for each in Document.objects.order_by("id")]
    assert texts == ["one\ntwo", "<b>three</b>", "four", "five"]


def test_the_preview_draws_spans_names_faults_and_stores_nothing(client, layer):
    preview = paste(client, jsonl(POLICY, note("ab", (0, 9, "X"))))
    shown = page(client, preview)
    assert re.findall(r'class="span c\d+" data-label="(\w+)">([^<]+)', shown) == [
        ("POLICY_ID", "ZX-47"),
        ("DATE", "18 June"),
    ]
    assert "ends past the text" in shown
    assert "There is no encoding" in page(client, preview + "?encoding=nonsense")
    assert (Document.objects.count(), layer.labels.count(), Job.objects.count()) == (0, 3, 0)


def test_bare_text_leads_on_to_lines_and_then_to_labels(client, layer):
    assert "line by line" not in page(client, paste(client, "one\n"))
    preview = paste(client, "one\ntwo")
    assert f'href="{preview}?format=lines">read it line by line' in page(client, preview)
    report = client.post(preview, {"layer": "new"})["Location"]
    run_jobs()
    assert 'href="/p/notes/new/settings/">Add labels' in page(client, report)


def test_the_preview_cuts_no_span_or_word_short(client, layer):
    text = "word " * 78 + "Bank of Riga and Oslo " + "word " * 9
    assert ">Bank of Riga</mark> <" in page(
        client, paste(client, jsonl(note(text, (390, 402, "ORG"))))
    )
    assert "word Bank of <" in page(client, paste(client, jsonl(note(text))))


def test_files_named_for_splits_are_listed_and_go_to_them(client, layer):
    names = ["NCBItrainset.jsonl", "en-ud-dev.jsonl", "latest.jsonl", "test_2.jsonl"]
    files = [(name, io.BytesIO(jsonl(note(name)).encode())) for name in names]
    files.append(("valid.conll", io.BytesIO(b"Oslo\tB-LOC\n")))
    upload = uploads.keep(files, by=User.objects.get(username="admin"))
    preview = f"{PAGES}/import/uploads/{upload}/"
    shown = page(client, preview)
    assert "Read as Goldspan JSONL and CoNLL." in shown
    assert '<option value="named" selected>' in shown
    assert "<td>train</td>" in shown
    assert "<td>train</td>" not in page(client, f"{preview}?split=")
    client.post(preview, {"split": "named"})
    run_jobs()
    splits = Document.objects.order_by("id").values_list("split", flat=True)
    assert list(splits) == ["train", "dev", "", "test", "dev"]


def test_a_long_report_counts_its_causes_and_links_to_the_documents(client, layer):
    spaced = [note(f"to Oslo {n}", (2, 7, "LOC"), id=f"n {n}") for n in range(13)]
    twice = note("Oslo", (0, 4, "LOC"), (0, 4, "LOC"))
    report = client.post(paste(client, jsonl(twice, *spaced)))["Location"]
    run_jobs()
    shown = page(client, report)
    causes = re.findall(r"<b>(\d+)</b> like this</td>\s*<td[^>]*>(\w+)", shown)
    assert causes == [("13", "Trimmed"), ("1", "Kept")]
    assert f'href="{PAGES}/documents/?q=n%2012"' in shown


def test_token_tags_go_to_a_layer_of_their_own_unless_one_is_named(client, layer):
    client.post(paste(client, "1\tGo\t_\tVERB\t_\t_\t_\t_\t_\t_\n"), {"format": "conllu"})
    run_jobs()
    assert Layer.objects.get(name="pos").tasks.count() == 1


def test_a_report_is_paged_and_an_interrupted_import_can_be_completed(client, layer):
    report = client.post(paste(client, jsonl(POLICY) + "{\n" * 60), {"split": "dev"})["Location"]
    Job.objects.update(state="cancelled")
    shown = page(client, report)
    assert "was interrupted" in shown
    again = re.search(r'href="([^"]+)">Complete it', shown)[1].replace("&amp;", "&")
    assert "split=dev" in again
    report = client.post(again, {"split": "dev"})["Location"]
    run_jobs()
    assert [page(client, f"{report}?page={n}").count(".txt:") for n in (1, 2)] == [50, 10]


def test_the_export_page_says_beforehand_what_cannot_be_expressed(client, layer):
    add(layer, POLICY, NESTED, "unfinished")
    shown = page(client, f"{PAGES}/export/")
    task = layer.tasks.get(document__external_id="<bank>")
    assert re.search(rf'<a href="{PAGES}/documents/{task.id}/?">&lt;bank&gt;</a>', shown)
    assert "<b>1</b><span>left out: unfinished" in shown
    assert "overlaps “Riga”" not in page(
        client, f"{PAGES}/export/?format=jsonl&scheme=io&unknown=mask"
    )
    assert "has no label" in page(client, f"{PAGES}/export/?label=NONE")


def test_the_export_page_offers_proposals_for_conflicts_and_the_release_says_so(client, layer):
    marks = [{"start": 0, "end": 4, "label": "LOC"}]
    works = [{"annotator": "a", "spans": marks}, {"annotator": "b", "spans": []}]
    add(layer, {"text": "Oslo", "annotations": works})
    way = re.search(r'href="([^"]+)">take the best proposal', page(client, f"{PAGES}/export/"))[1]
    assert way == f"{PAGES}/export/?source=proposal"
    client.post(f"{PAGES}/export/", {"source": "proposal", "do": "release", "name": "v1"})
    run_jobs()
    assert "proposal, not gold" in page(client, f"{PAGES}/export/releases/")


def test_a_large_layer_is_checked_by_a_worker_and_the_page_follows(client, layer, monkeypatch):
    monkeypatch.setattr(exports, "SMALL_TASKS", 1)
    add(layer, POLICY, NESTED)
    follow = re.search(r'hx-get="([^"]+follow=\d+)"', page(client, f"{PAGES}/export/"))[1]
    run_jobs()
    assert "overlaps “Riga”" in page(client, follow, headers={"HX-Request": "true"})


def test_the_documents_screens_filters_reach_exports_and_releases(client, layer):
    add(layer, POLICY, note("other"), note("test", split="test"))
    shown = page(client, f"{PAGES}/export/?label=DATE&split=none&page=2")
    assert shown.count('<input type="hidden" name="label" value="DATE">') == 2
    client.post(f"{PAGES}/export/", {"split": "none", "do": "release", "name": "v1"})
    done = client.post(f"{PAGES}/export/", {"label": "DATE"})["Location"]
    run_jobs()
    assert "<b>1</b><span>document<" in page(client, done)
    assert Release.objects.get().manifest["documents"] == 2
    again = client.post(f"{PAGES}/export/", {"do": "release", "name": "v1"})
    assert "never changes" in again.content.decode()


def test_a_page_shows_the_work_of_a_job_that_ends_while_it_is_drawn(client, layer, monkeypatch):
    add(layer, *(f"note {number}" for number in range(10)))
    client.post(f"{PAGES}/export/splits/")
    counts = splits.counts
    monkeypatch.setattr(splits, "counts", lambda project: (counts(project), run_jobs())[0])
    assert "Split again" in page(client, f"{PAGES}/export/splits/")


def test_the_leakage_report_is_awaited_and_quotes_the_copies(client, layer):
    add(layer, note("Rain in Oslo", split="train"), note("Rain in Oslo", split="test"))
    assert 'hx-select="#splits"' in page(client, f"{PAGES}/export/splits/")
    client.post(f"{PAGES}/export/splits/leakage")
    run_jobs()
    shown = page(client, f"{PAGES}/export/splits/")
    assert ">Rain in Oslo</td>" in shown
    assert 'hx-select="#splits"' not in shown


def test_the_screens_are_for_admins(client, layer):
    client.force_login(member(layer, "judge", Role.ADJUDICATOR))
    paths = ("import/", "import/1/", "export/", "export/1/", "export/splits/", "export/releases/")
    assert {client.get(f"{PAGES}/{path}").status_code for path in paths} == {403}
