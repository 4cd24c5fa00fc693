#!/usr/bin/env bash
# Which nvcc a checkout's build takes: one that cannot work is passed over, with the reason.
# shellcheck disable=SC2016  # the quoted variables are for the stand-ins
# shellcheck source=mocks.sh
source "$(dirname "$0")/mocks.sh"

# A project that has only the search and the fetch, and so builds in no time.
mkdir checkout
cp -r "$root/scripts" "$root/cmake" checkout/
cat >checkout/CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.22)
project(choice LANGUAGES CXX)
include(cmake/Dependencies.cmake)
add_custom_target(warpschool)
END
CMAKE_PREFIX_PATH=$(printf '%s:' "$root"/.deps/*{,/usr})
export CMAKE_PREFIX_PATH
make_conda_client
export NVCC_CCBIN=$REAL_HOST
make_script good/nvcc <<<'exec "$REAL_NVCC" "$@"'
PATH=$work/good:$PATH
took() { [[ $(<checkout/build/nvcc-path) == "$work/$1/nvcc" ]]; }

echo "== CUDA 12.0, and an nvcc that clashes with glibc"
make_nvcc_of_release old 12 0
make_nvcc_that_clashes_with_glibc clashing
PATH=$work/old:$work/clashing:$PATH says 0 'old/nvcc is of CUDA 12.0' checkout/scripts/build
[[ $said == *"glibc is too new for $work/clashing/nvcc"*rcbrt* ]]
took good

echo "== The choice stands until its nvcc changes"
says 0 '' checkout/scripts/build
[[ -z $said ]]
make_script second/nvcc <good/nvcc
make_nvcc_of_release good 11 8
PATH=$work/good:$work/second:$PATH says 0 'good/nvcc is of CUDA 11.8' checkout/scripts/build
took second
PATH=$work/second:$PATH

echo "== One that is named is refused, and not passed over"
says 1 'WARPSCHOOL_NVCC will not do' env WARPSCHOOL_NVCC="$work/old/nvcc" checkout/scripts/build

echo "== A g++ that is too new gives way to an older one beside it, unless it was named"
make_compiler_from_the_future
says 1 'takes none after g++-' checkout/scripts/try-nvcc "$nvcc" g++-99
[[ $said =~ after\ (g\+\+-[0-9]+) ]]
older=$work/future/${BASH_REMATCH[1]}
make_script "$older" <<<'exec "$REAL_HOST" "$@"'
PATH=$work/future:$PATH says 0 "host=$older" checkout/scripts/try-nvcc --or-older "$nvcc" g++-99
PATH=$work/future:$PATH says 1 'g++-99 is too new' checkout/scripts/try-nvcc "$nvcc" g++-99
