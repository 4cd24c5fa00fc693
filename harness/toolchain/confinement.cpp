// An installation's programs, headers and libraries are readable, and nothing else of it: /usr/src
// and a home folder that serves as a prefix are both likely places for a course.
#include "toolchain/confinement.h"

#include <cstdlib>

#include "os/error.h"
#include "toolchain/compile.h"
#include "toolchain/file_cache.h"
#include "toolchain/includes.h"

namespace warpschool {
namespace {

using Paths = std::vector<fs::path>;

void add_installation(Paths& paths, const fs::path& prefix) {
  for (const char* part : {"bin", "include", "lib", "lib64", "libexec", "nvvm", "targets", "compat",
                           "x86_64-conda-linux-gnu", "aarch64-conda-linux-gnu"}) {
    paths.push_back(prefix / part);
  }
}

// The folder of the nvcc that does the work, which a script on the PATH may stand for. nvcc calls
// it _HERE_. Empty if it does not tell.
fs::path home_of_nvcc(const Toolchain& toolchain) {
  const Scratch scratch;
  Strings arguments = nvcc_call(toolchain, scratch, {});
  append(arguments, {"--dryrun", "-E", "-x", "cu", "/dev/null"});
  const Outcome outcome = run_process(tool_command(std::move(arguments), scratch));
  constexpr std::string_view kLabel = "#$ _HERE_=";
  for (const std::string& line : split(outcome.output, '\n')) {
    if (line.starts_with(kLabel)) return real_path(line.substr(kLabel.size()));
  }
  return {};
}

Paths needed_by(const Toolchain& toolchain) {
  Paths paths = {"/etc/ld.so.cache", toolchain.libraries, toolchain.lesson_headers(),
                 toolchain.downloads};
  for (const fs::path& prefix : Paths{"/", "/usr", "/usr/local", "/usr/local/nvidia",
                                      toolchain.cuda_include.parent_path()}) {
    add_installation(paths, prefix);
  }
  for (const fs::path& compiler : {toolchain.nvcc, toolchain.host_compiler}) {
    paths.push_back(compiler);
    add_installation(paths, real_path(compiler).parent_path().parent_path());
  }
  if (const fs::path home = home_of_nvcc(toolchain); !home.empty()) {
    add_installation(paths, home.parent_path());
    // On Debian and Ubuntu this is a link to /etc/nvcc.profile.
    paths.push_back(home / "nvcc.profile");
  }
  // A header that exists but cannot be opened is an error, even to `__has_include`.
  for (const fs::path& place : system_header_places(toolchain)) paths.push_back(place);
  // A cluster's modules put their libraries anywhere.
  const char* library_path = std::getenv("LD_LIBRARY_PATH");
  for (const std::string& folder : split(library_path == nullptr ? "" : library_path, ':')) {
    if (folder.starts_with('/')) paths.emplace_back(folder);
  }
  return paths;
}

void admit_gpu(Sandbox& sandbox) {
  for (const fs::directory_entry& entry : fs::directory_iterator("/dev")) {
    const std::string name = entry.path().filename();
    // WSL's GPU is dxg.
    if (name.starts_with("nvidia") || name == "dxg") sandbox.devices.push_back(entry.path());
  }
  for (const char* path : {"/proc", "/sys", "/dev/urandom"}) sandbox.readable.emplace_back(path);
}

}  // namespace

void use_sandbox(Toolchain& toolchain, const Paths& secrets) {
  Paths hidden = secrets;
  hidden.push_back(toolchain.cache);
  hidden.push_back(Scratch().path().parent_path());
  for (const fs::path& needed : needed_by(toolchain)) {
    const fs::path real = real_path(needed);
    if (!fs::exists(real)) continue;
    for (const fs::path& secret : hidden) {
      if (!is_inside(real_path(secret) / "", real)) continue;
      throw Error("submissions could read {}, as they need what else is in {}; move it",
                  secret.string(), real.string());
    }
    toolchain.readable_in_sandbox.push_back(real);
  }
}

void confine(const Toolchain& toolchain, Command& command, const fs::path& folder,
             Sandbox::Guest guest) {
  constexpr double kToolSeconds = 120;
  constexpr std::uint64_t kToolDataBytes = std::uint64_t{4} << 30U;
  constexpr std::uint64_t kToolFileBytes = std::uint64_t{512} << 20U;
  if (!toolchain.sandboxed()) return;
  Confinement& confinement = command.confinement;
  confinement.sandbox = Sandbox{guest, folder, toolchain.readable_in_sandbox};
  if (guest == Sandbox::Guest::kTool) {
    confinement.sandbox->readable.push_back(header_cache(toolchain.cache).folder);
  }
  if (guest == Sandbox::Guest::kGpuProgram) admit_gpu(*confinement.sandbox);
  confinement.stay_in_group = true;
  if (confinement.data_bytes == 0) confinement.data_bytes = kToolDataBytes;
  if (confinement.file_bytes == 0) confinement.file_bytes = kToolFileBytes;
  if (command.seconds == 0) command.seconds = kToolSeconds;
  if (command.folder.empty()) command.folder = folder;
  // Neither has anywhere to keep a cache.
  command.environment.insert({{"CUDA_CACHE_DISABLE", "1"}, {"CCACHE_DISABLE", "1"}});
}

}  // namespace warpschool
