"""The frame of the Annotate screen."""

import gzip
import json
import re

from annotation.models import Annotation, Role
from annotation.views.pages import layer_url
from tests.building import add, annotate, make_layer, member


def task_in(html):
    return json.loads(re.search(r'<script id="setup"[^>]*>(.*?)</script>', html)[1])["task"]


def test_opening_it_leases_nothing(layer, client):
    add(layer, "in Oslo")
    client.force_login(member(layer, "a1"))
    assert task_in(client.get(layer_url("annotate", layer)).text) is None
    assert not Annotation.objects.exists()


def test_only_an_admin_is_offered_an_import(layer, client):
    for role in Role:
        client.force_login(member(layer, role.label, role))
        offered = "Import documents" in client.get(layer_url("annotate", layer)).text
        assert offered == (role == Role.ADMIN)


def test_only_ones_own_work_on_this_layer_comes_with_the_page(layer, client):
    text = "</script><!-- in Oslo"
    add(layer, text)
    author, other_layer = member(layer, "a1"), make_layer(project="other")
    work = annotate(layer, author)

    def given(layer, user):
        client.force_login(user)
        return task_in(client.get(layer_url("annotate", layer), {"annotation": work.id}).text)

    assert given(layer, author) == client.get(f"/api/v1/annotations/{work.id}").json()
    assert given(layer, author)["document"]["text"] == text
    assert given(layer, member(layer, "a2")) is None
    assert given(other_layer, member(other_layer, "a1")) is None


def test_a_long_document_is_gzipped_quickly_and_only_for_those_who_ask(layer, client):
    text = "Ada met Bo. " * 6000
    add(layer, text)
    client.force_login(author := member(layer, "a1"))
    url = f"{layer_url('annotate', layer)}?annotation={annotate(layer, author).id}"
    plain, packed = client.get(url), client.get(url, headers={"Accept-Encoding": "gzip"})
    assert packed.content[8] == 4  # in the header: at the fastest level
    assert (packed["Content-Encoding"], int(packed["Content-Length"])) == (
        "gzip",
        len(packed.content),
    )
    assert task_in(gzip.decompress(packed.content).decode()) == task_in(plain.text)
