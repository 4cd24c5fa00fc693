# shellcheck shell=bash
# What the tests on other systems share: a Debian made by debootstrap, with a user called ada and a
# clone of the last commit. Only this machine's way to the network is carried in.
#
# SYSTEMS may name a folder in which the systems are kept, so that a second run is short.
# shellcheck source=common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
if ((EUID != 0)) || ! type -P debootstrap >/dev/null; then
  echo "This test needs root, and: apt-get install debootstrap"
  exit 2
fi

network=()
for name in http_proxy https_proxy no_proxy PIP_INDEX_URL; do
  if [[ -v $name ]]; then network+=("$name=${!name}"); fi
done
if [[ -v PIP_CERT ]]; then network+=(PIP_CERT=/etc/network.crt MAMBA_SSL_VERIFY=/etc/network.crt); fi

# inside SYSTEM USER SCRIPT. Its mounts and processes end with it. The folders of this machine that
# BORROWED lists are seen there too.
inside() {
  # shellcheck disable=SC2016  # the variables are the inner shell's
  unshare --mount --pid --fork --kill-child ${OFFLINE:+--net} sh -ec '
    mount --bind "$1" "$1"; cd "$1"; shift
    mount --rbind /dev dev; mount --rbind /sys sys; mount -t proc proc proc
    for folder in ${BORROWED:-}; do mkdir -p ".$folder"; mount --bind -o ro "$folder" ".$folder"; done
    pivot_root . mnt; umount --lazy /mnt
    exec "$@"' - "$1" chroot --userspec="$2:$2" / \
    env -i PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin HOME="/home/$2" DEBIAN_FRONTEND=noninteractive \
    JOBS="${JOBS:-}" "${network[@]}" bash -ec "$3; exit"
}

carry_network_into() {
  cp --dereference /etc/hosts /etc/resolv.conf "$1/etc/"
  apt-config dump | grep -E '^Acquire::(https?::|Check-)' >"$1/etc/apt/apt.conf.d/network" || true
  if [[ -v PIP_CERT ]]; then cp "$PIP_CERT" "$1/etc/network.crt"; fi
}

# make_bare_system SYSTEM SUITE [OPTION...]. The options are debootstrap's.
make_bare_system() {
  debootstrap --variant=minbase "${@:3}" "$2" "$1" >debootstrap.log
  carry_network_into "$1"
  inside "$1" root 'useradd --create-home ada'
}

# install_in SYSTEM PACKAGE... Then the lists go, as in most images.
install_in() {
  says 0 '' inside "$1" root "apt-get update; apt-get install --yes --no-install-recommends ${*:2}
                              rm -r /var/lib/apt/lists/*"
}

# use_system NAME FUNCTION: sets `system`, which the function makes unless it was kept, and `clone`,
# which is ada's checkout of the last commit there.
use_system() {
  system=${SYSTEMS:-$work}/$1
  clone=$system/home/ada/warpschool
  if [[ ! -e $system/.made ]]; then
    echo "== Making the system"
    rm -rf "$system"
    "$2"
    touch "$system/.made"
  fi
  git config --global safe.directory '*'
  git init --quiet "$clone"
  git -C "$clone" fetch --quiet --depth 1 "file://$root" HEAD
  git -C "$clone" reset --quiet --hard FETCH_HEAD
  chown -R --reference="$system/home/ada" "$clone"
}

# Runs a script in ada's checkout, after the commands in `profile`.
as_ada() { inside "$system" ada "cd ~/warpschool; ${profile:-true}; $1"; }

pass_lesson_0() {
  echo "== make lesson-0"
  says 0 'Next: make lesson-1' as_ada 'rm -rf .warpschool; make lesson-0'
  echo "$said"
}

pass_solutions() {
  local number
  echo "== The solutions of lessons $*"
  for number; do says 0 '' as_ada "make solution-$number DEVICE=sim"; done
}

pass_all_solutions() {
  local folders=("$clone"/solutions/[0-9]*) numbers
  mapfile -t numbers < <(seq 0 $((${#folders[@]} - 1)))
  pass_solutions "${numbers[@]}"
}

# The sandbox is the one that `grade` uses, and this needs no grader.
pass_confined() {
  echo "== Lesson $1 in the sandbox"
  says 0 '' as_ada "rm -rf build/cache
    build/bin/warpschool check $1 --confined --device sim --file solutions/$1-*/solution.cu"
}
