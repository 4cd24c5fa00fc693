#!/usr/bin/env bash
# The lessons' texts hang together: each has the usual sections and leads to the next, its links
# arrive somewhere, and the headings that its hints and advice quote are there. Each lesson also
# has a seeded size, and a word on libraries.
set -euo pipefail
cd -P "$(dirname "$0")/../.."

status=0
fail() {
  echo "$1"
  status=1
}

check_links() {
  local target
  while read -r target; do
    [[ -e $(dirname "$1")/$target ]] || fail "$1 links to $target, which does not exist"
  done < <(grep -oP '(\]\(|^\[\w+\]: )\K(?!https?:)[^)#\s]+' "$1")
}

previous=
for lesson in lessons/[0-9]*; do
  page=$lesson/README.md
  sections=("What usually goes wrong" Questions)
  if [[ $previous ]]; then
    sections+=("Your turn") # The first lesson is finished already.
    grep -qF "(../${lesson#*/}/README.md)" "$previous" || fail "$previous does not lead to $page"
  fi
  for section in "${sections[@]}"; do
    grep -q "^## $section" "$page" || fail "$page has no section '$section'"
  done
  while read -r heading; do
    grep -qxF "## $heading" "$page" || fail "$lesson/lesson.toml quotes '$heading', which is no heading"
  done < <(grep README "$lesson/lesson.toml" | grep -oP '\\"\K[A-Z][^"]*(?=\\")')
  grep -qF "cases.size(" "$lesson/cases.cpp" || fail "$lesson takes no size from the seed"
  grep -q "^libraries = " "$lesson/lesson.toml" || fail "$lesson does not say whether Thrust is allowed"
  check_links "$page"
  previous=$page
done
check_links docs/glossary.md
exit $status
