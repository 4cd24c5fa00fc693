"""The workbench in the system's Chromium, on a laptop's screen. No host name resolves there.

CHROMIUM names another program than `chromium`, and SCREENSHOTS a folder for a picture of each view.
"""

import os
import re
import shutil
from pathlib import Path

import pytest
from client import Server, copy_course, solution_of
from playwright.sync_api import expect, sync_playwright

PATIENCE_MILLISECONDS = 60_000
EDITOR = "document.querySelector('#editor .CodeMirror').CodeMirror"
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def chromium():
    program = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    if program is None:
        pytest.skip("Chromium is missing. On Debian: sudo apt-get install chromium")
    expect.set_options(timeout=PATIENCE_MILLISECONDS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=program, chromium_sandbox=os.geteuid() != 0,
            args=["--disable-gpu", "--no-proxy-server",
                  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"])


@pytest.fixture
def visit(chromium):
    """Opens a tab: in a new browser, or beside another tab. Any fault of a page fails the test."""
    contexts, faults = [], []

    def on_dialog(dialog):
        if dialog.type != "beforeunload":
            faults.append(dialog.message)
        dialog.accept()

    def open_tab(url, beside=None):
        if beside is None:
            contexts.append(chromium.new_context(viewport={"width": 1280, "height": 720}))
        page = (beside.context if beside else contexts[-1]).new_page()
        page.set_default_timeout(PATIENCE_MILLISECONDS)
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", lambda message: "Content Security" in message.text
                and faults.append(message.text))
        page.on("request", lambda request: "://127.0.0.1:" in request.url or faults.append(request.url))
        page.on("dialog", on_dialog)
        page.goto(url)
        return page
    yield open_tab
    for context in contexts:
        context.close()
    assert faults == []


def look(page, name):
    """Each view must fit the screen, in both themes."""
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        assert page.evaluate("document.body.scrollWidth") <= 1280
        if "SCREENSHOTS" in os.environ:
            page.wait_for_timeout(400)
            page.screenshot(path=Path(os.environ["SCREENSHOTS"]) / f"{name}-{scheme}.png")


def text_of(page):
    return page.evaluate(f"{EDITOR}.getValue()")


def wait_for_verdict(page, verdict):
    expect(page.locator("#status")).to_have_attribute("data-state", verdict)


def submit(page, text, verdict):
    page.wait_for_selector("#editor .CodeMirror")
    page.evaluate(f"(text) => {EDITOR}.setValue(text)", text)
    page.keyboard.press("Control+s")
    wait_for_verdict(page, verdict)


def type_at_end(page, words):
    page.wait_for_selector("#editor .CodeMirror")
    page.keyboard.press("Alt+e")
    page.keyboard.press("Control+End")
    page.keyboard.type(words)


def press(page, key):
    page.keyboard.press(key)
    page.wait_for_selector("[aria-busy=false]")


def test_a_lesson_is_taken_from_the_keyboard(alone, visit, racy, exercise):
    page = visit(f"{alone.link}#/12")
    wait_for_verdict(page, "blanks")
    assert "token" not in page.url
    expect(page.locator(".reading h1")).to_have_text("Lesson 12: barriers")
    page.keyboard.press("Alt+h")
    expect(page.locator("#hints")).to_contain_text("Hint 1 of")
    look(page, "blanks")
    submit(page, racy, "fail")
    expect(page.locator("#editor .line-label")).to_have_count(1)
    page.keyboard.press("F8")
    assert "tile[threadIdx.x] = times" in page.evaluate(f"{EDITOR}.getLine({EDITOR}.getCursor().line)")
    look(page, "finding")
    page.keyboard.press("Escape")
    expect(page.locator("#results")).to_be_focused()
    page.get_by_role("button", name="Explain").first.press("Enter")
    expect(page.locator("dialog")).to_contain_text("Wrong")
    look(page, "explanation")
    page.keyboard.press("Escape")
    page.keyboard.press("Alt+5")
    expect(page.locator(".placard")).to_contain_text("You have not passed")
    page.keyboard.press("Alt+1")
    submit(page, solution_of(12), "pass")
    expect(page.locator("#passed")).to_have_text("1/3")
    assert exercise.read_text() == solution_of(12)
    look(page, "pass")
    page.keyboard.press("Alt+5")
    expect(page.get_by_label("The walk-through")).to_be_visible()
    look(page, "solution")
    page.keyboard.press("?")
    look(page, "keys")
    page.keyboard.press("Escape")
    page.keyboard.press("Alt+0")
    expect(page.locator(".hero")).to_contain_text("1 of 3 lessons passed")
    page.get_by_label("Light or dark").press("Enter")
    page.reload()
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")


def test_a_speed_lesson_has_its_time_pictures_and_profile(alone, visit):
    page = visit(f"{alone.link}#/25")
    submit(page, solution_of(25), "pass")
    expect(page.locator("#verdict")).to_contain_text("Predicted time")
    look(page, "speed")
    page.keyboard.press("Alt+3")
    expect(page.frame_locator("[title='The pictures']").locator("#title")).to_contain_text("25")
    look(page, "pictures")
    page.keyboard.press("Alt+4")
    expect(page.frame_locator("[title='The profile']").locator("body")).to_contain_text("What to try")
    look(page, "profile")
    page.get_by_label("Light or dark").click()
    expect(page.frame_locator("[title='The profile']").locator("html")).to_have_css(
        "color-scheme", "dark")


def test_keys_work_from_within_the_frames(alone, visit):
    page = visit(f"{alone.link}#/25")
    submit(page, solution_of(25), "pass")
    page.keyboard.press("Alt+3")
    for title, key, place in (("pictures", "Alt+4", "25/profile"), ("profile", "Alt+0", "course")):
        expect(page.locator(f"[title='The {title}']")).to_have_attribute("sandbox", "allow-scripts")
        page.frame_locator(f"[title='The {title}']").locator("h2:visible").first.click()
        assert page.evaluate("document.activeElement.title") == f"The {title}"
        page.keyboard.press(key)
        expect(page).to_have_url(re.compile(f"#/{place}$"))
    # The keys are the page's again, and a frame that lacks the focus cannot press any.
    page.frames[1].evaluate("parent.postMessage({key: 'p', code: 'KeyP', altKey: true}, '*')")
    page.keyboard.press("?")
    expect(page.locator("dialog")).to_contain_text("Anywhere")
    assert page.url.endswith("#/course")


def test_a_race_is_debugged_from_its_finding(alone, visit, racy):
    page = visit(f"{alone.link}#/12")
    submit(page, racy, "fail")
    page.get_by_role("button", name="Debug this moment").click()
    line = page.locator("#debug-source .marked")
    expect(line).to_contain_text("tile[threadIdx.x] = times")
    expect(page.locator("[data-variable=start]")).to_contain_text("128")
    look(page, "race")
    page.locator("#debug-notice button").click()
    expect(line).to_contain_text("faster += tile[k]")
    expect(page.locator("[data-variable=start] .value")).to_have_text("0")


def test_memory_changes_as_the_debugger_steps(alone, visit):
    page = visit(f"{alone.link}#/12")
    submit(page, solution_of(12), "pass")
    page.keyboard.press("Alt+2")
    page.wait_for_selector("[aria-busy=false]")
    tile = page.locator("[data-array=tile]")
    expect(tile.locator("td.unset")).to_have_count(128)
    line = solution_of(12).split("tile[threadIdx.x] =")[0].count("\n") + 1
    page.locator("#debug-source .CodeMirror-linenumber").get_by_text(str(line), exact=True).click()
    page.get_by_label("Stop here if").fill("threadIdx.x == kBlockSize - 91 && count > 100")
    page.get_by_label("Stop here if").press("Tab")
    page.locator("#debug-source .marked").click()
    press(page, "c")
    expect(page.get_by_label("threadIdx.x", exact=True)).to_have_value("37")
    unset = tile.locator("td.unset").count()
    press(page, "n")
    assert tile.locator("td.unset").count() < unset
    tile.locator("td.changed.own").click()
    expect(page.locator("#writer")).to_contain_text(f"Thread (37,0,0) of block (0,0,0) wrote it last, in line {line}")
    page.locator("[data-variable=runner] button").click()
    expect(page.locator("#selection td")).to_have_text([str(runner) for runner in range(32, 64)])
    look(page, "debugger")
    press(page, "p")
    assert tile.locator("td.unset").count() == unset
    page.get_by_label("The threads of the block").press("ArrowUp")
    press(page, "Enter")
    expect(page.locator("[data-variable=runner] .value")).to_have_text("5")
    page.get_by_role("button", name="Barrier", exact=True).click()
    expect(page.locator("#threads td.barrier")).to_have_count(96)
    page.locator("#question").fill("tile[threadIdx.x + 64]")
    press(page, "Enter")
    page.get_by_role("button", name="Go to that write").click()
    expect(page.locator("#selection h3")).to_have_text("tile[69] = <unset>")
    expect(page.get_by_label("threadIdx.x", exact=True)).to_have_value("69")
    page.keyboard.press("Alt+1")
    submit(page, "// One line more.\n" + solution_of(12), "pass")
    page.keyboard.press("Alt+2")
    expect(page.locator("#debug-source div:has(> .CodeMirror-linewidget)")).to_contain_text(
        re.compile(f"{line + 1}.*tile"))


def test_a_pitched_allocation_is_drawn_a_row_for_each_pitch(visit, tmp_path):
    with Server(copy_course(tmp_path / "course", [2])) as server:
        page = visit(f"{server.link}#/2")
        submit(page, solution_of(2), "pass")
        page.keyboard.press("Alt+2")
        page.wait_for_selector("[aria-busy=false]")
        records = page.locator("[data-array=records]")
        expect(records.locator("th[scope=row]")).to_have_count(5)
        second_row = records.locator("tr:has(th:text-is('[1]')) td")
        expect(second_row).to_have_count(37)
        second_row.first.click()
        expect(page.locator("#selection h3")).to_contain_text("records.$rows[1][0]")
        page.locator("#question").fill("records[records_pitch / 2 + 1]")
        press(page, "Enter")
        expect(second_row.nth(1)).to_have_class(re.compile("picked"))
        look(page, "pitched")
        page.close()


def test_two_tabs_lose_nothing(alone, visit, exercise):
    first = visit(f"{alone.link}#/12")
    second = visit(f"{alone.link}#/12", beside=first)
    type_at_end(second, "// second")
    type_at_end(first, "// first")
    first.keyboard.press("Control+s")
    expect(second.locator("#notice")).to_contain_text("changed in another tab")
    look(second, "conflict")
    assert text_of(second).endswith("// second")
    second.get_by_role("button", name="Keep mine").click()
    expect(first.locator("#editor")).to_contain_text("// second")
    assert exercise.read_text().endswith("// second")
    first.get_by_role("button", name="Versions").click()
    look(first, "versions")
    first.locator(".version", has_text="// first").get_by_role("button").click()
    expect(second.locator("#editor")).to_contain_text("// first")


def test_an_editors_save_appears_and_is_checked(alone, visit, exercise):
    page = visit(f"{alone.link}#/12")
    wait_for_verdict(page, "blanks")
    exercise.write_text(solution_of(12))
    wait_for_verdict(page, "pass")
    assert text_of(page) == solution_of(12)
    type_at_end(page, "// unsaved")
    exercise.write_text("// theirs\n")
    page.get_by_role("button", name="Take theirs").click()
    expect(page.locator("#save-state")).to_have_text("Saved")
    assert text_of(page) == "// theirs\n"
    assert alone.host.api("lessons/12/copies")[0]["text"].endswith("// unsaved")


def test_edits_outlive_a_closed_tab_and_a_killed_server(alone, visit, exercise):
    closed = visit(f"{alone.link}#/12")
    type_at_end(closed, "// before")
    closed.close()
    page = visit(f"{alone.link}#/12", beside=closed)
    expect(page.locator("#notice")).to_contain_text("They are back")
    alone.kill()
    type_at_end(page, " and after")
    page.keyboard.press("Control+s")
    expect(page.locator("#trouble")).to_contain_text("cannot be reached")
    look(page, "outage")
    alone.start()
    expect(page.locator("#save-state")).to_have_text("Saved")
    expect(page.locator("#trouble")).to_be_hidden()
    assert exercise.read_text().endswith("// before and after")
    wait_for_verdict(page, "blanks")


def test_edits_are_found_at_another_port_until_they_are_saved(alone, visit, course):
    closed = visit(f"{alone.link}#/12")
    with closed.expect_response(lambda response: "// unsaved" in (response.request.post_data or "")):
        type_at_end(closed, "// unsaved")
    closed.close()
    with Server(course) as other:
        page = visit(f"{other.link}#/12", beside=closed)
        expect(page.locator("#notice")).to_contain_text("They are back")
        assert text_of(page).endswith("// unsaved")
        submit(page, solution_of(12), "pass")
        assert other.host.api("lessons/12/open", {})["draft"] is None
        page.close()


def test_edits_are_not_offered_to_a_copy_of_the_course(alone, visit, course, tmp_path):
    closed = visit(f"{alone.link}#/12")
    wait_for_verdict(closed, "blanks")
    alone.kill()
    alone.course = shutil.copytree(course, tmp_path / "copy")
    type_at_end(closed, "// for the original")
    closed.close()
    alone.start()
    page = visit(f"{alone.link}#/12", beside=closed)
    wait_for_verdict(page, "blanks")
    assert "for the original" not in text_of(page)


def test_a_save_whose_reply_is_lost_is_no_conflict(alone, visit, exercise):
    page = visit(f"{alone.link}#/12")
    wait_for_verdict(page, "blanks")

    def lose_reply(route):
        route.fetch()
        page.evaluate(f"{EDITOR}.replaceSelection(' two')")
        route.abort()
    page.route("**/answer", lose_reply, times=1)
    type_at_end(page, "// one")
    page.keyboard.press("Control+s")
    expect(page.locator("#editor")).to_contain_text("// one two")
    expect(page.locator("#save-state")).to_have_text("Saved")
    assert exercise.read_text().endswith("// one two")


def test_a_lesson_that_could_not_be_opened_can_be_tried_again(alone, visit):
    page = visit(f"{alone.link}#/12")
    wait_for_verdict(page, "blanks")
    page.route("**/open", lambda route: route.abort(), times=1)
    page.keyboard.press("Alt+n")
    expect(page.locator("#trouble")).to_be_visible()
    page.keyboard.press("Alt+n")
    expect(page.locator(".reading h1")).to_contain_text("Lesson 25")
    expect(page.locator("#trouble")).to_be_hidden()


def test_a_class_is_joined_and_watched(room, visit, racy):
    for name, text in (("Ada", solution_of(12)), ("Bo", racy), ("Cy", "oops")):
        room.learner(name).check(12, text)
    room.learner("Dee").open(1)
    board = visit(room.link)
    expect(board.locator("#class-code")).to_contain_text("-")
    page = visit(room.link.partition("?")[0])
    page.get_by_label("Class code").fill(board.locator("#class-code").inner_text())
    page.get_by_label("Your name").fill(MARKUP)
    look(page, "door")
    page.keyboard.press("Enter")
    expect(page.locator("#own-key")).to_have_text(re.compile(r"\w{4}-\w{4}"))
    look(page, "welcome")
    page.keyboard.press("Escape")
    page.wait_for_selector("#editor")
    page.keyboard.press("Alt+n")
    expect(page.locator(".reading h1")).to_contain_text("Lesson 12")
    submit(page, racy.replace("count_faster<<<", f'printf("{MARKUP}"); count_faster<<<'), "fail")
    expect(page.locator("#verdict")).to_contain_text(MARKUP)
    page.keyboard.press("Alt+5")
    expect(page.locator(".placard")).to_contain_text("keeps the solutions hidden")
    expect(board.locator(".charts")).to_contain_text("data-race in lesson 122")
    board.get_by_role("button", name="Grade the room").click()
    with board.expect_popup() as popup:
        board.get_by_role("link", name="Marks of").click()
    expect(popup.value.locator("body")).to_contain_text("Ada")
    popup.value.close()
    board.bring_to_front()
    look(board, "class")
    board.locator("#solutions").select_option("shown")
    expect(page.get_by_role("button", name="Show the solution")).to_be_visible()
    board.get_by_role("button", name=MARKUP).click()
    expect(board.locator("dialog .finding").first).to_contain_text("data-race")
    look(board, "learner")
    page.locator("#person").click()
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_label("Class code")).to_be_visible()
