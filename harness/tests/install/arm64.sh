#!/usr/bin/env bash
# The course on Debian 12 for Arm64, which the dev container is on a recent Mac, under qemu-user.
# Needs an x86-64 Debian 12 with Linux 6.7 or later, and:
#   apt-get install debootstrap qemu-user-static qemu-system-arm g++-aarch64-linux-gnu
#
# To save half an hour, this machine's cross-compiler builds the harness. All else is Arm's own:
# make, CMake, the fetch, nvcc, its g++, and the programs.
set -euo pipefail

# Arm programs are handed to qemu by binfmt_misc. A user namespace has one of its own, which leaves
# the rest of the machine as it is.
if [[ ! -v HAS_OWN_BINFMT ]]; then
  # shellcheck disable=SC2016  # the variables are the inner shell's
  HAS_OWN_BINFMT=1 unshare --user --mount bash -ec '
    until grep -q . /proc/self/gid_map; do sleep 0.1; done
    exec "$@"' - "$0" "$@" &
  until [[ $(readlink /proc/$!/ns/user) != "$(readlink /proc/$$/ns/user)" ]]; do sleep 0.1; done
  echo '0 0 65536' | tee /proc/$!/uid_map >/proc/$!/gid_map
  wait $!
  exit
fi
mount -t binfmt_misc none /proc/sys/fs/binfmt_misc
cat /usr/lib/binfmt.d/qemu-aarch64.conf >/proc/sys/fs/binfmt_misc/register

# shellcheck source=system.sh
source "$(dirname "$0")/system.sh"

make_system() {
  # Such a namespace cannot make device files, which debootstrap leaves out in a container.
  container=lxc make_bare_system "$system" bookworm --arch=arm64
  install_in "$system" ca-certificates g++ cmake make
  says 0 '' inside "$system" root "cd /tmp; apt-get update
    apt-get download \$(apt-cache depends linux-image-cloud-arm64 | sed -n 's/.*Depends: //p')
    dpkg-deb --fsys-tarfile linux-image-*.deb | tar --extract --directory / ./boot"
  mkdir "$system/lib64"
  cp --dereference /lib64/ld-linux-x86-64.so.2 "$system/lib64/"
  cp --dereference /usr/bin/aarch64-linux-gnu-g++ "$system/usr/bin/cross-g++"
  mkdir "$system/opt/cross"
  for tool in as ld; do cp --dereference /usr/bin/aarch64-linux-gnu-$tool "$system/opt/cross/$tool"; done
}
use_system arm64 make_system
export BORROWED='/usr/lib/x86_64-linux-gnu /usr/lib/gcc-cross /usr/aarch64-linux-gnu'
profile='export CXX="cross-g++ -B/opt/cross" NVCC_CCBIN=g++'

says 0 aarch64 as_ada 'uname -m'
pass_lesson_0
pass_solutions 1 2 3 4 5

echo "== The grader builds"
says 0 '' as_ada 'make'
echo "== The sandbox"
"$root/harness/tests/install/arm64-sandbox.sh" "$system"
echo "Arm64 works."
