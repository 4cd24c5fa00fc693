#!/usr/bin/env bash
# Holds scripts/fetch to its promises, with a conda client of our own in place of the network.
# shellcheck source=mocks.sh
source "$(dirname "$0")/mocks.sh"

make_conda_client
export NVCC_CCBIN=$REAL_HOST
fetch=("$root/scripts/fetch" --into 'my deps')

echo "== With no network, it names what to install"
says 2 'sudo apt-get install libfmt-dev libcli11-dev' env NETWORK=down "${fetch[@]}" fmt cli11 nvcc
[[ $said == *'CUDA Toolkit 12 or 13'* && ! -e 'my deps/fmt' ]]

echo "== A fetch that was killed starts again"
{ NETWORK='cut' setsid --wait "${fetch[@]}" fmt || true; } 2>/dev/null
[[ -e 'my deps/.partial/fmt/half' && ! -e 'my deps/fmt' ]]
says 0 'Fetching fmt' "${fetch[@]}" fmt
[[ -d 'my deps/fmt' && ! -e 'my deps/fmt/half' ]]

echo "== A host compiler that is too new is named, with the cure"
make_compiler_from_the_future
says 2 'g++-99 is too new' env NVCC_CCBIN=g++-99 "${fetch[@]}" nvcc
[[ $said == *'export NVCC_CCBIN=g++-'* && ! -e 'my deps/nvcc' ]]

echo "== The release follows from glibc and g++, and no other is downloaded"
while read -r glibc gnu release; do
  make_compiler_that_claims "$glibc" "$gnu"
  rm -rf 'my deps/nvcc' asked
  says 0 "Fetching nvcc $release " env NVCC_CCBIN="$work/claiming/g++" "${fetch[@]}" nvcc
  [[ $(<asked) == "cuda-version=$release" ]]
done <<END
39 13 12.9
41 14 13.0
40 15 13.0
42 15 13.2
43 16 13
END

echo "== Where no CUDA 12 can work, glibc is named and no older g++ is advised"
make_compiler_that_claims 42 14
says 2 'glibc 2.42 is too new' env NVCC_CCBIN="$work/claiming/g++" "${fetch[@]}" nvcc12
[[ $said != *NVCC_CCBIN* && $said != *Fetching* ]]

echo "== An nvcc that works stays; one that has stopped working goes only when another has come"
says 0 '' env NETWORK=down "${fetch[@]}" nvcc
make_nvcc_that_clashes_with_glibc 'my deps/nvcc/bin'
touch 'my deps/nvcc/old'
says 2 'Could not fetch: nvcc' env NETWORK=down "${fetch[@]}" nvcc
[[ -e 'my deps/nvcc/old' ]]
says 0 'Fetching nvcc' "${fetch[@]}" nvcc
[[ -x 'my deps/nvcc/bin/nvcc' && ! -e 'my deps/nvcc/old' ]]
