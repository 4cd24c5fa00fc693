#!/usr/bin/env bash
# Installs a build, moves the prefix and makes it read-only, and works in a workspace made from it.
# shellcheck source=mocks.sh
source "$(dirname "$0")/mocks.sh"

cmake --install "$build" --prefix first >/dev/null
prefix="$work/prèfixe moved"
mv first "$prefix"
chmod -R a-w "$prefix"
program=$prefix/bin/warpschool
listing() { find "$prefix" -printf '%p %s %T@\n'; }
before=$(listing)

echo "== Nothing leads back to the checkout, and no answer came along"
for file in "$program" "$prefix"/lib/warpschool/{warpschool_grader,*.so}; do
  if { readelf --dynamic "$file" && ldd "$file"; } | grep -F -e "$root/" -e 'not found'; then false; fi
done
[[ -z $(find "$prefix" -name exercise.cu) ]]

echo "== Outside a workspace"
says 2 'warpschool init FOLDER' "$program" reset 1
says 2 'name a folder with --course' "$program" new mine
says 0 'out-of-bounds' "$program" explain
echo '#include <cstdio>
int main() { std::puts(cudaGetErrorName(cudaErrorInvalidValue)); }' >names.cu
says 0 cudaErrorInvalidValue elsewhere "$program" run names.cu --device sim
says 2 'WARPSCHOOL_NVCC chose it' env WARPSCHOOL_NVCC=/bin/true "$program" run names.cu

echo "== A workspace"
course="cours d'été"
pass_a_lesson "$program" "$course"
says 0 '1 of ' make -C "$course" list
says 0 'Hint 1' make -C "$course" hint N=2
says 0 '1 of ' env -C "$course/lessons" "$program" list
grep -qF -- "-I$prefix/share/warpschool/harness/include" "$course/build/editor/compile_flags.txt"
says 0 "has this program's release" elsewhere make -C "$course" update
cmp "$course"/solutions/01-*/solution.cu "$course"/lessons/01-*/exercise.cu
says 0 'Your file was saved' make -C "$course" reset N=1
says 2 'not empty' "$program" init .

echo "== A host compiler that is too new is nobody's compile error"
make_compiler_from_the_future
future=(elsewhere env NVCC_CCBIN=g++-99 "$program")
says 2 'g++-99 is too new for' "${future[@]}" check 1 --solution --device sim
says 2 'export NVCC_CCBIN=g++-' "${future[@]}" run names.cu --device sim
echo '#error -- unsupported GNU version! gcc versions later than 13 are not supported!' >forged.h
echo '#include "forged.h"' >forged.cu
says 1 'compile-error' elsewhere "$program" run forged.cu --device sim

echo "== An nvcc that cannot work is passed over, and glibc is named when it is the cause"
make_nvcc_of_release old 12 0
make_nvcc_that_clashes_with_glibc clashing
says 0 cudaErrorInvalidValue env PATH="$work/old:$work/clashing:${nvcc%/*}:$PATH" WARPSCHOOL_FETCH=off \
  "$program" run names.cu --device sim
says 2 'glibc is too new' env WARPSCHOOL_NVCC="$work/clashing/nvcc" "$program" run names.cu --device sim

echo "== The prefix is as it was, and the workspace follows it to another place"
[[ $(listing) == "$before" ]]
chmod u+w "$prefix"
mv "$prefix" third
says 0 '0 of ' env PATH="$work/third/bin:$PATH" make -C "$course" list
