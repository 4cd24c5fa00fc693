// The host compiler links for the simulator. For a GPU nvcc does, as it knows its own libraries.
#include "toolchain/link.h"

#include "os/error.h"
#include "toolchain/confinement.h"
#include "toolchain/cxx_library.h"
#include "toolchain/diagnostics.h"

namespace warpschool {
namespace {

constexpr const char* kHooksLibrary = "libwarpschool_hooks.a";
constexpr const char* kHooksOptions = "warpschool_hooks.flags";
constexpr const char* kRunnerLibrary = "libwarpschool_runner.a";

Built run_linker(const Toolchain& toolchain, Strings arguments, const Scratch& scratch) {
  const fs::path program = prepare_program_folder(toolchain, scratch);
  append(arguments, cxx_library_options(toolchain, scratch));
  append(arguments, {"-o", program});
  Command command = tool_command(std::move(arguments), scratch);
  confine(toolchain, command, scratch.path());
  Outcome outcome = run_process(command);
  // A confined linker cannot change permissions.
  if (outcome.succeeded()) fs::permissions(program, fs::perms::owner_exec, fs::perm_options::add);
  return {program, outcome.succeeded(), std::move(outcome.output)};
}

fs::path library_file(const Toolchain& toolchain, const Scratch& scratch, const char* name) {
  if (!fs::exists(toolchain.libraries / name)) {
    throw Error("{} is missing; {}", (toolchain.libraries / name).string(),
                toolchain.installed ? "install warpschool again" : "run `make`");
  }
  return prepare_program_folder(toolchain, scratch).parent_path() / "lib" / name;
}

// Relocatable device code expects nvcc's device link to define one such function for each object.
// The simulator links PTX itself, and one function of its own serves for all.
Strings registration_aliases(const std::string& log) {
  Strings options;
  for (const std::string& symbol : undefined_symbols(log)) {
    if (!symbol.starts_with("__cudaRegisterLinkedBinary")) continue;
    options.push_back("-Wl,--defsym=" + symbol + "=warpschoolRegisterLinkedBinary");
  }
  return options;
}

Built link_for_simulator(const Toolchain& toolchain, const Scratch& scratch, const Strings& objects,
                         const Flags& flags) {
  const auto file = [&](const char* name) { return library_file(toolchain, scratch, name); };
  // Not position-independent, so that a return address is also an address in the file.
  Strings arguments = {toolchain.host_compiler, "-no-pie"};
  append(arguments, objects);
  append(arguments,
         {"-Wl,--whole-archive", file(kHooksLibrary), "-Wl,--no-whole-archive",
          "@" + file(kHooksOptions).string(), file(toolchain.stand_in), "-Wl,-rpath,$ORIGIN/lib"});
  append(arguments, flags.host);
  append(arguments, flags.link);
  // What nvcc would add, and the C++ library in case the compiler was named as `gcc`.
  append(arguments, {"-pthread", "-ldl", "-lrt", "-lstdc++", "-lm"});
  Built built = run_linker(toolchain, arguments, scratch);
  const Strings aliases = registration_aliases(built.log);
  if (aliases.empty()) return built;
  append(arguments, aliases);
  return run_linker(toolchain, arguments, scratch);
}

// In NVIDIA's wheels nvcc looks in lib64/, and the libraries are in lib/.
std::string toolkit_libraries(const Toolchain& toolchain, const Scratch& scratch) {
  return scratch.link("cuda-lib", toolchain.cuda_include / "../lib");
}

Built link_for_gpu(const Toolchain& toolchain, const Scratch& scratch, const Strings& objects,
                   const Flags& flags, const Target& target) {
  Strings arguments = nvcc_call(toolchain, scratch, target);
  append(arguments, objects);
  arguments.push_back("-L" + toolkit_libraries(toolchain, scratch));
  for (const std::string& option : flags.host) append(arguments, {"-Xcompiler", option});
  append(arguments, flags.link);
  append(arguments, flags.nvidia_libraries);
  return run_linker(toolchain, arguments, scratch);
}

// Defines each function of NVIDIA's that the linker missed, as one that reports itself unsupported.
std::string stubs_for(const std::string& log) {
  std::string source;
  for (const std::string& symbol : undefined_symbols(log)) {
    if (is_nvidia_symbol(symbol) && !symbol.starts_with("__cuda") && !contains(symbol, ":"))
      source += fmt::format("void {0}() {{ warpschoolLacksFunction(\"{0}\"); }}\n", symbol);
  }
  return source.empty()
             ? ""
             : "extern \"C\" {\nvoid warpschoolLacksFunction(const char*);\n" + source + "}\n";
}

// NVIDIA's wheels have only names with versions, and Debian has a folder for each architecture.
fs::path find_library(const fs::path& toolkit_folder, const std::string& name) {
  for (const fs::path& folder : {toolkit_folder, toolkit_folder / "x86_64-linux-gnu",
                                 toolkit_folder / "aarch64-linux-gnu"}) {
    std::error_code absent;
    for (const fs::directory_entry& file : fs::directory_iterator(folder, absent)) {
      if (file.path().filename().string().starts_with("lib" + name + ".so")) return file.path();
    }
  }
  return {};
}

// NVRTC, and cuRAND on the host, need no GPU. So the real ones are used, if the toolkit has them.
Strings real_library_options(const Toolchain& toolchain, const Scratch& scratch,
                             const Flags& flags) {
  Strings options;
  for (const std::string name : {"nvrtc", "curand"}) {
    if (!is_one_of("-l" + name, flags.nvidia_libraries)) continue;
    const std::string folder = toolkit_libraries(toolchain, scratch);
    const fs::path library = find_library(folder, name);
    if (!library.empty())
      append(options, {"-Xlinker", "-rpath=" + folder, "-Wl,--no-as-needed", library});
  }
  return options;
}

Built link_for(const Target& target, const Toolchain& toolchain, const Scratch& scratch,
               const Strings& objects, const Flags& flags) {
  return target.simulated() ? link_for_simulator(toolchain, scratch, objects, flags)
                            : link_for_gpu(toolchain, scratch, objects, flags, target);
}

}  // namespace

Built link_program(const Toolchain& toolchain, const Scratch& scratch, const Strings& objects,
                   Flags flags, const Target& target) {
  if (!target.simulated()) {
    append(flags.link, {"-Xlinker", "-rpath=" + toolkit_libraries(toolchain, scratch)});
    return link_for_gpu(toolchain, scratch, objects, flags, target);
  }
  append(flags.link, real_library_options(toolchain, scratch, flags));
  Built built = link_for_simulator(toolchain, scratch, objects, flags);
  const std::string stubs = stubs_for(built.log);
  if (stubs.empty()) return built;
  flags.link.push_back(scratch.path() / "stubs.cpp");
  write_file(flags.link.back(), stubs);
  return link_for_simulator(toolchain, scratch, objects, flags);
}

Built link_lesson(const Toolchain& toolchain, const Scratch& scratch, const Strings& objects,
                  const Target& target) {
  Strings parts = objects;
  parts.push_back(library_file(toolchain, scratch, kRunnerLibrary));
  const Flags usual{.link = {"-Xlinker", "--wrap=main"}};
  // gold takes a third of the time, and few lessons need nvcc's device link. Whenever this way
  // fails, the usual one has the last word.
  Flags quick = usual;
  quick.host = {"-fuse-ld=gold"};
  if (!target.simulated()) quick.link.emplace_back("--no-device-link");
  const Built built = link_for(target, toolchain, scratch, parts, quick);
  return built.succeeded ? built : link_for(target, toolchain, scratch, parts, usual);
}

Strings lesson_libraries(const Toolchain& toolchain) {
  Strings paths;
  for (const char* name : {toolchain.stand_in, kHooksLibrary, kHooksOptions, kRunnerLibrary}) {
    paths.push_back(toolchain.libraries / name);
  }
  return paths;
}

// The libraries are reached through a link beside the program. So it can run in a later check's
// folder too, and no run path has to hold a `:` or a `$`.
fs::path prepare_program_folder(const Toolchain& toolchain, const Scratch& scratch) {
  scratch.link("lib", toolchain.libraries);
  return scratch.path() / "program";
}

}  // namespace warpschool
