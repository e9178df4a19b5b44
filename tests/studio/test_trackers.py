"""A tracker's way through the studio's server to a page."""

import json

import numpy as np
import trackers as t

WAG = t.wag()


def follow(studio, url):
    return studio.fetch(studio.address("/api/tracker"), "POST", json.dumps({"url": url}))


def test_osc_reaches_the_page_with_its_buttons_and_frees_its_port(studio):
    client, port = studio.connect(), t.free_udp_port()
    flags = dict.fromkeys(("drawing", "recording", "playing"), False)
    status = {"tool": "", "act": "", "gears": [], "commands": [], **flags}
    client.send("attend", claims=True, status=status)
    client.look(0)

    url = f"osc://127.0.0.1:{port}"
    assert studio.fetch("/api/tracker", "POST", json.dumps({"url": url})).status == 403
    assert "not a tracker's address" in json.loads(follow(studio, "wand").body)["text"]
    assert follow(studio, f"{url}?units=cm").status == follow(studio, url).status == 204

    trigger = t.osc("/VMC/Ext/Con", 1, "ClickTrigger", 0, 0, 0, 0.0, 0.0, 0.0)
    t.send_osc(port, [*map(t.vmc, t.as_unity(WAG)), trigger])
    readings = []
    while (news := client.expect("relayed"))["link"] != "lost":
        readings += news["readings"]
    *rows, _ = ([r["stamp"] / 1000, *r["position"], *r["orientation"]] for r in readings)
    np.testing.assert_allclose(rows, WAG, atol=2e-5)
    assert [r["act"] for r in readings] == [False] * len(WAG) + [True]
    status = client.expect("tracker", where=lambda status: status["state"] == "lost")
    assert (status["name"], status["names"]) == ("Wand", ["HMD", "Wand"])

    assert follow(studio, None).status == 204
    client.expect("relayed", where=lambda news: news["link"] == "closed")
    assert studio.connect(wait=False).expect("tracker")["state"] == "off"
