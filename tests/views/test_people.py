"""Getting in, and being kept out."""

import html
import re
from datetime import timedelta

import pytest
from click.testing import CliRunner
from django.db.models import F
from django.test import Client
from django.utils import timezone

from annotation.commands import user as user_commands
from annotation.domain.annotating import queue
from annotation.domain.identity import links, logins, people
from annotation.models import Link, LoginAttempt, Role, User
from tests.building import PASSWORD, add, annotate, api_for, make_layer, member

PEOPLE = "/p/notes/entities/settings/people/"
OTHER = "quite another password"


@pytest.fixture
def root(db):
    return people.add_user(name="root", password=PASSWORD, admin=True)


def browser_of(user):
    client = Client()
    client.force_login(user)
    return client


def who(client):
    return client.get("/api/v1/account").json().get("name")


def sign_in(name, password=PASSWORD, client=None, **more):
    client = client or Client()
    client.page = client.post("/login/", {"username": name, "password": password, **more})
    return client


def use(url, client=None, password=OTHER, **fields):
    client = client or Client()
    client.page = client.post(url, {"password": password, "again": password, **fields})
    return client


def secret_on(page):
    return html.unescape(re.search(r'id="secret".*? value="(.*?)"', page.text)[1])


def test_only_the_printed_link_makes_the_first_admin(client, db):
    first, second = (links.for_first_admin().url("") for _ in range(2))
    assert "no admin yet" in client.get("/login/").text
    assert "key=" not in client.get("/login/").text
    for guess in ("/join/", "/join/?key=", f"{first}x"):
        assert use(guess, name="stranger").page.status_code == 404
    assert who(use(first, name="owner")) == "owner"
    assert use(second, name="late").page.status_code == 404
    assert list(User.objects.values_list("username", "is_admin")) == [("owner", True)]
    assert links.for_first_admin() is None
    assert "no admin yet" not in client.get("/login/").text


def test_the_first_admins_link_ends_when_a_command_makes_an_admin(db):
    url = links.for_first_admin().url("")
    people.add_user(name="root", admin=True)
    assert use(url, name="late").page.status_code == 404


def test_an_invitation_lets_one_person_in_with_its_role(layer):
    lead = browser_of(member(layer, "lead", Role.ADMIN))
    url = secret_on(lead.post(f"{PEOPLE}invite/", {"role": "adjudicator", "note": "the judge"}))
    assert "the judge" in lead.get(PEOPLE).text
    assert url.partition("=")[2] not in str(list(Link.objects.values()))
    assert "Join notes" in Client().get(url).text  # looking uses nothing up
    assert "too common" in use(url, name="new", password="password123").page.text
    assert "differ" in use(url, name="new", again="a slip of the hand").page.text
    assert who(use(url, name="new")) == "new"
    assert layer.project.memberships.get(user__username="new").role == Role.ADJUDICATOR
    assert use(url, name="second").page.status_code == 404
    assert who(sign_in("new", OTHER)) == "new"


def test_someone_with_an_account_joins_as_themselves_and_a_member_keeps_their_role(layer):
    lead, known = member(layer, "lead", Role.ADMIN), people.add_user(name="known")
    url = api_for(lead).post("/api/v1/projects/notes/invitations", {}).json()["url"]
    assert "already in this project" in browser_of(lead).post(url).text
    assert browser_of(known).post(url).url == "/p/notes/"
    roles = layer.project.memberships.values_list("user__username", "role")
    assert dict(roles) == {"lead": Role.ADMIN, "known": Role.ANNOTATOR}


def test_each_role_starts_on_its_own_screen(layer):
    starts = [
        browser_of(member(layer, role.label, role)).get("/p/notes/entities/") for role in Role
    ]
    assert [each.url.split("/")[-2] for each in starts] == ["annotate", "adjudicate", "overview"]


@pytest.mark.parametrize("end", ["expiry", "withdrawal", "demotion", "deactivation"])
def test_an_invitation_ends(layer, root, end):
    lead = member(layer, "lead", Role.ADMIN)
    made = api_for(lead).post("/api/v1/projects/notes/invitations", {"role": "admin"}).json()
    if end == "expiry":
        Link.objects.update(expires=F("expires") - timedelta(days=7))
    elif end == "withdrawal":
        browser_of(lead).post(f"{PEOPLE}invite/{made['id']}/withdraw")
    elif end == "demotion":
        people.set_role(project=layer.project, user=lead, role=Role.ADJUDICATOR)
    else:
        api_for(root).patch(f"/api/v1/users/{lead.id}", {"active": False})
    assert use(made["url"], name="new").page.status_code == 404


def test_a_projects_admin_reaches_nobodys_account(layer):
    elsewhere = make_layer("elsewhere")
    victim, lead = member(elsewhere, "victim"), member(layer, "lead", Role.ADMIN)
    add(elsewhere, {"text": "Ann", "annotations": [{"annotator": "filed", "spans": []}]})
    add(layer, {"text": "Bo", "annotations": [{"annotator": "victim", "spans": []}]})
    api, before = api_for(lead), list(User.objects.order_by("id").values())
    url = api.post("/api/v1/projects/notes/invitations", {}).json()["url"]
    for user in (victim, people.find("filed")):
        for name in (user.username, user.username.upper()):
            assert "is taken" in use(url, name=name).page.text
        assert (
            api.post("/api/v1/projects/notes/members", {"name": user.username}).status_code == 201
        )
        assert api.post(f"/api/v1/users/{user.id}/reset-link").status_code == 403
    squatter = {"name": "not-yet-here", "password": PASSWORD}
    assert api.post("/api/v1/projects/notes/members", squatter).status_code == 400
    assert list(User.objects.order_by("id").values()) == before
    assert api.get("/api/v1/projects/elsewhere").status_code == 404


