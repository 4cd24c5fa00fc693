// Debian gives each older g++ a libstdc++.so of its own version to link against. The simulator, the
// runner and fmt were compiled by the newer g++, and use symbols which that copy lacks. The library
// that this process has loaded has them all, and is the one that the program will load.
#include "toolchain/cxx_library.h"

#include <dlfcn.h>
#include <elf.h>

#include <cstdlib>
#include <exception>
#include <fstream>

#include "os/hash.h"
#include "toolchain/compile.h"
#include "toolchain/file_cache.h"

namespace warpschool {
namespace {

// Of the libstdc++ whose headers the harness was compiled with.
#ifdef _GLIBCXX_RELEASE
constexpr int kOurVersion = _GLIBCXX_RELEASE;
#else
constexpr int kOurVersion = 0;
#endif

// Empty if it was linked statically.
fs::path loaded_cxx_library() {
  Dl_info found{};
  if (dladdr(reinterpret_cast<void*>(&std::terminate), &found) == 0) return {};
  const fs::path library = found.dli_fname;
  return library.filename().string().starts_with("libstdc++") ? library : fs::path();
}

// In a gcc-toolset, libstdc++.so is a linker script that adds what the system's library lacks.
bool is_elf_file(const fs::path& path) {
  std::ifstream file(path);
  std::string magic(SELFMAG, ' ');
  file.read(magic.data(), SELFMAG);
  return magic == ELFMAG;
}

}  // namespace

Strings cxx_library_options(const Toolchain& toolchain, const Scratch& scratch) {
  const auto ask = [&](const char* option) {
    const FileCache cache = build_cache(toolchain.cache);
    const std::string name = content_hash(option + state_of_tools(toolchain));
    if (std::optional<std::string> known = cache.read(name)) return *known;
    std::string answer(
        trim(run_process(tool_command({toolchain.host_compiler, option}, scratch)).output));
    cache.write(name, answer);
    return answer;
  };
  if (toolchain.host_is_clang()) return {};
  const fs::path ours = loaded_cxx_library();
  const fs::path theirs = ask("-print-file-name=libstdc++.so");
  if (ours.empty() || real_path(theirs) == real_path(ours) || !is_elf_file(theirs)) return {};
  if (std::strtol(ask("-dumpversion").c_str(), nullptr, 10) >= kOurVersion) return {};
  return {"-L" + scratch.link("libstdc++.so", ours).parent_path().string()};
}

}  // namespace warpschool
