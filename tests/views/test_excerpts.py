import html
import re

from django.template import Context, Template
from hypothesis import given
from hypothesis import strategies as st

from tagging.spans import Span


def draw(text, spans, options=""):
    template = Template(f"{{% excerpt text spans {options} %}}")
    return template.render(Context({"text": text, "spans": spans}))


def test_markup_in_text_and_labels_stays_text():
    assert draw("<b>Ada</b>", [Span(3, 6, '"><i>')]) == (
        '&lt;b&gt;<mark class="span" data-label="&quot;&gt;&lt;i&gt;">Ada</mark>&lt;/b&gt;'
    )


def test_context_is_cut_at_whole_words():
    drawn = draw("one two three four five", [], "start=8 end=13 around=6 hit=True")
    assert drawn == '… two <mark class="hit">three</mark> four …'


@given(st.text(min_size=12), st.lists(st.tuples(st.integers(0, 7), st.integers(1, 5)), max_size=5))
def test_the_text_appears_once_however_spans_cross(text, ranges):
    drawn = draw(text, [Span(start, start + length, "A") for start, length in ranges])
    assert html.unescape(re.sub("<[^>]*>", "", drawn)) == text
    assert drawn.count("<mark") == drawn.count("</mark>") >= len(ranges)
