// `warpschool doctor`: tries each part in the way that a check uses it, and not by its version's
// number.
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "cli/common.h"
#include "course/progress.h"
#include "judge/program.h"
#include "os/error.h"
#include "os/pattern.h"
#include "os/unicode.h"
#include "report/finding_text.h"
#include "report/wording/wording.h"
#include "toolchain/clash.h"
#include "toolchain/trial.h"

namespace warpschool {
namespace {

constexpr double kToolSeconds = 120;

constexpr const char* kHostProgram = R"(#include <optional>
int main() { return std::optional<int>(0).value(); }
)";

constexpr const char* kCudaProgram = R"(__global__ void answer(int* out) { *out = 42; }
int main() {
  int* out = nullptr;
  int value = 0;
  cudaMalloc(&out, sizeof value);
  answer<<<1, 1>>>(out);
  cudaMemcpy(&value, out, sizeof value, cudaMemcpyDeviceToHost);
  cudaFree(out);
  return value != 42;
}
)";

bool has_nvidia_card() {
  std::error_code no_bus;
  return std::ranges::any_of(
      fs::directory_iterator("/sys/bus/pci/devices", no_bus), [](const fs::path& device) {
        // NVIDIA's number, and the class of display controllers.
        return fs::exists(device / "vendor") && read_file(device / "vendor") == "0x10de\n" &&
               read_file(device / "class").starts_with("0x03");
      });
}

std::string driver_cure(const std::string& verb) {
  return std::getenv("WSL_DISTRO_NAME") != nullptr
             ? verb + " NVIDIA's driver in Windows, not in WSL, and run `wsl --shutdown`."
             : verb + " NVIDIA's driver from your distribution's packages, and restart.";
}

class Doctor {
 public:
  int examine() {
    const bool found = check_folders() && find_compilers();
    const bool compiler = found && check_compiler();
    const bool nvcc = found && check_nvcc();
    const bool ready = compiler && nvcc && check_together() && check_simulator();
    const bool gpu = nvcc && check_gpu(ready);
    check_progress_folder();
    print(stdout, !ready ? "\nLessons cannot be checked until that is mended.\n"
                  : gpu  ? "\nLessons will be checked on the GPU and the simulator.\n"
                         : "\nLessons will be checked on the simulator, which is all they need.\n");
    return faults_ == 0 ? 0 : 1;
  }

 private:
  void report(const std::string& mark, const char* part, const std::string& text) const {
    print(stdout, fmt::format("{} {:<10} {}\n", mark, part, printable(text)));
  }

  bool sound(const char* part, const std::string& text) const {
    report(palette_.good("ok   "), part, text);
    return true;
  }

  bool fault(const char* part, const std::string& text, const std::string& cure) {
    ++faults_;
    report(palette_.of(Severity::kError, "FAULT"), part, text);
    report("     ", "cure:", cure);
    return false;
  }

  // A checkout remembers its compilers.
  std::string then_build_again() const {
    return toolchain_.installed ? "" : "; then run `make clean` and `make`.";
  }

  // Its output. Throws an Error with its complaint if it fails.
  std::string call(const Strings& arguments) const {
    Command command = tool_command(arguments, *scratch_);
    command.folder = scratch_->path();
    command.seconds = kToolSeconds;
    const Outcome outcome = run_process(command);
    if (!outcome.succeeded()) throw Error("{}", complaint_in(outcome.output));
    return outcome.output;
  }

  bool check_folders() try {
    const fs::path& folder = scratch_.emplace().path();
    write_file(folder / "host.cpp", kHostProgram);
    write_file(folder / "kernel.cu", kCudaProgram);
    write_file(folder / "script", "#!/bin/sh\n");
    fs::permissions(folder / "script", fs::perms::owner_all);
    call({folder / "script"});
    return sound("folder", folder.parent_path().string() + " can hold and run programs");
  } catch (const std::runtime_error& error) {
    return fault("folder", error.what(),
                 "Set TMPDIR to a folder that has free space and is not mounted noexec.");
  }

  bool find_compilers() try {
    toolchain_ = find_toolchain();
    return true;
  } catch (const Error& error) {
    return fault("compilers", error.what(), "Install or name what is missing.");
  }

  bool check_compiler() try {
    const std::string version(line_of(call({toolchain_.host_compiler, "--version"}), 1));
    call({toolchain_.host_compiler, "-std=c++17", "host.cpp", "-o", "host"});
    return sound("compiler", fmt::format("{}, at {}", version, toolchain_.host_compiler.string()));
  } catch (const Error& error) {
    return fault("compiler", error.what(),
                 std::getenv("NVCC_CCBIN") != nullptr
                     ? "NVCC_CCBIN chose this compiler. Unset it, or let it name a working g++."
                     : "Install g++: sudo apt-get install g++" + then_build_again());
  }

