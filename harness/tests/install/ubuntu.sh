#!/usr/bin/env bash
# The course on a bare Ubuntu: ubuntu.sh 22.04|24.04|26.04.
# debootstrap wants Ubuntu's key, as /usr/share/keyrings/ubuntu-archive-keyring.gpg.
#
# 22.04 has no package of toml++. 24.04 is given its own nvcc, which is too old. 26.04 has a glibc
# that is too new for CUDA 13.0.
release=${1:?name a release}
shift
# shellcheck source=system.sh
source "$(dirname "$0")/system.sh"

declare -A suites=([22.04]=jammy [24.04]=noble [26.04]=resolute)
declare -A expected=(
  [22.04]="Fetching toml from Ubuntu 24.04's packages"
  [24.04]='is of CUDA 12.0, and 12.1 or later is needed'
  [26.04]='Passing over CUDA 13.0'
)
suite=${suites[$release]}

make_system() {
  # debootstrap has one script for every Ubuntu, but may not know this one's name.
  export DEBOOTSTRAP_DIR=$work/debootstrap
  cp -r /usr/share/debootstrap "$DEBOOTSTRAP_DIR"
  ln -sf gutsy "$DEBOOTSTRAP_DIR/scripts/$suite"
  make_bare_system "$system" "$suite" --components=main,universe,multiverse
  install_in "$system" g++ cmake make
  if [[ $release != 24.04 ]]; then return; fi
  # Without the driver and the libraries, and then out of dpkg's sight, so that apt still works.
  says 0 '' inside "$system" root 'cd /tmp; apt-get update; apt-get download nvidia-cuda-toolkit
    dpkg-deb --fsys-tarfile ./*.deb | tar -x --keep-directory-symlink -C /; rm ./*.deb'
}
use_system "ubuntu-$release" make_system

rm -rf "$clone/.deps" "$clone/build"
pass_lesson_0
[[ $said == *"${expected[$release]}"* ]]
if [[ $release == 26.04 ]]; then pass_all_solutions; else pass_solutions 1 2 3 4 5; fi
pass_confined 01
echo "Ubuntu $release works."
