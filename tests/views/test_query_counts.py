"""No page or call asks more of the database as a project grows. A new route is walked by itself."""

import re
from collections import Counter

from django.apps import apps
from django.db import connection
from django.test import Client

from annotation.domain.browsing import concordance
from annotation.views import home
from tests.growing import grow
from tests.routes import filled, routes
from tests.scene import make_scene

QUERIES = {
    "adjudicate-bulk": "above=0.5",
    "proposals": "above=0.5",
    "concordance": "q=Oslo",
    "documents": "q=Oslo",
    "mistakes": "annotator=steady",
    "quality-mistakes": "annotator=steady",
    "work": "annotator=steady",
    "quality-work": "annotator=steady",
}
DEALT = ("next-conflicts", "next-suspicions")  # lists that are asked for with POST
OWN = ("annotate", "annotate-history", "feedback", "annotation", "my-annotations", "my-feedback")
NEVER_LISTED = {"LoginAttempt", "Loop", "Outlook", "Splitting", "Vocabulary"}
BY_CHANCE = {"GoldUse"}  # hidden checks are drawn at random, and one may serve everybody


def statements_of(visitor, url, body=None):
    """How often a request sends each statement, whatever its values."""
    sent = Counter()

    def note(execute, sql, *more):
        sent[re.sub(r"(\d+|%s)(, (\d+|%s))*", "?", sql)] += 1
        return execute(sql, *more)

    with connection.execute_wrapper(note):
        answer = visitor.post(url, body, "application/json") if body else visitor.get(url)
    assert answer.status_code not in (400, 403), f"Say in QUERIES or OWN how to ask {url}"
    return sent


def walk(scene):
    owner, annotator = Client(), Client()
    owner.force_login(scene.people["owner"])
    annotator.force_login(scene.people["annotator"])
    found = {}
    for path, name, _, methods in routes():
        url = filled(path, scene.ids | {"tokens": 0})
        if name in DEALT:
            found[url] = statements_of(owner, url, {"layer": "entities", "size": 50})
        elif "GET" in methods:
            url += f"?layer=entities&{QUERIES.get(name, '')}"
            found[url] = statements_of(annotator if name in OWN else owner, url)
    return found


def rows_by_table():
    tables = apps.get_app_config("annotation").get_models()
    return Counter({table.__name__: table.objects.count() for table in tables})


def test_no_page_or_call_repeats_a_query_for_each_row(db, monkeypatch):
    monkeypatch.setattr(concordance, "FIRST_LOAD", concordance.LARGEST_LOAD)
    monkeypatch.setattr(home, "AT_ONCE", 0)  # those few have queries of their own
    scene = make_scene()
    grow(scene, "Riga")
    rows, before = rows_by_table(), walk(scene)
    grow(scene, "Bern", "Rome")
    # One more may be a list that had been empty. Two more follow the rows.
    repeated = [
        f"{url}: {more} more of {sql}"
        for url, sent in walk(scene).items()
        for sql, more in (sent - before[url]).items()
        if more >= 2
    ]
    assert not repeated, "\n".join(repeated)
    same = {table for table, count in rows_by_table().items() if count < rows[table] + 2}
    assert same - BY_CHANCE == NEVER_LISTED, "Add the new table's rows to `grow`."