  bool check_nvcc() try {
    const auto match =
        Pattern(R"(release (\d+\.\d+))").search(call({toolchain_.nvcc, "--version"}));
    if (!match) throw Error("{} does not tell its version", toolchain_.nvcc.string());
    return sound("nvcc", fmt::format("CUDA {}, at {}", match->groups[1], toolchain_.nvcc.string()));
  } catch (const Error& error) {
    return fault("nvcc", error.what(),
                 fmt::format("Install it again, or if it was fetched remove {}{}",
                             display_path(toolchain_.downloads), then_build_again()));
  }

  bool check_together() {
    const Trial trial = try_toolchain(toolchain_);
    return trial.passed() ? sound("together", "nvcc accepts this compiler")
                          : fault("together", trial.cause, trial.cure);
  }

  // Throws an Error unless the program gets its answer, and is found clean.
  void run_kernel(const Device& device) const {
    const Verdict verdict = judge_program(
        toolchain_, {.files = {scratch_->path() / "kernel.cu"}, .seconds = kToolSeconds}, device);
    if (verdict.result == Result::kPass) return;
    throw Error("a test kernel failed: {}", wording_of(verdict.findings.at(0)).message);
  }

  bool check_simulator() try {
    run_kernel({});
    return sound("simulator", "it ran a test kernel");
  } catch (const Error& error) {
    return fault(
        "simulator", error.what(),
        toolchain_.installed
            ? "Install a warpschool that was built for this system, or build one from its source."
            : "Build it afresh: `make clean`, then `make`.");
  }

  bool explain_absent_gpu(const std::string& why) {
    const bool no_driver = contains(why, "no NVIDIA driver");
    if (no_driver && !has_nvidia_card()) {
      report("none ", "driver", why + ". If you have an NVIDIA GPU:");
      report("     ", "", driver_cure("Install"));
      report("none ", "GPU", "none is needed");
      return false;
    }
    if (no_driver)
      return fault("driver", "there is an NVIDIA card, but " + why, driver_cure("Install"));
    if (contains(why, "sees no GPU")) {
      return fault("GPU", why,
                   std::getenv("CUDA_VISIBLE_DEVICES") != nullptr
                       ? "CUDA_VISIBLE_DEVICES hides it. Unset that."
                       : "See that `nvidia-smi` lists one. A container or a cluster's job has to "
                         "ask for it.");
    }
    if (contains(why, "too old for nvcc")) {
      return fault(
          "GPU", why,
          "CUDA 12 supports compute capability 5.0 and later: install it, and name its nvcc "
          "with `export WARPSCHOOL_NVCC=PATH`.");
    }
    if (contains(why, "driver is too old")) {
      return fault(
          "driver", why,
          driver_cure("Update") + " Or name an older nvcc: `export WARPSCHOOL_NVCC=PATH`.");
    }
    return fault(
        "driver", why,
        "Restart, as a driver needs after an update. If that fails: " + driver_cure("reinstall"));
  }

  bool check_gpu(bool can_compile) try {
    const Device device = choose_device(toolchain_, DeviceRequest::kAuto);
    if (!device.gpu) return explain_absent_gpu(device.why_no_gpu);
    sound("driver", fmt::format("it suits this nvcc, and sees the {}", device.gpu->name));
    if (!can_compile) return false;
    run_kernel(device);
    return sound("GPU", "it ran a test kernel, built for " + device.gpu->target.gpu_architecture);
  } catch (const Error& error) {
    return fault("GPU", error.what(),
                 "See with `nvidia-smi` whether another program has taken it or its memory.");
  }

  void check_progress_folder() try {
    const fs::path course = learners_course(toolchain_);
    if (course.empty()) return report("none ", "workspace", "`warpschool init FOLDER` makes one");
    const fs::path folder = state_folder(course);
    const fs::path nearest = fs::exists(folder) ? folder : course;
    if (access(nearest.c_str(), W_OK) != 0) throw Error("{} cannot be written", nearest.string());
    if (fs::space(nearest).available == 0) throw Error("the disk of {} is full", nearest.string());
    sound("progress", "it is kept in " + display_path(folder));
  } catch (const std::runtime_error& error) {
    fault("progress", error.what(), "Free some space, or use a copy of the course that you own.");
  }

  Toolchain toolchain_{find_layout()};
  Palette palette_{wants_colour(stdout)};
  std::optional<Scratch> scratch_;
  int faults_ = 0;
};

int doctor(const Arguments& /*arguments*/) { return Doctor().examine(); }

}  // namespace

Subcommand doctor_command() {
  return {"doctor",
          "Try the compiler, nvcc, the driver and the GPU, and say how to cure each fault",
          "warpschool doctor",
          {},
          doctor};
}

}  // namespace warpschool
