#!/usr/bin/env bash
# Runs each grading service's set-up as that service would, in a copy of its layout, on a lesson made
# by `warpschool new`. With FRESH=1 each set-up builds its own grader; otherwise it borrows ours.
set -euo pipefail
root=$(cd -P "$(dirname "$0")/../.." && pwd)
warpschool=$root/build/bin/warpschool
for tool in python3 jq xmllint actionlint; do
  type -P "$tool" >/dev/null || { echo "$tool is missing; docs/grading-services.md lists what is needed" && exit 2; }
done
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'echo "FAILED at line $LINENO"' ERR
cd "$work"

# holds FILE CONDITION
holds() { jq --exit-status "$2" "$1" >/dev/null || { cat "$1" && false; }; }

set_up() {
  echo "== $1"
  "$warpschool" handout --for "$1" --course course --assignment lab.toml --out "$2" >/dev/null
  if [[ ! -v FRESH ]]; then ln -s "$root/build" "$2/warpschool/build"; fi
}

echo "== a new lesson"
"$warpschool" new moving-mean --course course >/dev/null
"$warpschool" verify 1 --course course --device sim
printf 'title = "Lab"\npartial_credit = true\n[points]\n1 = 6\n' >lab.toml
cp course/solutions/01-moving-mean/solution.cu right.cu
# Right in the first of three cases, and not in the one that the rule names: a third, halved.
sed 's|(count + kBlockSize - 1) / kBlockSize|1|' right.cu >wrong.cu

echo "== a hand-out"
cp right.cu course/lessons/01-moving-mean/exercise.cu
cp right.cu course/lessons/01-moving-mean/exercise.cu.orig
"$warpschool" handout --course course --lessons 1 --out handout >/dev/null
if grep -rlF 'min(i + 1, count - 1)' handout; then false; fi
checker=$warpschool
if [[ -v FRESH ]]; then make -C handout program && checker=handout/build/bin/warpschool; fi
for pair in handout/lessons/01-moving-mean/exercise.cu:blanks right.cu:pass wrong.cu:fail; do
  "$checker" check 1 --course handout --device sim --format json --file "${pair%:*}" >verdict || true
  holds verdict ".verdict == \"${pair#*:}\""
done

set_up gradescope autograder/source
mkdir autograder/{submission,results}
if [[ -v FRESH ]]; then bash autograder/source/setup.sh; fi
cp autograder/source/run_autograder autograder/
cp wrong.cu "autograder/submission/my answer.cu"
(cd autograder && ./run_autograder)
holds autograder/results/results.json '.score == 1 and .output_format == "text" and
  (.tests | length == 1) and (.tests[0] | .max_score == 6 and .status == "failed")'

set_up prairielearn grader
if [[ -v FRESH ]]; then make -C grader/warpschool; fi
holds grader/question/info.json '.uuid | test("^[0-9a-f-]{36}$")'
mkdir -p grade/student
cp right.cu grade/student/exercise.cu
grader/grade.sh "$work/grade"
holds grade/results/results.json '.gradable and .score == 1 and .tests[0].max_points == 6'
rm -r grade/student
grader/grade.sh "$work/grade" 2>/dev/null
holds grade/results/results.json '.gradable == false'

set_up classroom50 config/autograders/lab
if grep -rlF 'min(i + 1, count - 1)' config; then false; fi
exercise=lessons/01-moving-mean/exercise.cu
mkdir -p "checkout/${exercise%/*}"
cp wrong.cu "checkout/$exercise"
ln -s "$work/planted" checkout/result.json
ln -s "$work/planted" checkout/release-body.md
autograde() {
  : >outputs
  (cd checkout && CLASSROOM=c ASSIGNMENT=lab SUBMISSION_TAG=submit/1 COMMIT_URL=commit \
    RELEASE_URL=release GITHUB_OUTPUT=$work/outputs python3 ../config/autograders/lab/autograder.py)
}
autograde
[[ ! -e planted && ! -s outputs ]]
grep -qF 'error[' checkout/release-body.md
holds checkout/result.json '.schema == "classroom50/result/v1" and .score == 1 and
  ."max-score" == 6 and .review == "commit" and .tests[0].passed == false and
  (.datetime | fromdate > 0) and keys == ["assignment", "classroom", "commit", "datetime",
  "max-score", "release", "review", "schema", "score", "submission", "tests"]'
# has_no_mark REASON
has_no_mark() {
  autograde
  holds checkout/result.json '."max-score" == 6 and (.tests[0]."test-name" | endswith("(no mark yet)"))'
  grep -qx status=error outputs
  grep -qF "$1" checkout/release-body.md
}
echo 'not an answer' >checkout/report.txt
rm "checkout/$exercise"
has_no_mark 'report.txt: it is not an exercise file'
rm checkout/report.txt
echo 'not TOML' >config/autograders/lab/warpschool/lessons/01-moving-mean/lesson.toml
has_no_mark 'The grader could not run'

echo "== GitHub"
sed 's|min(i + 1, count - 1)|i + 1|' right.cu >"checkout/$exercise"
status=0
(cd checkout && GITHUB_STEP_SUMMARY=$work/summary INPUT_LESSONS=1 INPUT_COURSE=$work/course \
  INPUT_DEVICE=sim "$root/templates/github/grade.sh" >../log) || status=$?
((status == 1))
line=$(grep -n 'result\[i\] =' right.cu)
grep -q "^::error title=.*,file=$exercise,line=${line%%:*}::error.out-of-bounds" log
grep -q '<td>fail</td>' summary
# Used from its own repository, the action is checked too. Its steps are checked as a workflow's.
mkdir -p action/{.git,.github/workflows}
cp "$root/action.yml" action/
sed 's|YOUR-ORGANISATION/warpschool@main|./|' "$root/templates/github/warpschool.yml" \
  >action/.github/workflows/student.yml
{
  printf 'on:\n  workflow_call:\n    inputs:\n'
  sed -n '/^inputs:/,/^runs:/s/^  \([a-z-]*\):$/      \1: {type: string}/p' "$root/action.yml"
  printf 'jobs:\n job:\n  runs-on: ubuntu-24.04\n'
  sed -n '/^  steps:/,$p' "$root/action.yml"
} >action/.github/workflows/steps.yml
(cd action && actionlint)

echo "== GitLab"
ln -s "$root" checkout/.course
mkdir -p checkout/lessons/00-first-kernel
cp "$root/solutions/00-first-kernel/solution.cu" checkout/lessons/00-first-kernel/exercise.cu
rm -r "checkout/${exercise%/*}"
script=$(sed -n '/^  script:/,/^  artifacts:/s/^    - //p' "$root/templates/gitlab/gitlab-ci.yml")
(cd checkout && CI_PROJECT_NAME='a<b' LESSONS=0 bash -ec "$script")
[[ $(xmllint --xpath 'count(//testcase[@classname="a<b"][not(*)])' checkout/junit.xml) == 1 ]]
status=0
(cd checkout && CI_PROJECT_NAME=a LESSONS=0-1 bash -ec "$script") || status=$?
((status == 1))
[[ $(xmllint --xpath 'count(//testcase/failure)' checkout/junit.xml) == 1 ]]
echo "All set-ups work."
