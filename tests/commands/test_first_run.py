"""The real server, from an empty home."""

import re
import subprocess
import sys

import httpx
import standardwebhooks

from tests.building import PASSWORD
from tests.installation import ROOT, wait_for
from tests.serving import QuietHandler, serving


def post_form(browser, url, **fields):
    token = re.search(r'name="csrf-token" content="(\w+)"', browser.get(url).text)[1]
    return browser.post(url, data=fields | {"csrfmiddlewaretoken": token})


def test_the_printed_link_leads_to_the_manuals_script_and_a_webhook(installation, tmp_path):
    got = []

    class Receiver(QuietHandler):
        def do_POST(self):
            got.append((self.content(), dict(self.headers)))
            self.send_response(204)
            self.end_headers()

    with serving(Receiver) as receiver:
        installation.env["GOLDSPAN_WEBHOOK_URLS"] = receiver.url
        url = installation.serve()
        link = re.search(r"\S+key=\S+", (tmp_path / "home-0.log").read_text())[0]
        browser = httpx.Client(base_url=url, timeout=60)
        post_form(browser, link, name="first", password=PASSWORD, again=PASSWORD)
        token = re.search(r"gs_[\w-]+", post_form(browser, "/account/tokens/", name="a").text)[0]

        script = re.search(r"```python\n(.*?)```", (ROOT / "docs/api.md").read_text(), re.S)[1]
        env = installation.env | {"GOLDSPAN_URL": url, "GOLDSPAN_TOKEN": token}
        subprocess.run([sys.executable, "-c", script], env=env, cwd=tmp_path, check=True)
        assert (tmp_path / "trips.conll").read_text().split() == [
            *("She", "O", "flew", "O", "to", "O", "Oslo", "B-CITY", ".", "O"),
            *("Lima", "B-CITY", "was", "O", "warm", "O", ".", "O"),
        ]

        assert installation.json("user", "invite", "trips")["url"].startswith(f"{url}/join/")

        browser.headers["Authorization"] = f"Token {token}"
        hook = browser.post("/api/v1/projects/trips/webhooks", json={"url": receiver.url}).json()
        browser.post("/api/v1/projects/trips/releases", json={"name": "v1"})
        message = standardwebhooks.Webhook(hook["secret"]).verify(*wait_for(lambda: got)[0])
        assert message["data"]["release"]["name"] == "v1"


BEHIND_A_PROXY = """
import django
from django.core.management import call_command
from django.test import Client

django.setup()
call_command("check", deploy=True, fail_level="WARNING")
proxied = Client(headers={"Host": "notes.invalid", "X-Forwarded-Proto": "https"}).get("/api/v1/")
assert proxied.status_code == 200 and "max-age" in proxied["Strict-Transport-Security"]
direct = Client(headers={"Host": "127.0.0.1:8000"})
assert direct.get("/login/").url == "https://notes.invalid/login/"
assert direct.get("/health").status_code != 301
"""


def test_with_an_https_address_djangos_deployment_checks_are_clean(installation):
    env = installation.env | {"GOLDSPAN_URL": "https://notes.invalid"}
    env.pop("DJANGO_ALLOW_ASYNC_UNSAFE", None)  # which the browser tests set
    done = subprocess.run([sys.executable, "-c", BEHIND_A_PROXY], env=env, capture_output=True)
    assert b"no issues (0 silenced)" in done.stdout and not done.returncode, done.stderr.decode()
