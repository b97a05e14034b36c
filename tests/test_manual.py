"""What the README and the manual say can be followed."""

import re
import shlex
from random import Random

from annotation.demo.notes import write_notes
from annotation.models.packing import to_json
from tests.installation import ROOT

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("benchmarks/*/*.md")]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    links = [
        (page, (page.parent / path).resolve() if path else page, anchor)
        for page in PAGES
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text())
    ]
    broken = [
        (page.name, target.name, anchor)
        for page, target, anchor in links
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []
    assert set(ROOT.glob("docs/*.md")) <= {target for _, target, _ in links}


def test_the_readmes_commands_make_a_dataset(installation, tmp_path, monkeypatch):
    readme = (ROOT / "README.md").read_text()
    example = re.search(r"```json\n(.*)\n```", readme)[1]
    notes = [example, *map(to_json, write_notes(Random(1)))]
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes.jsonl").write_text("\n".join(notes))
    for line in re.findall(r"^goldspan (\w+ claims.*)", readme, re.M):
        installation.run(*shlex.split(line, comments=True))
    assert "Policy\tO\nZX-47\tB-POLICY_ID\n" in (tmp_path / "claims.conll").read_text()
