#!/usr/bin/env bash
# The course with Debian 13's own nvcc, which is packaged as Ubuntu's is: a script on the PATH,
# headers in /usr/include, settings in /etc/nvcc.profile, and an older g++ beside the usual one.
# Downloads 1.2 GB.
# shellcheck source=system.sh
source "$(dirname "$0")/system.sh"

make_system() {
  make_bare_system "$system" trixie --components=main,non-free
  install_in "$system" g++ g++-13 cmake make libcu++-dev libcub-dev libthrust-dev \
    libfmt-dev nlohmann-json3-dev libcli11-dev libtomlplusplus-dev libarchive-dev \
    libxxhash-dev libpcre2-dev
  # Without the driver, and the gigabytes of libraries that no lesson uses.
  says 0 '' inside "$system" root 'cd /tmp; apt-get update
    apt-get download nvidia-cuda-toolkit nvidia-cuda-dev libcudart12
    dpkg --install --force-depends --path-exclude="*_static*.a" ./*.deb; rm ./*.deb'
}
use_system debian-nvcc make_system
profile='export WARPSCHOOL_FETCH=off'

pass_lesson_0
[[ $(<"$clone/build/nvcc-path") == /usr/bin/nvcc && $(<"$clone/build/host-compiler-path") == */g++-13 ]]

echo "== grade"
says 0 '' as_ada 'make; rm -rf build/cache ~/work ~/marks; mkdir -p ~/work/01-answer
  cp solutions/01-*/solution.cu ~/work/01-answer/exercise.cu
  build/bin/warpschool grade ~/work --student ada --lessons 1 --out ~/marks --device sim --require-pass'
pass_all_solutions
echo "Debian's nvcc works."
