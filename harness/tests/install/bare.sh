#!/usr/bin/env bash
# `make test-bare`: the .deb, the README's two commands and the dev container's, on a bare Debian 12
# as an ordinary user. It takes the last commit, and downloads about 1 GB.
# shellcheck source=system.sh
source "$(dirname "$0")/system.sh"

try_the_deb() {
  echo "== The .deb brings all that it needs, and fetches nvcc"
  cp "$build"/packages/*.deb "$1/warpschool.deb"
  install_in "$1" /warpschool.deb
  OFFLINE=1 says 0 "NVIDIA's CUDA Toolkit" inside "$1" ada 'warpschool init ~/course'
  says 0 'Next: make lesson-2' inside "$1" ada \
    'cd ~/course; cp solutions/01-*/solution.cu lessons/01-*/exercise.cu; make lesson-1'
  [[ $said == *'Fetching nvcc'* ]]
  says 0 '' inside "$1" ada 'cd; warpschool grade course --student ada --lessons 1 --out marks --require-pass'
  says 0 '' inside "$1" root 'dpkg --purge warpschool'
  [[ ! -e $1/usr/share/warpschool && ! -e $1/usr/lib/warpschool ]]
}

try_the_readme() {
  local clone=$1/home/ada/warpschool
  install_in "$1" g++ cmake make
  git clone --quiet "file://$root" "$clone"
  inside "$1" root 'chown -R ada: /home/ada'

  echo "== With no network"
  OFFLINE=1 says 2 'sudo apt-get install libfmt-dev' inside "$1" ada 'make -C ~/warpschool lesson-0'
  [[ $said == *"NVIDIA's CUDA Toolkit"* ]]

  echo "== Killed while it downloads nvcc"
  says 0 '' inside "$1" ada 'cd ~/warpschool; make lesson-0 &
    until grep -qs "Downloading.*nvvm" .deps/fetch.log; do kill -0 $!; sleep 0.1; done'
  [[ -d $clone/.deps/.partial && ! -e $clone/.deps/nvcc ]]

  echo "== make lesson-0"
  says 0 'Next: make lesson-1' inside "$1" ada 'make -C ~/warpschool lesson-0'
  echo "== make test"
  inside "$1" ada 'make -C ~/warpschool test'
}

# On the system that the last test left, which saves a second build.
try_the_dev_container() {
  echo "== The dev container's commands"
  says 0 '' inside "$1" root "$(sed -n '/^RUN /,/[^\\]$/{s/^RUN //;p}' "$root/.devcontainer/Dockerfile")"
  says 0 'Lessons will be checked' inside "$1" ada "cd ~/warpschool
    $(sed -n 's/.*"postCreateCommand": "\(.*\)".*/\1/p' "$root/.devcontainer/devcontainer.json")"
}

make_bare_system first bookworm
cp -a first second
try_the_deb first
try_the_readme second
try_the_dev_container second
echo "A bare Debian works."
