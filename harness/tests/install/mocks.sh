# shellcheck shell=bash disable=SC2016  # the quoted variables are for the stand-ins
# Stand-ins for the network, and for compilers that this machine lacks. The real nvcc and its host
# compiler do the work behind them.
# shellcheck source=common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

REAL_NVCC=$nvcc REAL_HOST=${NVCC_CCBIN:-$(<"$build/host-compiler-path")} MOCKS=$work
export REAL_NVCC REAL_HOST MOCKS

# make_script PATH: its text is the standard input.
make_script() {
  mkdir -p "${1%/*}"
  { echo '#!/usr/bin/env bash' && cat; } >"$1"
  chmod +x "$1"
}

# It lists in `asked` each version of CUDA that it is asked for. NETWORK may be `down` or `cut`.
make_conda_client() {
  make_script client/micromamba <<'END'
while [[ $1 != --prefix ]]; do shift; done
mkdir -p "$2/bin"
case $NETWORK in
  down) exit 1 ;;
  cut) touch "$2/half" && kill -KILL 0 ;;
esac
if [[ $3 == cuda-version=* ]]; then echo "$3" >>"$MOCKS/asked"; fi
printf '#!/usr/bin/env bash\nexec %q "$@"\n' "$REAL_NVCC" >"$2/bin/nvcc"
chmod +x "$2/bin/nvcc"
END
  export PATH=$work/client:$PATH WARPSCHOOL_FETCH=conda
}

# make_compiler_that_claims GLIBC_MINOR GNU_MAJOR, as claiming/g++. Only to scripts/nvcc-releases,
# whose question comes on the standard input.
make_compiler_that_claims() {
  make_script claiming/g++ <<END
if [[ \${!#} != - ]]; then exec "\$REAL_HOST" "\$@"; fi
sed 's/__GLIBC_MINOR__/$1/; s/__GNUC__/$2/' | "\$REAL_HOST" "\$@"
END
}

# make_nvcc_of_release FOLDER MAJOR MINOR
make_nvcc_of_release() {
  make_script "$1/nvcc" <<END
set -o pipefail
"\$REAL_NVCC" "\$@" 2>&1 | sed -E 's/(VER_MAJOR__)=[0-9]+/\1=$2/; s/(VER_MINOR__)=[0-9]+/\1=$3/' >&2
END
}

# Its glibc takes one more of CUDA's functions for its own, as 2.42 took rsqrt.
make_nvcc_that_clashes_with_glibc() {
  mkdir -p glibc/bits
  printf '#include_next <bits/mathcalls.h>\nextern double rcbrt(double) noexcept(true);\n' >glibc/bits/mathcalls.h
  make_script "$1/nvcc" <<<'exec "$REAL_NVCC" -I"$MOCKS/glibc" "$@"'
}
