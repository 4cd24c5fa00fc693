// nvcc's host compiler need not be the one that built the harness, and is g++ if there is one.
#include "toolchain/toolchain.h"

#include <cstdlib>

#include "configured.h"
#include "os/error.h"
#include "toolchain/toolkits.h"

namespace warpschool {

bool Toolchain::host_is_clang() const {
  return contains(host_compiler.filename().string(), "clang") ||
         contains(real_path(host_compiler).filename().string(), "clang");
}

void Toolchain::use_host_compiler(const fs::path& path) {
  host_compiler = fs::is_directory(path) ? path / "g++" : path;
  if (fs::path found = find_program(host_compiler); !found.empty())
    host_compiler = std::move(found);
}

Toolchain find_toolchain() {
  Toolchain toolchain{find_layout(), kConfiguredNvcc, kConfiguredCudaInclude,
                      kConfiguredHostCompiler};
  const char* chosen = std::getenv("NVCC_CCBIN");
  const bool is_chosen = chosen != nullptr && *chosen != '\0';
  if (is_chosen) toolchain.use_host_compiler(chosen);
  if (!toolchain.installed) return toolchain;

  if (!is_chosen) toolchain.host_compiler = find_program("g++");
  if (toolchain.host_compiler.empty()) toolchain.host_compiler = find_program("clang++");
  if (find_program(toolchain.host_compiler).empty()) {
    throw is_chosen ? Error("NVCC_CCBIN is {}, and there is no such compiler", chosen)
                    : Error("nvcc needs g++. On Debian or Ubuntu: sudo apt-get install g++");
  }
  choose_toolkit(toolchain, is_chosen ? HostChoice::kAsGiven : HostChoice::kOrOlder);
  return toolchain;
}

Command tool_command(Strings arguments, const Scratch& scratch) {
  return {.arguments = std::move(arguments),
          .environment = {{"LC_ALL", "C"}, {"TMPDIR", scratch.path()}}};
}

}  // namespace warpschool
