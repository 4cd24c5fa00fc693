"""Joining a class, what each person can reach, and the instructor's view."""

import csv
import subprocess
import time

import pytest
from client import WARPSCHOOL, Client, Server, copy_course, solution_of

MARKUP = '<img src=x onerror=alert(1)>"@CODE@'


def graded(room, lessons):
    """The address of the marks."""
    grading = room.host.api("class/gradings", {"lessons": lessons})["grading"]
    while grading["is_running"]:
        time.sleep(0.2)
        grading = room.host.api("class")["grading"]
    assert grading["error"] == ""
    return f"/marks/{grading['done'][0]}"


def test_people_join_and_come_back(room):
    code = room.host.api("class")["code"]
    first = Client(room.port)
    assert first.join(f" {code.lower().replace('-', ' ')}", "Zoë O'Neil").status == 303
    first.open(12)
    first.save(12, "// mine\n")
    key = first.api("course")["person"]["key"]
    room.kill()
    room.start()
    again = Client(room.port)
    for attempt in ((code, "zoe oneil", ""), (code, "zoe oneil", "AAAA-AAAA"), (code, "Zed", key),
                    ("AAAA-AAAA", "Zoë O'Neil", key), ("", "Ada", "")):
        assert again.join(*attempt).status == 403
        assert again.call("course").status == 401
    assert again.join(code, "zoe oneil", key).status == 303
    assert again.api("course")["present"] == 12
    assert again.open(12) == first.open(12) == "// mine\n"


def test_names_are_checked_and_stay_text(room):
    code = room.host.api("class")["code"]
    for name in ("", " ", "...", "a" * 81, "a\nb", "a\x1b[2J", "a\u202eb"):
        assert Client(room.port).join(code, name).status == 400
    echoed = Client(room.port).join("wrong", MARKUP).text
    assert "&lt;img src=x onerror=alert(1)&gt;&quot;@CODE@" in echoed
    room.host.api("class/settings", {"takes_newcomers": False})
    assert "nobody new" in Client(room.port).join(code, "Late").text


def test_a_learner_reaches_only_their_own_work(room, exercise):
    starter = exercise.read_text()
    ada, bob = room.learner("Ada"), room.learner("Bob")
    ada.check(12, solution_of(12))
    assert bob.open(12) == exercise.read_text() == starter
    task, who = ada.wait_for(12)["id"], ada.api("course")["person"]["id"]
    assert [bob.call(path).status for path in (f"tasks/{task}", f"tasks/{task}/page")] == [404, 404]
    for path, body in (("class", None), (f"class/lessons/12/learners/{who}", None),
                       ("class/settings", {"solutions": "shown"}), ("class/gradings", {})):
        assert bob.call(path, body).status == 403
    assert bob.request("GET", "/marks/1/grades.csv").status == 403
    assert room.host.api(f"class/lessons/12/learners/{who}")["text"] == solution_of(12)


@pytest.mark.parametrize("kind", ["check", "pictures", "profile", "debugger"])
def test_whatever_runs_is_confined(room, tmp_path, kind):
    secret = room.course / ".warpschool/class/register.json"
    note = tmp_path / "note"
    ada = room.learner("Ada")
    nosy = f'''if (std::fopen("{secret}", "r") || std::fopen("{note}", "w")) std::abort();
  count_faster<<<'''
    assert ada.check(12, solution_of(12).replace("count_faster<<<", nosy))["verdict"] == "pass"
    if kind != "check":
        assert ada.inspect(12, kind)["state"] in ("done", "failed")
    assert not note.exists()
    ada.save(12, f'#include "{room.course}/solutions/12-barriers/solution.cu"\n')
    assert ada.verdict(12)["verdict"] != "pass"
    task = ada.wait_for(12) if kind == "check" else ada.inspect(12, kind)
    assert "own_time" not in task["error"] + "".join(
        ada.call(f"tasks/{task['id']}{part}").text for part in ("", "/page"))


def test_a_finding_beyond_the_recordings_end_is_reached(room):
    ada = room.learner("Ada")
    late = """if (count > 300) {
    int wasted = 0;
    for (int k = 0; blockIdx.x == 0 && k < 60000; ++k) wasted += k % 3;
    if (blockIdx.x == gridDim.x - 1) places[count + threadIdx.x] = wasted;
  }
  const bool has_runner"""
    text = solution_of(12).replace("const bool has_runner", late)
    finding = ada.check(12, text)["findings"][0]
    line = finding["locations"][0]["line"]
    assert ada.api(f"tasks/{ada.inspect(12, 'debugger')['id']}")["is_cut_short"]
    task = ada.inspect(12, "debugger", {"id": finding["id"], "line": line, "case": finding["case"]})
    scene = ada.api(f"tasks/{task['id']}/move", {})
    assert (scene["line"], scene["block"][0]) == (line, scene["blocks"][0] - 1)


def test_a_case_beyond_the_recordings_end_is_recorded_alone(room):
    ada = room.learner("Ada")
    slow = "for (volatile int k = 0; count == 1 && k < 60000; k = k + 1) {}\n  const bool has_runner"
    ada.check(12, solution_of(12).replace("const bool has_runner", slow))
    outline = ada.api(f"tasks/{ada.inspect(12, 'debugger')['id']}")
    assert len(outline["launches"]) == 2
    task = ada.inspect(12, "debugger", {"case": outline["cases"][4]})
    assert ada.api(f"tasks/{task['id']}/move", {})["launch_text"].endswith("case 300 runners")


