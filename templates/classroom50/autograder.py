#!/usr/bin/env python3
"""Classroom 50 runs this in the student's checkout, and then reads two files there.

result.json has the score. release-body.md is what the student sees, so the findings go there.
The status is 0 even when there is no mark, because after any other the service discards both files
and publishes 0/0 with no reason. See "Advanced Autograding" in the service's wiki.
"""

import datetime
import json
import math
import os
import pathlib
import shutil
import subprocess
import tempfile

HERE = pathlib.Path(__file__).resolve().parent
COURSE = HERE / "warpschool"
PROGRAM = COURSE / "build/bin/warpschool"
ASSIGNMENT = HERE / "assignment.toml"
RESULT = pathlib.Path("result.json")
RELEASE_BODY = pathlib.Path("release-body.md")


def grade() -> bool:
    """Builds the grader and takes its two files. Returns whether every lesson has a mark."""
    if not PROGRAM.exists():
        subprocess.run(["chmod", "-R", "+x", COURSE / "scripts"], check=True)
        subprocess.run(["make", "-C", COURSE], check=True)
    with tempfile.TemporaryDirectory() as out:
        graded = subprocess.run(
            [PROGRAM, "grade", ".", "--out", out, "--format", "classroom50", "--course", COURSE,
             "--assignment", ASSIGNMENT],
            stdout=subprocess.DEVNULL,
            check=False,
        )
        for file in (RESULT, RELEASE_BODY):
            shutil.copyfile(out / file, file)
    return graded.returncode == 0


def report_broken_grader() -> None:
    """Writes the two files for a grader that could not be built, or that stopped early."""
    import tomllib  # Only here, so that grading itself does not need Python 3.11.

    points = tomllib.loads(ASSIGNMENT.read_text(encoding="utf-8-sig"))["points"]
    most = sum(math.ceil(worth) for worth in points.values())
    score = {"score": 0, "max-score": most}
    commit = os.environ["COMMIT_URL"]
    RESULT.write_text(json.dumps({
        "schema": "classroom50/result/v1",
        "classroom": os.environ["CLASSROOM"],
        "assignment": os.environ["ASSIGNMENT"],
        "submission": os.environ["SUBMISSION_TAG"],
        "commit": commit,
        "release": os.environ["RELEASE_URL"],
        "review": os.environ.get("REVIEW_URL") or commit,
        "datetime": datetime.datetime.now(datetime.UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
        "tests": [{"test-name": "The grader could not run (no mark yet)", "passed": False, **score}],
        **score,
    }))
    RELEASE_BODY.write_text(
        "## No mark yet\n\nThe grader could not run, which says nothing against your answers. "
        "Tell your instructor; the job's log has the cause.\n"
    )


def flag_missing_mark() -> None:
    """Gives the commit the status `error`, which is not that of a wrong answer."""
    if "GITHUB_OUTPUT" in os.environ:
        with open(os.environ["GITHUB_OUTPUT"], "a", encoding="utf-8") as outputs:
            outputs.write("status=error\nsummary=No final mark yet; the release says why\n")


def main() -> None:
    # The student may have committed files, or links, of these names.
    for file in (RESULT, RELEASE_BODY):
        file.unlink(missing_ok=True)
    try:
        if grade():
            return
    except (OSError, subprocess.CalledProcessError) as error:
        print(f"The grader could not run: {error}")
        report_broken_grader()
    flag_missing_mark()


if __name__ == "__main__":
    main()