def test_a_reset_link_works_once_and_ends_every_other_way_in(layer, root):
    user = member(layer, "a")
    old_login, old_token = browser_of(user), api_for(user)
    replaced = api_for(root).post(f"/api/v1/users/{user.id}/reset-link").json()["url"]
    url = secret_on(browser_of(root).post(f"/users/{user.id}/", {"reset": ""}))
    assert who(sign_in("a")) == "a"  # until it is used, nothing changes
    assert use(replaced).page.status_code == 404
    assert who(use(url)) == "a"
    assert use(url).page.status_code == 404
    assert [who(old_login), who(old_token), who(sign_in("a"))] == [None] * 3
    assert who(sign_in("a", OTHER)) == "a"


def test_changing_a_password_needs_the_old_one_and_ends_other_logins(layer):
    user = member(layer, "a")
    here, there = browser_of(user), browser_of(user)
    assert "not your current" in use("/account/", here, current="a guess").page.text
    use("/account/", here, current=PASSWORD)
    assert [who(here), who(there), who(sign_in("a", OTHER))] == ["a", None, "a"]
    back = {"current": OTHER, "new": PASSWORD}
    here.put("/api/v1/account/password", back, content_type="application/json")
    assert [who(here), who(sign_in("a"))] == ["a", "a"]


def test_guessing_is_slowed_without_locking_out_the_owner_or_the_office(layer):
    member(layer, "a"), member(layer, "colleague")
    own = sign_in("a")
    own.post("/logout/")
    stranger = sign_in("colleague")  # whose own mark is no help against another name
    stranger.post("/logout/")
    for name in ("a", "nobody"):  # and a name that does not exist is answered alike
        for _ in range(logins.MOST_GUESSES):
            assert "do not match" in sign_in(name, "a guess").page.text
        assert "too many wrong passwords" in sign_in(name, client=stranger).page.text
    assert [who(sign_in("a", client=own)), who(sign_in("colleague"))] == ["a", "colleague"]
    assert who(sign_in("a")) is None
    LoginAttempt.objects.update(time=timezone.now() - logins.WINDOW)
    assert who(sign_in("a")) == "a"


@pytest.mark.parametrize(
    ("asked", "reached"),
    [("/account/?a=1", "/account/?a=1"), ("//elsewhere.invalid/", "/"), ("logout", "/")],
)
def test_signing_in_leads_only_to_this_site(root, asked, reached):
    assert sign_in("root", next=asked).page.url == reached


def test_the_audit_lists_those_who_have_signed_in(root):
    sign_in("root", "a guess")
    assert sign_in("root").get("/audit/").text.count("User signed-in") == 1


def test_a_token_is_shown_once_stored_hashed_and_revoked(root):
    page = browser_of(root)
    token = secret_on(page.post("/account/tokens/", {"name": "nightly"}))
    script = Client(headers={"Authorization": f"Token {token}"})
    assert token not in page.get("/account/").text + str(list(root.tokens.values()))
    (listed,) = script.get("/api/v1/account/tokens").json()
    assert listed["name"] == "nightly"
    page.post(f"/account/tokens/{listed['id']}/revoke")
    assert who(script) is None


def test_deactivation_keeps_the_work_and_ends_logins_tokens_and_leases(root):
    layer = make_layer(annotators=1)
    add(layer, "one", "two")
    leaver, stayer = member(layer, "leaver"), member(layer, "stayer")
    done, held = annotate(layer, leaver), annotate(layer, leaver, submit=False)
    login, unused, token = browser_of(leaver), browser_of(leaver), api_for(leaver)
    reset, admin = links.for_reset(user=leaver, by=root).url(""), browser_of(root)
    assert queue.next_annotation(layer=layer, user=stayer) is None

    admin.post(f"/users/{leaver.id}/", {"active": "false"})
    assert [who(login), who(token), who(sign_in("leaver")), who(use(reset))] == [None] * 4
    assert queue.next_annotation(layer=layer, user=stayer).task_id == held.task_id
    assert leaver.annotations.get(state="submitted", task__state="done") == done

    admin.post(f"/users/{leaver.id}/", {"active": "true"})
    assert [who(unused), who(token), who(sign_in("leaver"))] == [None, None, "leaver"]


def test_an_admin_cannot_shut_themselves_out(root):
    for change in ({"admin": False}, {"active": False}):
        assert api_for(root).patch(f"/api/v1/users/{root.id}", change).status_code == 400
    assert list(people.admins()) == [root]


def test_the_users_page_takes_no_more_queries_for_more_users(
    layer, root, django_assert_max_num_queries
):
    for number in range(60):
        member(layer, f"user {number}")
    admin = browser_of(root)
    with django_assert_max_num_queries(9):
        assert "1 to 50 of " in admin.get("/users/").text
    assert admin.get("/users/?q=ER 59").text.count("Deactivate user") == 1


def test_the_commands_invite_reset_and_deactivate(layer, monkeypatch):
    monkeypatch.setattr(user_commands, "open_database", lambda: None)

    def run(*words, status=0):
        done = CliRunner().invoke(user_commands.command, words)
        assert done.exit_code == status, done.output
        return done.output.strip()

    assert who(use(run("invite", "notes", "--role", "admin"), name="new")) == "new"
    assert layer.project.memberships.get().role == Role.ADMIN
    assert who(use(run("reset", "new"), password=PASSWORD)) == "new"
    run("deactivate", "new")
    assert "deactivated" in run("reset", "new", status=1)
    run("deactivate", "new", "--undo")
    assert who(sign_in("new")) == "new"
