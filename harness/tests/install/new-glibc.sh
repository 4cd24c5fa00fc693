#!/usr/bin/env bash
# The course on Debian testing, whose glibc and g++ are both too new for CUDA 13.0, and after an
# upgrade that has broken the nvcc that was fetched.
# shellcheck source=system.sh
source "$(dirname "$0")/system.sh"

make_system() {
  make_bare_system "$system" testing
  install_in "$system" g++ g++-15 cmake make
}
use_system new-glibc make_system

echo "== An nvcc from before an upgrade is blamed on glibc"
rm -rf "$clone/.deps/nvcc"
WARPSCHOOL_FETCH=wheels "$root/scripts/fetch" --into "$work/old" nvcc13
mkdir -p "$clone/.deps"
mv "$work/old/nvcc13" "$clone/.deps/nvcc"
chown -R --reference="$clone" "$clone/.deps"
for compiler in g++ g++-15; do
  says 1 'glibc is too new' as_ada "scripts/try-nvcc .deps/nvcc/bin/nvcc $compiler"
done

pass_lesson_0
[[ $said == *'Passing over an nvcc'* && $said != *'Fetching nvcc 13.0'* ]]
pass_confined 01
pass_all_solutions
echo "A new glibc works."
