#!/usr/bin/env bash
# scripts/update on small repositories of its own: whatever a release does, no edit is lost.
# The argument says how many times an update is killed.
set -euo pipefail
script=$(cd -P "$(dirname "$0")/../.." && pwd)/scripts/update
type -P git >/dev/null || exit 77
root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
export HOME=$root XDG_CONFIG_HOME=$root GIT_CONFIG_NOSYSTEM=1
unset "${!GIT_DIR@}" "${!GIT_WORK_TREE@}" "${!GIT_INDEX_FILE@}"

fail() {
  echo "FAILED at line ${BASH_LINENO[1]}: $1"
  cat "$root/said"
  exit 1
}
put() { mkdir -p "$(dirname "$1")" && printf '%s\n' "$2" >"$1"; }
holds() { [[ $(<"$1") == "$2" ]] || fail "$1 holds '$(<"$1")', not '$2'"; }
said() { grep -qF -- "$1" "$root/said" || fail "it did not say '$1'"; }
is() { [[ $1 == "$2" ]] || fail "'$1' is not '$2'"; }
commit() { git add --all && git -c user.name=Test -c user.email=test@example.com commit -qm "$1"; }
update() {
  status=0
  scripts/update "$@" &>"$root/said" || status=$?
}

git init -q --initial-branch=main "$root/course"
cd "$root/course"
for name in 1-same 2-changed 3-untouched 4-moved 5-gone 6-crlf 7-missing; do
  put lessons/0$name/exercise.cu "starter $name"
done
put .gitignore /.warpschool/
put README.md old
mkdir scripts && cp "$script" scripts/
commit "The first release"
git tag first
for name in 2-changed 3-untouched 6-crlf 7-missing 8-added; do
  put lessons/0$name/exercise.cu "new starter $name"
done
git mv lessons/04-moved lessons/09-moved
git rm -qr lessons/05-gone
put README.md new
echo '# The script changes too.' >>scripts/update
commit "The second release"

begin() {
  cd "$root" && rm -rf "José's copy"
  git clone -q course "José's copy"
  cd "José's copy"
  git reset -q --hard first
  for name in 1-same 2-changed 4-moved 5-gone; do put lessons/0$name/exercise.cu "mine $name"$'\r'; done
  put lessons/06-crlf/exercise.cu $'starter 6-crlf\r'
  put .warpschool/progress kept
}

is_updated() {
  is "$status" 0
  holds README.md new
  holds .warpschool/progress kept
  holds lessons/01-same/exercise.cu $'mine 1-same\r'
  holds lessons/02-changed/exercise.cu "${1:-mine 2-changed}"$'\r'
  holds lessons/09-moved/exercise.cu $'mine 4-moved\r'
  # A killed update may have saved a copy of its own.
  grep -qx $'mine 5-gone\r' .warpschool/saved/05-gone-*.cu || fail 'lesson 5 was not saved'
  for name in 3-untouched 6-crlf 7-missing 8-added; do
    holds lessons/0$name/exercise.cu "new starter $name"
  done
  is "$(git ls-files --unmerged)$(git stash list)" ""
  git merge-base --is-ancestor origin/main HEAD || fail "the release is not in the history"
}

# Edits that were never committed.
begin
rm lessons/07-missing/exercise.cu
update
is_updated
said "Lesson 02-changed has a new starter"
update
is_updated
said "You have the newest release."

# Some committed, by someone whose name git has since forgotten, and one edited again.
begin
put notes.txt mine
commit "My answers"
put lessons/02-changed/exercise.cu $'later\r'
update "$root/course" main
is_updated later
holds notes.txt mine
is "$(git show HEAD:lessons/02-changed/exercise.cu)" $'mine 2-changed\r'

# A clash in another file, committed or not, changes nothing.
for then in true commit; do
  begin
  put README.md mine
  $then "My notes"
  before=$(git rev-parse HEAD && git status --porcelain && git diff)
  update
  is "$status" 2
  said README.md
  is "$(git rev-parse HEAD && git status --porcelain && git diff)" "$before"
done

begin
update "$root/nowhere"
is "$status" 2
said "could not be fetched"

# Killed at any moment, it has lost no edit, and the next try finishes the job.
RANDOM=5
for ((round = 0; round < ${1:-3}; round++)); do
  begin
  set -m
  TMPDIR=$root scripts/update &>/dev/null &
  set +m
  sleep "0.$(printf %03d $((RANDOM % 250)))"
  kill -KILL -- -$! 2>/dev/null || true
  wait $! 2>/dev/null || true
  for name in 1-same 2-changed 4-moved 5-gone; do
    grep -rqF "mine $name" lessons .warpschool || fail "the answer to $name is lost"
  done
  find .git -name '*.lock' -delete # as git's own message asks
  [[ -s scripts/update ]] || git restore scripts/update
  update
  is_updated
done
echo "Every edit was kept."
