#!/usr/bin/env bash
# Gradescope runs this once, as root, to make the autograder's image.
set -euo pipefail
cd "$(dirname "$0")/warpschool"

# Ubuntu 22.04, which is Gradescope's default, has no package of toml++. This takes 24.04's from the
# same mirror. apt is told of that release for these two calls only, so nothing else comes from it.
install_toml_from_ubuntu_24_04() (
  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT
  cd "$work"
  apt-get update
  # shellcheck disable=SC2016 # apt expands this itself.
  apt-get indextargets --format 'deb $(REPO_URI) noble universe' 'Release: jammy' 'Origin: Ubuntu' |
    sed -n 1p >sources.list
  mkdir -p lists/partial
  options=(-o "Dir::Etc::sourcelist=$work/sources.list" -o Dir::Etc::sourceparts=-
    -o "Dir::State::lists=$work/lists" -o "Dir::Cache=$work" -o APT::Sandbox::User=root)
  apt-get "${options[@]}" update
  apt-get "${options[@]}" download libtomlplusplus-dev
  dpkg-deb --extract libtomlplusplus-dev_*.deb package

  # The package's CMake files name a library that is built for 24.04. The headers work alone.
  config=/usr/local/lib/cmake/tomlplusplus
  mkdir -p $config
  cp -r package/usr/include/toml++ /usr/local/include/
  cp package/usr/lib/*/cmake/tomlplusplus/tomlplusplusConfigVersion.cmake $config/
  cat >$config/tomlplusplusConfig.cmake <<'END'
if(NOT TARGET tomlplusplus::tomlplusplus)
  add_library(tomlplusplus::tomlplusplus INTERFACE IMPORTED)
  target_include_directories(tomlplusplus::tomlplusplus INTERFACE /usr/local/include)
endif()
END
)

for tool in g++ cmake make; do
  type -P "$tool" >/dev/null && continue
  apt-get update
  DEBIAN_FRONTEND=noninteractive apt-get install --yes g++ cmake make
done
if grep -qx VERSION_CODENAME=jammy /etc/os-release; then install_toml_from_ubuntu_24_04; fi
# Not every zip program keeps the permissions.
chmod -R +x scripts
# Each compiler can take several hundred megabytes.
JOBS=${JOBS:-2} make

# Proves the image, and leaves the references built in it.
for lesson in solutions/*/; do
  build/bin/warpschool check "$(basename "$lesson")" --solution --device sim
done
