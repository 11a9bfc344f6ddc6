"""Providers, keys, masked values, pairing and the report, from the page alone."""

import re
import secrets

import pytest
from playwright.sync_api import expect
from support.browser import loaded, show
from support.delegation import start_node
from support.node import free_port
from support.provider import CUT, MODEL, Raw, Reply, delta
from support.vendors import Vendors
from support.waiting import wait_until

PHONE = {"width": 340, "height": 700}


def chat(node, text="Hi", model="any", key=None, **more):
    body = {"model": model, "messages": [{"role": "user", "content": text}], **more}
    return node.request("/v1/chat/completions", body, {"Authorization": f"Bearer {key}"} if key else None)


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def tab_to(page, control):
    expect(control).to_be_visible()
    for _ in range(30):
        if control.evaluate("element => element === document.activeElement"):
            return
        page.keyboard.press("Tab")
    pytest.fail(f"Tab does not reach {control}")


def fits(page):
    return page.evaluate(
        """() => [document.documentElement, ...document.querySelectorAll("dialog")]
            .every(element => element.scrollWidth <= element.clientWidth)"""
    )


@pytest.mark.parametrize(
    ("locale", "words"),
    [
        (
            "en",
            ["Add a provider", "Vendor", "API key", "refused the key", "takes the key", "Close", "Working"],
        ),
        ("zh-CN", ["添加服务商", "厂商", "API 密钥", "拒绝了该密钥", "并接受该密钥", "关闭", "正常"]),
    ],
)
def test_an_empty_home_gets_a_route_by_keyboard_on_a_phone(visit, new_node, cleanup, tmp_path, locale, words):
    add, vendor, key_label, refused, taken, close, working = words
    vendors, key = cleanup.enter_context(Vendors(tmp_path)), f"sk-{secrets.token_hex(20)}"
    vendors.accounts["api.moonshot.cn/v1"] = {key: None}
    node = new_node(env=vendors.env)
    (node.home / "config.yaml").unlink()
    node.start("--port", str(free_port()))
    page = visit(node, locale=locale, viewport=PHONE)
    answers, dialog, keyboard = [], page.get_by_role("dialog"), page.keyboard
    page.on("requestfinished", lambda request: answers.append(request.response()))

    tab_to(page, page.get_by_role("button", name=add))
    keyboard.press("Enter")
    expect(dialog.get_by_label(vendor)).to_be_focused()
    keyboard.type("kimi")
    expect(dialog).to_contain_text("api.moonshot.cn")
    assert fits(page) and not vendors.seen
    tab_to(page, dialog.get_by_label(key_label))
    keyboard.type("sk-wrong\n")
    expect(dialog.get_by_role("alert")).to_contain_text(refused)
    keyboard.press("ControlOrMeta+a")
    keyboard.type(f"{key}\n")
    expect(dialog.locator(".notice.good")).to_contain_text(taken)
    assert fits(page)
    keyboard.press("Enter")
    expect(dialog).to_contain_text("waystation claude")
    tab_to(page, dialog.get_by_role("button", name=close))
    keyboard.press("Enter")

    assert chat(node).status == 200 and vendors.served[-1][0] == "api.moonshot.cn/v1"
    expect(page.locator(".card h2")).to_have_text(f"kimi{working}")
    assert fits(page)
    assert key not in page.content() + "".join(answer.text() for answer in list(answers))


