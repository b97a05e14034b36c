import pytest
from django.template.loader import render_to_string

from annotation import wording
from annotation.views import pages
from tests.building import add


@pytest.mark.parametrize(
    ("number", "shown"),
    [("", "1 to 2 of 4+"), ("0", "3 to 4 of 4+"), ("2", "3 to 4 of 6+"), ("3", "5 to 6 of 7")],
)
def test_a_long_list_is_counted_only_some_way_past_the_page(layer, rf, monkeypatch, number, shown):
    monkeypatch.setattr(pages, "MOST_SHOWN", 4)
    add(layer, *"abcdefg")
    request = rf.get("/", {"page": number})
    page = pages.paged(request, layer.tasks.order_by("id"), 2)
    assert f"{shown}\n" in render_to_string("pagination.html", {"page": page}, request)


def test_a_count_past_ten_thousand_is_shown_as_more():
    assert [*map(wording.capped, (7, 10_000, 10_001))] == ["7", "10,000", "10,000+"]