def test_a_worked_example_that_was_never_saved_gets_its_mark(tmp_path):
    with Server(copy_course(tmp_path, [0]), "--class") as room:
        ada = room.learner("Ada")
        ada.open(0)
        assert ada.verdict(0)["verdict"] == "pass"
        room.kill()
        room.start()
        assert room.host.api("class")["learners"][0]["verdict"] == "pass"
        assert ",pass," in room.host.request("GET", f"{graded(room, '0')}/marks.csv").text


def test_solutions_are_shown_as_the_instructor_allows(room):
    ada, bob = room.learner("Ada"), room.learner("Bob")
    ada.check(12, solution_of(12))

    def who_sees():
        return [each.call("lessons/12/solution").status == 200 for each in (room.host, ada, bob)]
    assert who_sees() == [True, False, False]
    room.host.api("class/settings", {"solutions": "after-pass"})
    assert who_sees() == [True, True, False]
    room.host.api("class/settings", {"solutions": "shown"})
    assert who_sees() == [True, True, True]
    assert room.host.call("class/settings", {"solutions": "maybe"}).status == 400


def test_the_instructor_sees_who_is_stuck_and_grades_the_room(room, racy):
    room.learner("Ada Lee").check(12, solution_of(12))
    room.learner("../Bob_12_34_x.zip").check(12, racy)
    room.learner("=Cy()")
    seen = [(each["lesson"], each["finding"], each["passed"])
            for each in room.host.api("class")["learners"]]
    assert seen == [(12, "", 1), (12, "data-race", 0), (None, "", 0)]
    marks = graded(room, "12")
    rows = list(csv.DictReader(room.host.request("GET", f"{marks}/grades.csv").text.splitlines()))
    assert {row["student"]: row["total"] not in ("0", "") for row in rows} == {
        "Ada Lee": True, "Bob 12 34 x zip": False, "'=Cy()": False}
    assert "sandbox" in room.host.request("GET", f"{marks}/index.html").headers[
        "Content-Security-Policy"]
    assert room.host.request("GET", f"{marks}/../../../register.json").status == 404


def test_someone_with_many_tasks_does_not_hold_up_another(course):
    with Server(course, "--class", "--jobs=1") as room:
        busy, other = room.learner("Busy"), room.learner("Other")
        busy.open(12)
        busy.save(12, solution_of(12))
        for kind in ("pictures", "debugger", "profile"):
            busy.api(f"lessons/12/tasks/{kind}", {})
        assert other.check(12, solution_of(12))["verdict"] == "pass"
        states = [task["state"] for task in busy.api("lessons/12/state")["tasks"].values()]
        assert "waiting" in states
        assert states.count("running") <= 1


def test_a_job_that_runs_for_minutes_does_not_stop_the_queue(course):
    with Server(course, "--class", "--jobs=1") as room:
        slow, other = room.learner("Slow"), room.learner("Other")
        slow.open(25)
        slow.save(25, solution_of(25).replace(
            "turn_tiles<<<", "for (volatile bool large = width > 5000; large;) {} turn_tiles<<<"))
        slow.verdict(25)
        slow.api("lessons/25/tasks/profile", {})
        assert other.check(12, solution_of(12))["verdict"] == "pass"
        assert slow.api("lessons/25/state")["tasks"]["profile"]["state"] == "running"


def test_one_class_has_one_server(room):
    ended = subprocess.run([WARPSCHOOL, "serve", "--class", "--port=0", "--device=sim"],
                           cwd=room.course, capture_output=True, text=True, timeout=60, check=False)
    assert ended.returncode == 2
    assert "another server has the class" in ended.stderr


COUNT_OWN_MODULES = r"""
#include <cerrno>
#include <string>

static const int printed = [] {
  std::string program;
  FILE* file = std::fopen(program_invocation_name, "rb");
  for (char piece[4096]; const size_t size = std::fread(piece, 1, sizeof piece, file);)
    program.append(piece, size);
  std::fclose(file);
  const std::string directive = std::string(".address") + "_size";
  int count = 0;
  for (size_t at = 0; (at = program.find(directive, at + 1)) != std::string::npos;) ++count;
  return std::printf("modules of PTX: %d.\n", count);
}();
"""


def test_the_references_that_a_lesson_uses_are_run_but_cannot_be_read(tmp_path):
    course = copy_course(tmp_path / "course", list(range(53, 60)))
    # The lesson has no large case of its own, and a profile needs one.
    cases = course / "lessons/59-the-whole-model/cases.cpp"
    cases.write_text(cases.read_text().replace('add("weights of 4', 'add_large("weights of 4'))
    with Server(course, "--class") as room:
        ada = room.learner("Ada")
        verdict = ada.check(59, solution_of(59) + COUNT_OWN_MODULES)
        assert verdict["verdict"] == "pass"
        assert "modules of PTX: 1." in verdict["output"]
        pictures, profile, recording = (
            ada.call(f"tasks/{ada.inspect(59, kind)['id']}{part}")
            for kind, part in (("pictures", "/page"), ("profile", "/page"), ("debugger", "")))
        # Only the references shuffle, and the answer's own kernel stores.
        assert "st.global" in profile.text
        for reply in (pictures, profile, recording):
            assert reply.status == 200
            assert "advance" in reply.text
            assert "shfl" not in reply.text
