"""A class that shares one GPU. Without a GPU these are skipped."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest
from client import Server, freshly_edited, solution_of

pytestmark = pytest.mark.skipif(not Path("/dev/nvidiactl").exists(), reason="there is no GPU")


@pytest.fixture
def room(course):
    with Server(course, "--class", "--jobs=8", device="gpu") as server:
        yield server


def programs_on_the_gpu(server):
    """The server's children that have the GPU open."""
    count = 0
    for thread in Path(f"/proc/{server.process.pid}/task").iterdir():
        with suppress(OSError):  # any of them may end meanwhile
            for child in (thread / "children").read_text().split():
                count += "/dev/nvidia" in Path(f"/proc/{child}/maps").read_text()
    return count


def most_at_once(server, jobs):
    most = 0
    while not all(job.done() for job in jobs):
        most = max(most, programs_on_the_gpu(server))
        time.sleep(0.01)
    return most


def test_learners_take_turns_and_each_gets_a_measured_time(room):
    learners = [room.learner(name) for name in ("Ada", "Bob", "Cy", "Di")]
    with ThreadPoolExecutor() as pool:
        checks = [pool.submit(each.check, 25, freshly_edited(solution_of(25))) for each in learners]
        assert most_at_once(room, checks) == 1
    for check in checks:
        report = check.result()
        assert (report["verdict"], report["device"]) == ("pass", "gpu")
        assert report["timings"][-1]["seconds"] > 0


def test_a_profile_waits_for_its_turn_too(room):
    learners = [room.learner(name) for name in ("Ada", "Bob", "Cy")]
    for each in learners:
        each.check(25, freshly_edited(solution_of(25)))
    with ThreadPoolExecutor() as pool:
        profiles = [pool.submit(each.inspect, 25, "profile") for each in learners]
        assert most_at_once(room, profiles) == 1
    assert [profile.result()["state"] for profile in profiles] == ["done"] * len(learners)


def test_a_new_save_frees_the_gpu_from_a_stuck_answer(room):
    stuck, other = room.learner("Stuck"), room.learner("Other")
    other.check(25, solution_of(25))
    stuck.open(25)
    # Only a GPU runs a case as large as this.
    stuck.save(25, solution_of(25).replace(
        "turn_tiles<<<", "for (volatile bool large = width > 5000; large;) {} turn_tiles<<<"))
    while programs_on_the_gpu(room) == 0:
        time.sleep(0.01)
    other.save(25, freshly_edited(solution_of(25)))
    stuck.save(25, solution_of(25))
    assert [each.verdict(25)["verdict"] for each in (other, stuck)] == ["pass", "pass"]
