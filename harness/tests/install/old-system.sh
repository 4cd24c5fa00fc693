#!/usr/bin/env bash
# The course on a stand-in for RHEL 8 with a gcc-toolset. The compiler is conda-forge's g++ 12, with
# the headers and libraries of glibc 2.28 and Linux 4.18. The system is Debian 11, whose libstdc++
# is, like RHEL 8's, too old for conda-forge's fmt. Needs micromamba, which is copied in.
# shellcheck source=system.sh
source "$(dirname "$0")/system.sh"

make_system() {
  make_bare_system "$system" bullseye --include=make,binutils,ca-certificates
  cp "$(type -P micromamba)" "$system/usr/local/bin/"
  says 0 '' inside "$system" ada 'micromamba create --yes --quiet --prefix ~/tools --override-channels \
    --channel conda-forge sysroot_linux-64=2.28 gxx=12 cmake'
}
use_system old-system make_system
# shellcheck disable=SC2016  # the variable is ada's
profile='PATH=~/tools/bin:$PATH'

says 1 'No such file' as_ada 'g++ -E -x c++ -include linux/landlock.h /dev/null'
pass_lesson_0
grep -q FMT_HEADER_ONLY "$clone/build/compile_commands.json"
pass_solutions 1 2 3 4 5
pass_confined 01
echo "An old system works."