def test_a_provider_is_added_by_url_probed_and_made_the_default(visit, gateway, new_provider):
    second = new_provider(lambda request: Reply("From the second."))
    page = visit(gateway)
    dialog = page.get_by_role("dialog")
    press(show(page, "providers"), "Add a provider")
    dialog.get_by_label("URL", exact=True).fill(second.settings()["base_url"])
    dialog.get_by_label("API key").fill(second.settings()["api_key"])
    dialog.get_by_label("Name").fill("second")
    press(dialog, "Try the key")
    dialog.get_by_label("Model", exact=True).fill("other")
    press(dialog, "Save")
    press(dialog, "Probe it")
    expect(dialog).to_contain_text("Most cost")
    calls = len(second.requests)
    press(dialog, "Probe")
    expect(dialog).to_contain_text("failed a check that an agent needs")
    expect(dialog.locator("li", has_text="It made no tool call")).to_contain_text("Failed")
    assert len(second.requests) > calls
    press(dialog, "Close")
    assert "second" not in chat(gateway).text

    press(page, "Choose")
    dialog.get_by_label("Model", exact=True).fill("second/other")
    press(dialog, "Use it")
    expect(page.locator(".default strong")).to_have_text("second/other")
    assert "From the second." in chat(gateway, "Another conversation").text
    press(page.locator(".card", has_text="second"), "Balance")
    expect(dialog).to_contain_text("The balance is not known.")
    press(dialog, "Close")

    # Only hosted vendors have balances, so the operation's answer is scripted.
    money = [{"name": "balance", "amount": 12.5, "currency": "CNY", "resetsAt": None}]
    quotas = [{"name": "week", "leftPercent": 40, "resetsAt": "2027-03-15T12:00:00Z"}]
    balance = {"provider": "second", "key": 1, "money": money, "quotas": quotas, "unknown": None}
    page.route("**/providers.balance", lambda route: route.fulfill(json={"balances": [balance]}))
    press(page.locator(".card", has_text="second"), "Balance")
    expect(dialog.locator("dd")).to_contain_text(["12.50 CNY", "40% leftresets at Mar 1"])


def test_a_provider_is_failing_until_a_call_succeeds(visit, new_node, provider):
    closed = provider.settings(base_url=f"http://127.0.0.1:{free_port()}/v1", models={MODEL: {}})
    config = {"providers": {"lab": closed}, "retry": {"max_attempts": 1}}
    node = new_node(config).start()
    card = show(visit(node), "providers").locator(".card")
    expect(card).to_contain_text("Not tried yet")
    assert chat(node, model=MODEL).status >= 500
    expect(card.locator("h2")).to_contain_text("Failing")
    expect(card.locator(".notice")).to_contain_text("cannot be reached")
    node.configure({**config, "providers": {"lab": closed | {"max_concurrency": 7}}})
    expect(card).to_contain_text("0 of 7")
    expect(card.locator("h2")).to_contain_text("Failing")
    node.configure({**config, "providers": {"lab": provider.settings(models={MODEL: {}})}})
    wait_until(lambda: chat(node, model=MODEL).status == 200)
    expect(card.locator("h2")).to_have_text("labWorking")
    provider.script = lambda request: Raw(chunks=[delta(content="Hal"), 0.05, CUT])
    for _ in range(5):
        chat(node, "Again", model=MODEL, stream=True)
    expect(card.locator("h2")).to_contain_text("Failing")
    expect(card.locator(".notice")).to_contain_text("broke before the answer ended")


