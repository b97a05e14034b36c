"""For each call, some requests that it accepts, and the rows that those need."""

import json
import re
from typing import Any

from django.conf import settings

from annotation.api.reference import document
from annotation.domain.identity import people
from annotation.models import Job
from tagging.formats import FORMATS
from tests.building import PASSWORD, add, api_for, make_layer, run_jobs
from tests.quality import span
from tests.scene import API, LABEL, make_scene

Fields = dict[str, Any]


def prepare() -> tuple[str, dict[str, list[Fields]]]:
    """An admin's token and, by each call's name, the `path`, `query` and `body` of requests.

    The last of a call's requests is its fullest.
    """
    scene = make_scene()
    user = people.add_user(name=scene.people["annotator"].username, admin=True)
    ids = scene.ids | {"tokens": user.tokens.get().id}
    special = _other_rows(scene, api_for(user))
    given, right = _fields(scene), {}
    for path, calls in json.loads(document())["paths"].items():
        parts = {"slug": "notes", "layer": "entities"}
        parts |= {key: ids[table] for table, key in re.findall(r"([\w-]+)/\{(id|name)\}", path)}
        for method, call in calls.items():
            name = call["operationId"]
            filled = parts | ({"id": special[name]} if name in special else {})
            right[name] = [
                {
                    "path": {key: value for key, value in filled.items() if f"{{{key}}}" in path},
                    "query": {"layer": "entities"} | (fields if method == "get" else {}),
                    "body": {} if method == "get" else fields,
                }
                for fields in given.get(name, [{}])
            ]
    return people.new_token(user=user), right


def _other_rows(scene, api) -> dict[str, int]:
    """The ids for those calls that the scene's own rows are not in a state for."""
    settings.WEBHOOK_URLS = ["https://ci.invalid"]  # nothing is sent, since no worker runs
    tags = make_layer(name="tags", names=("NOUN",), kind="tokens")
    add(tags, {"text": "Oslo", "spans": [span(0, 4, "NOUN")]})
    new = {"labels": [{"name": "OLD"}, {"name": "DAY", "value_kind": "date"}]}
    retired, late = api.post(f"{API}/layers/entities/labels", new).json()
    api.delete(f"/api/v1/labels/{retired['id']}")
    skipped = api.post(f"{API}/next?layer=entities").json()["id"]
    api.post(f"/api/v1/annotations/{skipped}/skip")
    api.post(f"{API}/leakage?layer=entities")
    api.post(f"{API}/taggers?layer=entities", {"tagger": "hmm"})  # so the first can be removed
    cancelled = api.post(f"{API}/exports", {"layer": "entities"}).json()["id"]
    api.post(f"/api/v1/jobs/{cancelled}/cancel")
    run_jobs()
    assert not Job.objects.filter(state="failed").values_list("error")
    finished = scene.layer.tasks.finished().earliest("id").id
    return {
        "restore_label": retired["id"],
        "recheck_for_label": late["id"],
        "declare_label_absent": late["id"],
        "retry_job": cancelled,
        "approve_task": finished,
        "edit_gold": finished,
    }


