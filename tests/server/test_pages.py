"""A contest played through in a real browser."""

import time
from datetime import UTC, datetime

import pytest

from judge.store.locks import right_of_way
from tests.harness import LONGER, SHORTEST, Shell, write
from tests.in_process import typed
from tests.packages import examples
from tests.proxies import reverse_proxy
from tests.server.browsing import follow, press, reload
from tests.server.serving import OPEN, PROVISIONAL, Server, arena_at

expect = pytest.importorskip("playwright.sync_api").expect

NAME = "<b>Détour"
DROP = """source => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([source], "ladder.sh"));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


def press_twice(page, name):
    """Returns how many times the form was sent."""
    page.evaluate(
        "sessionStorage.sent = 0;"
        "addEventListener('submit', (event) => { event.defaultPrevented || sessionStorage.sent++ })"
    )
    with page.expect_navigation():
        page.get_by_role("button", name=name).evaluate("each => { each.click(); each.click() }")
    return int(page.evaluate("sessionStorage.sent"))


def test_a_contest_from_joining_to_the_final_standings(new_page, tmp_path, host):
    arena = arena_at(tmp_path, f"{OPEN}\ndeadline: 2999-01-01T00:00:00Z")
    write(tmp_path, PROVISIONAL)
    with Server(arena) as server:
        page = new_page(server.url)
        page.get_by_label("Your name").fill(NAME)
        page.get_by_label("The join code").fill("open sesame")
        press(page, "Join")
        phone = new_page(page.locator("#link").inner_text())
        expect(phone.locator("footer")).to_contain_text(NAME)

        follow(page, "Task")
        expect(page.locator("header")).to_contain_text(" h left")
        expect(page.locator("main")).to_contain_text("A step replaces exactly one letter")
        expect(page.get_by_role("row", name="CPU time")).to_contain_text("5 s")
        with page.expect_download() as kit:
            page.get_by_role("link", name="Download the kit").click()
        assert kit.value.suggested_filename == "kit.zip"

        follow(page, "Entry")
        page.evaluate(DROP, "echo cat; echo '<script>alert(1)</script>'; echo '<i>' >&2")
        with right_of_way(tmp_path / ".judge", pytest.fail):  # which pauses the judging
            press(page, "Submit")
            assert page.locator("#state").get_attribute("data-state") != "done"
            page.evaluate("window.wasNotReloaded = true")
        expect(page.locator("#state")).to_have_attribute("data-state", "done")
        assert page.evaluate("window.wasNotReloaded")
        expect(page.locator(".faulty")).to_contain_text("<script>alert(1)</script>")
        expect(page.locator(".log").last).to_have_text("<i>")
        follow(page, "Entry")
        expect(page.get_by_role("alert")).to_contain_text("Submission 1 counts, and it is broken")

        page.get_by_text("Or paste your source").click()
        page.get_by_label("Source").fill(SHORTEST)
        page.get_by_role("button", name="Submit").click()
        expect(page.get_by_label("Language")).to_be_focused()
        page.get_by_label("Language").select_option(label="Shell")
        press(page, "Submit")
        expect(page.locator("#state")).to_contain_text("Accepted on 1 sample")
        follow(page, "Entry")
        expect(page.get_by_role("alert")).to_have_count(0)
        expect(page.locator(".rows li").first).to_contain_text("Submission 2 passed counts")

        server.invite("longer").judged({"a.sh": LONGER})
        follow(page, "Standings")
        expect(page.locator("#standings .who a")).to_have_text([NAME, "longer"])
        expect(page.locator(".history g")).to_have_count(2)

        follow(page, "Questions")
        page.get_by_label("Your question").fill("Is <u>zoo</u> a word?")
        assert press_twice(page, "Ask") == 1
        organiser = new_page(server.link)
        organiser.wait_for_url("**/queue")
        follow(organiser, "questions")
        organiser.get_by_label("Your answer").fill("Only if the <dictionary> has it.")
        press(organiser, "Answer")
        organiser.get_by_label("To all entrants").fill("The deadline moves.")
        press(organiser, "Announce")
        follow(organiser, "People")
        page.reload()
        expect(page.locator(".typed")).to_have_text(
            ["The deadline moves.", "Is <u>zoo</u> a word?", "Only if the <dictionary> has it."]
        )

        follow(page, "Entry")
        server.edit(f"{OPEN}\ndeadline: {datetime.now(UTC):%FT%TZ}")
        time.sleep(1)  # a deadline lasts to the end of its second
        page.evaluate(DROP, LONGER)
        press(page, "Submit")
        expect(page.get_by_role("alert")).to_contain_text("after the deadline")
        follow(page, "Entry")
        expect(page.get_by_role("button", name="Submit")).to_have_count(0)

        arena.run("--rounds", 1)
        typed(tmp_path, "publish", "site", "--reveal", "--force")
        assert page.request.get(f"{server.url}evidence.json").status == 404  # a rehearsal
        typed(tmp_path, "publish", "site", "--reveal", "--sources")
        reload(page)
        follow(page, "the final standings")
        expect(page.locator("#standings .who a")).to_have_text([NAME, "longer"])
        expect(new_page(server.url).locator(".status")).to_have_text("Final standings")
        assert "Audit passed" in typed(tmp_path, "audit", server.url).stdout


def test_a_package_by_keyboard_and_without_any_script(new_page, tmp_path, host):
    files = examples.PLAIN | {"problem.yaml": examples.NEW}  # so its time limit is derived
    write(tmp_path, {"sum.zip": examples.zipped(files), "adds.sh": examples.ADDS})
    with Server(Shell(tmp_path), "--puzzles", "sum.zip") as server:
        link = typed(tmp_path, "invite", "plain", "--puzzles", "sum.zip").stdout.split()[1]
        page = new_page(link, java_script_enabled=False)
        assert "paste it under Sign in" in page.locator("main").inner_text()
        page.get_by_label("paste it here").fill(page.url)
        press(page, "Sign in")
        page.locator("[type=file]").set_input_files(tmp_path / "adds.sh")
        for key in ("Tab", "Enter", "Tab", "Tab", "Tab"):
            page.keyboard.press(key)
        assert page.locator(":focus").inner_text() == "Submit"
        page.keyboard.press("Enter")
        expect(page.locator("#state")).to_contain_text("Accepted on 1 sample")
        page.goto(f"{server.url}task")
        expect(page.locator("main")).to_contain_text("Add the two numbers.")
        expect(page.get_by_role("row", name="CPU time")).to_contain_text("1 s")


def test_no_token_or_join_code_reaches_what_a_proxy_logs(new_page, tmp_path, host):
    def is_signed_in(page, name):
        expect(page.locator("footer")).to_contain_text(f"Signed in as {name}.")
        expect(page.locator("[name=token]")).to_have_count(0)
        return "token" not in page.url

    write(tmp_path, {"a.sh": SHORTEST})
    with reverse_proxy() as proxy, Server(arena_at(tmp_path), "--url", proxy.url) as server:
        proxy.port_behind = server.port
        organiser = new_page(server.link)
        assert is_signed_in(organiser, "organiser")
        follow(organiser, "People")
        organiser.get_by_label("One name a line").fill("first\nsecond")
        press(organiser, "Check the names")
        press(organiser, "Invite 2 entrants")
        first, second = organiser.locator("#links").input_value().split()[1::2]

        page = new_page(proxy.url)
        page.goto(first[:-1])  # only the fragment changes, here and next
        expect(page.get_by_role("alert")).to_contain_text("cut short")
        page.goto(f"{first}).")
        assert is_signed_in(page, "first")
        page.goto(first)
        assert is_signed_in(page, "first")
        page.goto(server.link)
        expect(page.locator("main")).to_contain_text("this is the link of organiser")
        page.goto(second)
        expect(page.locator("main")).to_contain_text("this is the link of second")
        press(page, "Sign in as second")
        assert is_signed_in(page, "second")

        page = new_page(proxy.url)
        page.get_by_label("Your name").fill("third")
        page.get_by_label("The join code").fill("open sesame")
        press(page, "Join")
        third = page.locator("#link").inner_text()
        page = new_page(third, java_script_enabled=False)
        page.get_by_label("paste it here").fill(page.url)
        press(page, "Sign in")
        assert is_signed_in(page, "third")

        for link in (first, second.replace("#", "?")):
            flags = "a.sh", "--server", proxy.url
            assert (
                Shell(tmp_path).judge("submit", *flags, env={"JUDGE_TOKEN": link}).returncode == 0
            )
        log = "\n".join(proxy.log)
        assert "POST /winter/enter" in log
        secrets = [link[-39:-1] for link in (server.link, first, second, third)]
        assert [each for each in (*secrets, "sesame") if each in log] == []

        # With the token in its query, a link is in one request line, and nowhere after that.
        assert is_signed_in(new_page(first.replace("#", "?")), "first")
        assert "\n".join(proxy.log).count(first[-40:]) == 1
