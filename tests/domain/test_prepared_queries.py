from datetime import timedelta

import pytest
from django.db.models import F, Q
from django.utils import timezone

from annotation.models import Action, Document, Task, User, prepared
from tests.building import add

pytestmark = pytest.mark.django_db

AWKWARD = ["100%", "%s", "it's", 'a "b" \\ c', "?", "$1", "😀"]


def columns(row):
    return {field.attname: getattr(row, field.attname) for field in row._meta.concrete_fields}


def test_objects_are_as_the_orm_gives_them_though_the_query_is_built_once(layer):
    add(layer, *(f"text {number}" for number in range(12)))
    built = []

    def build(pk):
        built.append(pk)
        return Task.objects.select_related("document__project", "tokenization").filter(id=pk)

    fetch = prepared.select(build)
    for wanted in layer.tasks.all():  # enough of them for PostgreSQL to keep a plan
        (task,) = fetch(wanted.id)
        assert columns(task) == columns(wanted) and task.tokenization is None
        assert columns(task.document.project) == columns(wanted.document.project)
    assert len(built) == 1


@pytest.mark.parametrize("constant", AWKWARD)
def test_texts_stay_texts_as_arguments_and_as_constants(layer, constant):
    add(layer, *AWKWARD)

    @prepared.select
    def either(text):
        return Document.objects.filter(Q(text=constant) | Q(text=text)).values_list("text")

    for text in AWKWARD:
        assert set(either(text)) == {(constant,), (text,)}


def test_a_collection_may_have_any_length(layer):
    add(layer, *map(str, range(prepared.FEW + 1)))
    ids = list(layer.tasks.order_by("id").values_list("id", flat=True))
    fetch = prepared.select(
        lambda among: Task.objects.filter(id__in=among).order_by("id").values_list("id")
    )
    for among in ([], ids[:1], {ids[1]}, {ids[2]: None}, ids[:2], ids[3:9], ids[1:], ids):
        assert fetch(among) == [(pk,) for pk in among]


def test_a_created_object_is_as_the_orm_reads_it(layer):
    for data in ({}, {"texts": AWKWARD}):
        made = prepared.create(Action(verb="%s", layer=layer, data=data))
        assert columns(made) == columns(Action.objects.get(id=made.id))


def test_an_update_takes_times_nones_and_expressions():
    user, then = User.objects.create(username="a"), timezone.now() - timedelta(days=3)
    change = prepared.update(
        lambda name, **new: (User.objects.filter(username=name), {"password": F("username"), **new})
    )
    for last_login in (then, None, then + timedelta(seconds=1)):
        assert change("a", last_login=last_login) == 1
        assert User.objects.get(last_login=last_login, password="a") == user
    assert change("nobody", last_login=then) == 0
