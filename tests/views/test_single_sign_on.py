"""Against a small OpenID Connect provider on loopback."""

import base64
import hashlib
import json
import re
import time
from urllib.parse import parse_qsl

import httpx
import pytest
from django.test import Client
from joserfc import jwt
from joserfc.jwk import ECKey, KeySet

from annotation.domain.identity import accounts, people
from annotation.domain.operating import checkup
from annotation.models import User
from tests.building import PASSWORD
from tests.serving import QuietHandler, serving

KEY, OTHER_KEY = (ECKey.generate_key(parameters={"kid": "k"}) for _ in range(2))


class Provider(QuietHandler):
    """A code is the whole grant: the challenge that it was asked with, and the signed ID token."""

    def do_GET(self):
        url = self.server.url
        metadata = {
            "issuer": url,
            "authorization_endpoint": f"{url}/authorize",
            "token_endpoint": f"{url}/token",
            "jwks_uri": f"{url}/keys",
            "id_token_signing_alg_values_supported": ["ES256"],
        }
        self.answer(200, KeySet([KEY]).as_dict(private=False) if self.path == "/keys" else metadata)

    def do_POST(self):
        form = dict(parse_qsl(self.content().decode()))
        challenge, token = form["code"].split()
        proof = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest())
        client = base64.b64decode(self.headers["Authorization"].removeprefix("Basic "))
        if (client, proof.decode().rstrip("=")) == (b"goldspan:secret", challenge):
            self.answer(200, {"access_token": "a", "token_type": "Bearer", "id_token": token})
        else:
            self.answer(400, {"error": "invalid_grant"})

    def answer(self, status, data):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(data).encode())


@pytest.fixture(scope="module")
def provider():
    with serving(Provider) as server:
        yield server


@pytest.fixture(autouse=True)
def configured(settings, provider, db):
    settings.OIDC_ISSUER = provider.url
    settings.OIDC_CLIENT_ID, settings.OIDC_CLIENT_SECRET = "goldspan", "secret"


def to_provider(client, subject, name, start="/login/oidc/", key=KEY, **changes):
    """Sign in there, and give the address that the provider sends the browser back to."""
    there, now = httpx.URL(client.get(start).url), int(time.time())
    asked = there.params
    claims = {"iss": f"http://{there.netloc.decode()}", "aud": asked["client_id"], "sub": subject}
    claims |= {"iat": now, "exp": now + 60, "nonce": asked["nonce"], "preferred_username": name}
    token = jwt.encode({"alg": "ES256", "kid": "k"}, claims | changes, key)
    grant = {"code": f"{asked['code_challenge']} {token}", "state": asked["state"]}
    return str(httpx.URL(asked["redirect_uri"], params=grant))


def signed_in_as(subject, name):
    client = Client()
    client.get(to_provider(client, subject, name))
    return client.get("/api/v1/account").json()


def test_a_newcomer_gets_an_account_with_no_rights_and_keeps_it_when_renamed(client):
    assert "Use single sign-on" in client.get("/login/").text
    assert client.get(to_provider(client, "s1", "first", "/login/oidc/?next=/new/")).url == "/new/"
    account = signed_in_as("s1", "renamed")
    assert (account["name"], account["admin"]) == ("first", False)
    assert not User.objects.get().has_usable_password()


def test_a_name_never_leads_to_an_existing_or_imported_user():
    known = [people.add_user(name="root", password=PASSWORD, admin=True)]
    known += people.named(["filed"]).values()
    for user in known:
        account = signed_in_as(f"s-{user}", user.username)
        assert account["id"] != user.id
        assert re.fullmatch(f"{user}-[0-9a-f]{{6}}", account["name"])


def test_an_account_is_connected_only_from_its_own_page(client):
    user = people.add_user(name="old", password=PASSWORD)
    client.force_login(user)
    client.get(to_provider(client, "s2", "other", "/login/oidc/?connect=guessed"))
    assert not user.identities.exists()
    client.force_login(user)
    start = re.search(r'href="(/login/oidc/\?connect=\w+)"', client.get("/account/").text)[1]
    assert "already belongs" in client.get(to_provider(client, "s2", "x", start), follow=True).text
    client.get(to_provider(client, "s3", "new", start))
    assert signed_in_as("s3", "new")["name"] == "old"
    accounts.set_active(user=user, active=False, by=None)
    assert signed_in_as("s3", "new")["code"] == "not_signed_in"


def test_an_answer_meant_for_another_browser_or_another_login_is_refused(client):
    back = httpx.URL(to_provider(Client(), "s4", "someone"))
    own_state = httpx.URL(client.get("/login/oidc/").url).params["state"]
    for url in (back, back.copy_set_param("state", own_state), "/login/oidc/done/?error=denied"):
        assert "Single sign-on failed" in client.get(str(url), follow=True).text
    assert not User.objects.exists()


@pytest.mark.parametrize(
    "wrong",
    [{"key": OTHER_KEY}, {"aud": "another"}, {"iss": "another"}, {"nonce": "old"}, {"exp": 1}],
)
def test_an_id_token_that_is_not_right_is_refused(client, wrong):
    back = to_provider(client, "s5", "someone", **wrong)
    assert "Single sign-on failed" in client.get(back, follow=True).text
    assert not User.objects.exists()


def test_the_doctor_asks_the_provider(settings):
    def finding():
        (found,) = (each for each in checkup.findings() if each.subject == "sign-on")
        return found.level, found.words

    assert finding() == ("ok", "The provider answers.")
    with serving(QuietHandler) as other:
        settings.OIDC_ISSUER = other.url
        assert finding()[0] == "problem" and "No provider answers" in finding()[1]
    settings.OIDC_CLIENT_ID = ""
    assert "GOLDSPAN_OIDC_CLIENT_ID" in finding()[1]
