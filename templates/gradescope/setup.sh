#!/usr/bin/env bash
# Gradescope runs this once, as root, to make the autograder's image.
set -euo pipefail
cd "$(dirname "$0")/warpschool"

for tool in g++ cmake make; do
  type -P "$tool" >/dev/null && continue
  apt-get update
  DEBIAN_FRONTEND=noninteractive apt-get install --yes g++ cmake make
done
# Not every zip program keeps the permissions.
chmod -R +x scripts
# Each compiler can take several hundred megabytes.
JOBS=${JOBS:-2} make

# Proves the image, and leaves the references built in it.
for lesson in solutions/*/; do
  build/bin/warpschool check "$(basename "$lesson")" --solution --device sim
done