def test_a_key_is_created_refused_raised_rotated_and_revoked(visit, new_node, provider):
    provider.script = lambda request: Reply("Hello.", input_tokens=58, output_tokens=0)
    node = new_node(provider.config(models={MODEL: {"price": {"input": 10_000, "output": 1}}})).start()
    page = visit(node)
    dialog, row = page.get_by_role("dialog"), page.get_by_role("row", name="laptop")

    def shown_once():
        secret = dialog.locator("pre").inner_text()
        press(dialog, "Close")
        expect(page.locator("body")).not_to_contain_text(secret)
        return secret

    press(show(page, "keys"), "Create a key")
    expect(dialog).to_contain_text("a request that has no key is refused")
    dialog.get_by_label("Name").fill("laptop")
    dialog.get_by_label("Most dollars").fill("one")
    press(dialog, "Create")
    expect(dialog.get_by_role("alert")).to_contain_text("plain digits")
    dialog.get_by_label("Most dollars").fill("2")
    dialog.get_by_label("Expires").fill("90d")
    press(dialog, "Create")
    key, large = shown_once(), "word " * 100
    assert chat(node, key=key).status == 200
    refusal = chat(node, large, key=key)
    assert refusal.status == 402
    needed = float(re.search(r"The call needs \$(\d+\.\d+)", refusal.text)[1])
    for view in ("overview", "keys"):
        show(page, view)
        expect(row).to_contain_text("Being refused")
        expect(row).to_contain_text(f"needed ${needed:.2f}")
        expect(row.locator(".bar .bad")).to_be_visible()

    [before] = node.call("keys.listing")
    press(row, "Limit")
    dialog.get_by_label("Most dollars").fill(f"{before['spent']['usd'] + needed + 0.001:.4f}")
    press(dialog, "Save")
    expect(row).not_to_contain_text("Being refused")
    assert chat(node, large, key=key).status == 200
    assert node.call("keys.listing")[0]["expires"] == before["expires"]
    press(row, "Limit")
    dialog.get_by_label("Most dollars").fill("")
    press(dialog, "Save")
    expect(row).to_contain_text("No cap")

    press(row, "Rotate")
    press(dialog, "Rotate")
    new = shown_once()
    assert [chat(node, key=each).status for each in (key, new)] == [401, 200]
    press(row, "Revoke")
    press(dialog, "Revoke")
    expect(row).to_contain_text("revoked")
    assert chat(node, key=new).status == 401


def test_a_masked_value_is_allowed_and_the_report_is_signed(visit, gateway, provider):
    token = f"ghp_{secrets.token_hex(18)}"
    chat(gateway, f"Use {token}")
    page = visit(gateway)
    dialog, row = page.get_by_role("dialog"), page.get_by_role("row", name="github_token")
    show(page, "masked")
    expect(row).to_contain_text("Your message")
    assert token not in page.content()
    for verb, is_sent in (("Allow", True), ("Mask again", False)):
        press(row, verb)
        press(dialog, verb)
        expect(dialog).to_have_count(0)
        chat(gateway, f"{verb}: {token}")
        assert (token in str(provider.requests[-1].body)) == is_sent

    show(page, "audit").get_by_role("link", name="What left").click()
    expect(row).to_contain_text("github_token × 2")
    page.get_by_label("First day").fill("2020-01-02")
    with page.expect_download() as download:
        press(page, "Save a signed copy")
    saved = download.value.path()
    assert "since 2020-01-02" in saved.read_text()
    assert gateway.run("report", "verify", str(saved)).returncode == 0


def test_two_installations_pair_and_an_offline_peer_says_so(visit, new_node, cleanup, tmp_path):
    host, guest = new_node({"federation": {"notify": False}}).start(), start_node(cleanup, tmp_path, "bo")
    page, other = visit(host), visit(guest, locale="zh-CN")
    dialog = page.get_by_role("dialog")
    press(show(page, "peers"), "Make this a node")
    dialog.get_by_label("What peers call").fill("ada")
    dialog.get_by_label("Where peers reach it").fill(f"wss://127.0.0.1:{free_port()}")
    press(dialog, "Save")
    press(page, "Invite")
    press(dialog, "Make the invite")
    line = dialog.locator("pre").inner_text()
    press(dialog, "Close")

    press(show(other, "peers"), "加入")
    for pasted in (line[:-9], f" {line} "):
        other.get_by_label("你收到的邀请").fill(pasted)
        press(other.get_by_role("dialog"), "加入")
        if line not in pasted:
            expect(other.get_by_role("dialog").get_by_role("alert")).to_have_text(
                "邀请不完整或已被改动。请重新完整复制。"
            )
    expect(other.get_by_role("row", name="ada")).to_contain_text("ATTESTED")
    page.get_by_role("link", name="bo", exact=True).click()
    heading = loaded(page).locator("h2").first
    expect(heading).to_contain_text("ACTIVE")
    guest.stop()
    expect(heading).to_contain_text("Offline")
    expect(heading).not_to_contain_text("ACTIVE")
