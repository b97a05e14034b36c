"""The whole path, on the real server and worker: import, annotate twice, adjudicate, export."""

import json
import re

from playwright.sync_api import expect

from tests.browser.desk import Desk
from tests.building import PASSWORD

POLICY = "Policy ZX-47 was renewed on 18 June."
NOTE = "\U0001f469\u200d\U0001f4bb Dr. Mira Berg rang.\r\n\r\nShe left Oslo \U0001f600 for Riga."
PHONED = "Washington called."
EXPECTED = """\
-DOCSTART-\tO

Policy\tO
ZX-47\tB-POLICY_ID
was\tO
renewed\tO
on\tO
18\tB-DATE
June\tI-DATE
.\tO

-DOCSTART-\tO

\U0001f469\u200d\U0001f4bb\tO
Dr.\tO
Mira\tB-PERSON
Berg\tI-PERSON
rang\tO
.\tO

She\tO
left\tO
Oslo\tB-PLACE
\U0001f600\tO
for\tO
Riga\tB-PLACE
.\tO

"""
KEYS = {"POLICY_ID": "1", "DATE": "2", "PERSON": "3", "PLACE": "4", "unsure": "u"}
MARKS = {
    "first": {
        POLICY: {"ZX-47": "POLICY_ID", "18 June": "DATE"},
        NOTE: {"Mira Berg": "PERSON", "Oslo": "PLACE", "Riga": "PLACE"},
        PHONED: {"Washington": "PERSON"},
    },
    "second": {
        POLICY: {"ZX-47": "POLICY_ID", "18 June": "DATE"},
        NOTE: {"Dr. Mira Berg": "PERSON", "She": "PERSON", "Oslo": "PLACE"},
        PHONED: {"Washington": "unsure"},
    },
}


def test_text_becomes_a_bio_file(installation, new_page, tmp_path):
    installation.run("user", "add", "root", "--admin", "--password-stdin", stdin=PASSWORD)
    url = installation.serve()

    def signed_in(name):
        page = new_page(base_url=url)
        page.goto("/")
        page.get_by_label("Name").fill(name)
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Sign in").click()
        return page

    admin = signed_in("root")
    start_project(admin, tmp_path / "notes.jsonl")
    for name, role in ("first", "annotator"), ("second", "annotator"), ("judge", "adjudicator"):
        words = ["user", "add", name, "--project", "claims", "--role", role, "--password-stdin"]
        installation.run(*words, stdin=PASSWORD)
    for name, marks in MARKS.items():
        annotate(signed_in(name), marks)
    adjudicate(signed_in("judge"))

    admin.get_by_role("link", name="Export", exact=True).click()
    admin.get_by_role("button", name="Export", exact=True).click()
    with admin.expect_download() as download:
        admin.get_by_role("link", name="Download", exact=True).click()
    assert download.value.path().read_bytes().decode() == EXPECTED
    expect(admin.get_by_text("is unknown, and must not pass for O")).to_be_visible()


def start_project(page, file):
    file.write_text("\n".join(json.dumps({"text": text}) for text in (POLICY, NOTE, PHONED)))
    page.get_by_role("link", name="New project").click()
    page.locator("[name=name]").fill("Claims")
    page.locator("[name=labels]").fill("POLICY_ID, DATE, PERSON, PLACE")
    page.locator("[name=annotators]").fill("2")
    page.locator("[name=name]").press("Enter")
    page.locator("#files").set_input_files(file)
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_role("link", name="Annotate 3")).to_be_visible()


def annotate(page, marks):
    page.get_by_role("link", name="Annotate 3").click()
    desk = Desk(page, None, None)
    for text, spans in marks.items():
        desk.shows(text)
        assert desk.drawn() == []  # nobody sees another's marks
        for quote, label in spans.items():
            desk.mark(text.index(quote), text.index(quote) + len(quote), KEYS[label])
        desk.press("Enter")
    expect(desk.state).to_have_text("Saved")


def adjudicate(page):
    expect(page.get_by_role("link", name="Adjudicate 4")).to_be_visible()
    page.goto("/p/claims/entities/adjudicate/?order=document")
    for phrase, key in ("Mira Berg", None), ("She", "n"), ("Riga", None), ("Washington", "u"):
        marked = page.locator("mark", has_text=re.compile(f"^{phrase}$"))
        reading = page.locator(".choice").filter(has=marked).first
        expect(reading).to_be_visible()
        page.keyboard.press(key or reading.locator("kbd").inner_text())
    expect(page.get_by_text("No conflict is waiting")).to_be_visible()
