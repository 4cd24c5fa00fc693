#!/usr/bin/env bash
# The course on Debian testing, whose glibc and g++ are too new for CUDA 13.0. It stands in for
# Ubuntu 26.04, and so has that system's coreutils, written in Rust, first on the PATH.
# shellcheck source=system.sh
source "$(dirname "$0")/system.sh"

make_system() {
  make_bare_system "$system" testing
  install_in "$system" g++ g++-15 cmake make rust-coreutils
}
use_system new-glibc make_system
# shellcheck disable=SC2016  # the variable is ada's
profile='PATH=/usr/lib/cargo/bin/coreutils:$PATH'
says 0 uutils as_ada 'realpath --version'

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

echo "== With Ubuntu 26.04's g++ 15"
profile+='; export NVCC_CCBIN=g++-15'
rm -r "$clone/.deps/nvcc"
pass_lesson_0
[[ $said == *'Fetching nvcc 13.2'* ]]
pass_confined 01
pass_all_solutions
echo "A new glibc works."