def _fields(scene) -> dict[str, list[Fields]]:
    """A GET's query, or another call's body."""
    layer, me = scene.layer, scene.people["annotator"].username
    oslo, day = span(0, 4), span(5, 9, "DAY", value="2026-06-18")
    answers = [{"spans": [], "unknown": True}, {"spans": [span(0, 4, LABEL)]}, {"spans": [oslo]}]
    label = {"name": "NEW", "attributes": [{"name": "sure", "kind": "choice", "choices": ["y"]}]}
    plans = [{"name": "pos", "kind": "tokens"}, {"name": "more", "labels": [label]}]
    exports = [{"format": name} for name, each in FORMATS.items() if each.writes]
    exports += [{"source": source} for source in ("proposal", "suggestions", f"annotator:{me}")]
    record = json.dumps({"text": "Lima", "spans": [oslo]})
    imports = [{"text": "Lima"}, {"text": record, "format": "jsonl"}]
    imports += [{"text": "text,id\nLima,1", "format": "csv"}]
    changes = [{"normalize": ["nfkc"]}, {"tokenizer": "whitespace"}, {"abbreviations": ["Dr."]}]
    changed = {"relabel": LABEL, "trim": "Oslo", "remove": "", "recheck": "", "move": "Main"}
    bulk = [{"do": do, "to": to, "label": "LOC"} for do, to in changed.items()]
    bulk += [{"do": "mark", "to": "LOC", "q": "gold", "concordance": True}]
    taggers = [{"tagger": "frequent"}, {"tagger": "rules", "patterns": "Oslo", "label": "LOC"}]
    erased = layer.tasks.get(id=scene.ids["tasks"]).document.external_id
    return {
        "change_password": [{"current": PASSWORD, "new": f"{PASSWORD}!"}],
        "save_annotation": [{"revision": 1, "spans": [each]} for each in (oslo, day)],
        "skip_annotation": [{"reason": "Why not"}],
        "send_annotation_back": [{"comment": "Again"}],
        "offer_values": [{"quotes": [{"label": "DAY", "text": "18 June"}], "time": "2026-06-01"}],
        "decide_conflict": answers,
        "settle_suspicion": answers,
        "edit_gold": [{"removed": [oslo]}, {"added": [day]}],
        "preview_proposals": [{"above": 0.5}],
        "take_proposals": [{"above": 0.5}],
        "change_in_bulk": bulk,
        "search_documents": [{"q": "Oslo"}, {"label": "LOC"}],
        "get_concordance": [{"q": "Oslo"}],
        "list_mistakes": [{"annotator": me}],
        "list_work": [{"annotator": me}],
        "set_hidden_checks": [{"one_in": 5}],
        "create_project": [{"name": "Trips", "layer": plan} for plan in plans],
        "change_project": [{"name": "Trips"}],
        "delete_project": [{"confirm": layer.project.name}],
        "erase_document": [{"confirm": erased}],
        "add_layer": plans,
        "change_layer": [{"snap": True}, {"overlap": True}],
        "write_guidelines": [{"text": "Mark *places*."}],
        "add_labels": [{"labels": [label]}],
        "change_label": [{"value_kind": "choice", "choices": ["a", "b"]}, label],
        "merge_label": [{"into": layer.label_set.by_name["LOC"].id}],
        "create_batch": [{"batch": {"name": "Rush", "people": [me]}, "take": 2}],
        "change_batch": [{"annotators": 3}],
        "start_pilot": [{"people": [me, scene.people["admin"].username], "size": 2}],
        "add_user": [{"name": "new"}],
        "add_member": [{"name": "outsider"}],
        "change_role": [{"role": "adjudicator"}],
        "invite": [{"role": "admin"}],
        "add_webhook": [{"url": "https://ci.invalid/hooks"}],
        "upload_files": [{"file": ["Lima"]}],
        "import_files": [each | {"layer": "entities"} for each in imports],
        "preview_import": [each | {"layer": "entities"} for each in imports],
        "export_layer": exports,
        "check_export": exports,
        "make_release": [each | {"name": "v2"} for each in exports],
        "split_project": [{"test": 0.2}],
        "train_tagger": taggers,
        "pretag": [{"tagger": "frequent"}],
        "change_loop": [{"tagger": "hmm"}],
        "evaluate": [{"tagger": "frequent"}, {"tagger": f"annotator:{me}", "split": "all"}],
        "tag_text": [{"text": "Oslo gold"}],
        "cut_text": [{"text": "Dr. Ng left.", "change": change} for change in changes],
        "retokenize": changes,
        "learn_vocabulary": [{"size": 500}],
        "move_tags": [{"layer": "tags"}],
        "correct_tokens": [{"edit": "split-token", "at": 2}, {"edit": "split-sentence", "at": 5}],
    }
