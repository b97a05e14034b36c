"""The frame of the Annotate screen."""

import re
from pathlib import Path
from posixpath import dirname, normpath

from django.conf import settings

from annotation.models import Annotation
from annotation.views.pages import layer_url
from tests.building import add, member


def imported_by(module):
    source = Path(settings.STATICFILES_DIRS[0], module).read_text()
    paths = re.findall(r'^import [^;]*from "(.+)";', source, re.MULTILINE)
    direct = {normpath(f"{dirname(module)}/{path}") for path in paths}
    return direct.union(*map(imported_by, direct))


def test_it_leases_nothing_and_preloads_exactly_the_modules_that_it_imports(layer, client):
    add(layer, "in Oslo")
    client.force_login(member(layer, "a1"))
    html = client.get(layer_url("annotate", layer)).text
    preloaded = re.findall(r'rel="modulepreload" href="[^"]*?/(js/[^"]+)"', html)
    assert set(preloaded) == imported_by("js/annotate/page.js")
    assert not Annotation.objects.exists()
