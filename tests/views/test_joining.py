"""Scripts and stylesheets come with all that they import. The browser's tests run them."""

import re

import pytest

from annotation.site.joining import JOINED_URL


def test_a_script_has_each_module_once_and_before_those_that_import_it(client):
    answer = client.get(f"{JOINED_URL}js/annotate/page.js")
    assert "immutable" in answer["Cache-Control"]
    assert not re.search("^(import|export) ", answer.text, re.MULTILINE)
    made = []
    for name, is_set in re.findall(r'MODULES\["(.+?)"\]( =)?', answer.text):
        assert (name in made) != bool(is_set), name
        made += [name] if is_set else []
    assert {"js/dom.js", "js/spans/ranges.js"} < set(made)
    assert made[-1] == "js/annotate/page.js"


def test_a_stylesheets_own_rules_follow_those_that_it_imports(client):
    css = client.get(f"{JOINED_URL}css/annotate.css").text
    assert "@import" not in css
    assert css.index(".span-view {") < css.index(".label-bar {") < css.index(".desk {")


@pytest.mark.parametrize("name", ["js/none.js", "favicon.svg", "js/../js/dom.js"])
def test_other_names_are_not_found(db, client, name):
    assert client.get(JOINED_URL + name).status_code == 404
