"""Only the studio's own page, with the launch token, is served."""

import re

import pytest
from studios import Studio


@pytest.fixture(scope="module")
def studio(tmp_path_factory):
    with Studio(tmp_path_factory.mktemp("home")) as studio:
        yield studio.start()
    assert studio.errors == ""


def shake_hands(studio, target, headers):
    """The status with which a socket is opened or refused."""
    opening = {
        "Connection": "Upgrade",
        "Upgrade": "websocket",
        "Sec-WebSocket-Version": "13",
        "Sec-WebSocket-Key": "A" * 22 + "==",
    }
    return studio.fetch(target, headers=opening | headers).status


def test_the_page_is_private_and_never_cached(studio):
    page = studio.fetch(studio.address("/"))
    assert page.status == 200
    assert page.headers["Cache-Control"] == "no-store"
    assert page.headers["Referrer-Policy"] == "no-referrer"
    assert page.headers["X-Content-Type-Options"] == "nosniff"
    policy = page.headers["Content-Security-Policy"]
    assert "default-src 'self'" in policy
    assert "frame-ancestors 'none'" in policy


def test_the_bundle_needs_no_token_and_leads_nowhere_else(studio):
    script = re.search(r'src="(/assets/[^"]+)"', studio.fetch(studio.address("/")).body.decode())[1]
    reply = studio.fetch(script)
    assert (reply.status, reply.headers.get_content_type()) == (200, "text/javascript")
    for target in ("/assets/../index.html", "/assets/%2e%2e/%2e%2e/guard.py", "/assets/"):
        assert studio.fetch(target).status == 404


@pytest.mark.parametrize("query", ["", "?token=", "?token=wrong", "?token=%C3%A9%FF"])
def test_everything_else_needs_the_token(studio, query):
    page = studio.fetch(f"/{query}")
    assert page.status == 403
    assert b"Use the whole link" in page.body
    assert studio.token.encode() not in page.body
    assert studio.fetch(f"/anything{query}", "POST", b"").status == 403
    assert shake_hands(studio, f"/socket{query}", {}) == 403


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("Host", "cats.invalid:{port}"),
        ("Host", "localhost.cats.invalid"),
        ("Host", "localhost:{port}@cats.invalid"),
        ("Origin", "http://cats.invalid"),
        ("Origin", "http://127.0.0.1:1"),
        ("Origin", "null"),
    ],
)
def test_other_sites_are_refused_even_with_the_token(studio, name, value):
    headers = {name: value.format(port=studio.port)}
    assert studio.fetch(studio.address("/"), headers=headers).status == 403
    assert shake_hands(studio, studio.address("/socket"), headers) == 403


@pytest.mark.parametrize("host", ["127.0.0.1:{port}", "localhost:{port}", "localhost:9000"])
def test_its_own_page_is_let_in_by_either_name_or_through_a_tunnel(studio, host):
    host = host.format(port=studio.port)
    headers = {"Host": host, "Origin": f"http://{host}"}
    assert studio.fetch(studio.address("/"), headers=headers).status == 200
    assert shake_hands(studio, studio.address("/socket"), headers) == 101


def test_the_page_loads_within_its_own_policy_and_asks_no_other_host(studio, new_page):
    studio.connect().close()
    page, asked = new_page(), []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(studio.url, wait_until="networkidle")
    page.get_by_role("heading", name="Purrform").wait_for()
    own = f"http://127.0.0.1:{studio.port}/"
    assert len(asked) > 2
    assert [url for url in asked if not url.startswith((own, f"blob:{own}", "data:"))] == []
