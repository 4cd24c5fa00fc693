// Builds the compilers' command lines.
//
// nvcc pastes its arguments into shell commands, so it is only ever shown plain paths: a source
// with another kind is copied, and its folder is reached through a link. So is a source that has
// to be decoded.
#include "toolchain/compile.h"

#include <algorithm>
#include <cstdlib>
#include <set>

#include "os/encoding.h"
#include "os/error.h"
#include "schema/processes.h"
#include "toolchain/expansion.h"
#include "toolchain/file_cache.h"
#include "toolchain/steps.h"

namespace warpschool {
namespace {

constexpr double kCompilerSeconds = 120;
constexpr double kWholeProgramSeconds = 900;
constexpr std::uint64_t kCompilerGibibytes = 4;
constexpr std::uint64_t kCompilerFileBytes = std::uint64_t{512} << 20U;

Strings for_host_compiler(const Strings& options) {
  Strings arguments;
  for (const std::string& option : options) append(arguments, {"-Xcompiler", option});
  return arguments;
}

// Makes every load and store of the host call the simulator's hooks. No sanitizer library is used.
Strings host_hook_options(const Toolchain& toolchain) {
  Strings options = {"-fsanitize=kernel-address"};
  if (toolchain.host_is_clang()) {
    for (const char* setting :
         {"-asan-instrumentation-with-call-threshold=0", "-asan-stack=0", "-asan-globals=0"}) {
      append(options, {"-mllvm", setting});
    }
  }
  return options;
}

// Makes each stack frame and static variable describe itself: see guest/host_stack.h. Only x86-64
// is sure to have room for the stack's shadow. Atomics become calls: see guest/host_threads.h.
Strings host_variable_options([[maybe_unused]] const Toolchain& toolchain) {
#ifdef __x86_64__
  if (!toolchain.host_is_clang()) {
    return {"-fno-inline-atomics", "--param=asan-globals=1", "--param=asan-stack=1",
            "--param=asan-instrumentation-with-call-threshold=0",
            fmt::format("-fasan-shadow-offset={:#x}", kStackShadowBase)};
  }
#endif
  return {};
}

Strings nvcc_compile_call(const Toolchain& toolchain, const Scratch& scratch,
                          const Target& target) {
  Strings arguments = nvcc_call(toolchain, scratch, target);
  // With DWARF 5, addr2line 2.40 can take an inline function for another file's.
  append(arguments, {"-c", "-Xcompiler", "-gdwarf-4"});
  if (target.optimised) {
    append(arguments, {"-lineinfo", "-g", "-Xfatbin", "-compress=false"});
  } else if (target.simulated()) {
    append(arguments, {"-G", "-g", "-Xfatbin", "-compress=false", "-U_FORTIFY_SOURCE"});
    append(arguments, for_host_compiler(host_hook_options(toolchain)));
  } else {
    append(arguments, {"-O2", "-lineinfo"});
  }
  return arguments;
}

// Lets a copy find the files that lie beside its original.
std::string quoted_includes_from(const Scratch& scratch, const std::string& name,
                                 const fs::path& original) {
  return "-iquote" + scratch.link(name + "-folder", fs::absolute(original).parent_path()).string();
}

// The short cuts are for g++ and its library.
Compilation compilation_of(const Toolchain& toolchain, Command command, const fs::path& source,
                           const fs::path& object) {
  return {std::move(command),        source, object, toolchain.cache, state_of_tools(toolchain),
          !toolchain.host_is_clang()};
}

fs::path assembler_list(const fs::path& object) { return object.string() + ".d"; }

// nvcc's own dependency list is made from line markers, which a source can forge. These two lists
// come from the programs that open the files.
Strings tracing_options(const Toolchain& toolchain, const fs::path& object) {
  Strings options = {"-H", "-Xassembler", "--MD", "-Xassembler", assembler_list(object)};
  if (toolchain.host_is_clang()) options.emplace_back("-fno-integrated-as");
  return options;
}

// Takes the lines that -H printed out of the log.
std::set<std::string> take_included(std::string& log) {
  std::set<std::string> paths;
  std::string rest;
  bool in_guard_advice = false;
  for (const std::string& line : split(log, '\n')) {
    const std::size_t depth = line.find_first_not_of('.');
    if (depth != 0 && depth != std::string::npos && line[depth] == ' ') {
      paths.insert(line.substr(depth + 1));
      continue;
    }
    in_guard_advice =
        line.starts_with("Multiple include guards") || (in_guard_advice && paths.contains(line));
    if (!in_guard_advice) rest += line + "\n";
  }
  log = std::move(rest);
  return paths;
}

// The assembler lists what `.incbin` and `.include` read, as a rule for make.
Strings read_by_assembler(const Compilation& compilation) {
  const fs::path list = assembler_list(compilation.object);
  if (!fs::exists(list)) return {};
  const std::string rule = replace_all(replace_all(read_file(list), "\\\n", " "), "$$", "$");
  // Quotes are not special to make.
  return split_words(replace_all(replace_all(rule, "'", "\\'"), "\"", "\\\""));
}

Strings included_files(const Compilation& compilation, std::string& log) {
  std::set<std::string> named = take_included(log);
  for (const std::string& path : read_by_assembler(compilation)) named.insert(path);
  const fs::path& folder = compilation.command.folder;
  const fs::path headers = real_path(header_cache(compilation.cache).folder);
  std::set<std::string> files;
  for (const std::string& path : named) {
    const fs::path real = real_path(folder / path);
    if (!is_inside(real, folder) && !is_inside(real, headers)) files.insert(real);
  }
  return {files.begin(), files.end()};
}

std::optional<evidence::BuildLimit> limit_passed(const Command& command, const Outcome& outcome) {
  using enum evidence::BuildLimit::Kind;
  if (outcome.timed_out) return {{kCompilerSeconds, static_cast<std::uint64_t>(command.seconds)}};
  if (outcome.flooded) return {{kMessageBytes, command.flood_bytes}};
  if (ran_out_of_memory(outcome))
    return {{kCompilerGibibytes, command.confinement.data_bytes >> 30U}};
  return std::nullopt;
}

}  // namespace

std::string state_of_tools(const Toolchain& toolchain) {
  std::string state = fingerprint_of_files(
      {toolchain.program(), toolchain.nvcc, real_path(toolchain.nvcc).string() + ".profile",
       toolchain.host_compiler, toolchain.cuda_include / "cuda_runtime.h"});
  for (const char* name : {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "CUDAFE_FLAGS", "PTXAS_FLAGS",
                           "CPATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH"}) {
    const char* value = std::getenv(name);
    state += fmt::format("{}={}\n", name, value == nullptr ? "" : value);
  }
  return state;
}

Strings nvcc_call(const Toolchain& toolchain, const Scratch& scratch, const Target& target) {
  fs::path host = toolchain.host_compiler;
  if (!is_plain_path(host.parent_path())) {
    host = scratch.link("host-tools", host.parent_path()) / host.filename();
  }
  Strings arguments = {toolchain.nvcc, "-ccbin", host};
  // Code for a virtual architecture is PTX alone, and skips ptxas: see ptxas.h.
  const std::string ptx = "compute_" + target.simulated_architecture;
  const std::string& real = target.gpu_architecture;
  if (target.simulated()) {
    append(arguments, {"-arch=" + ptx, "-code=" + ptx});
  } else if (real.ends_with('a')) {
    // -arch alone would also build PTX for the name without its letter, which lacks wgmma.
    append(arguments, {"-arch=" + replace_all(real, "sm_", "compute_"), "-code=" + real});
  } else {
    arguments.push_back("-arch=" + real);
  }
  return arguments;
}

Compilation lesson_compilation(const Toolchain& toolchain, const Scratch& scratch,
                               const std::string& name, const LessonFile& file,
                               const Target& target) {
  write_file(scratch.path() / name, file.text);
  const std::string object = name + ".o";
  const fs::path headers = scratch.link("lesson-headers", toolchain.lesson_headers());
  Strings host_options = tracing_options(toolchain, object);
  host_options.push_back(quoted_includes_from(scratch, name, file.origin));
  Strings arguments;
  if (fs::path(name).extension() == ".cu") {
    arguments = nvcc_compile_call(toolchain, scratch, target);
    append(arguments, for_host_compiler(host_options));
    append(arguments, file.nvcc_flags);
  } else {
    arguments = {toolchain.host_compiler, "-c", "-O1", "-I" + headers.string()};
    append(arguments, host_options);
  }
  if (file.with_blanks) append(arguments, {"-include", headers / "warpschool/blank.h"});
  append(arguments, {"-std=c++17", name, "-o", object});

  Command command = compiler_command(std::move(arguments), scratch);
  command.folder = scratch.path();
  return compilation_of(toolchain, std::move(command), name, scratch.path() / object);
}

Compilation program_compilation(const Toolchain& toolchain, const Scratch& scratch,
                                const fs::path& source, int index, const Flags& flags,
                                const Target& target) {
  const std::string name = fmt::format("source{}{}", index, source.extension().string());
  const fs::path object = scratch.path() / (name + ".o");
  Strings arguments = nvcc_compile_call(toolchain, scratch, target);
  if (target.simulated() && !target.optimised)
    append(arguments, for_host_compiler(host_variable_options(toolchain)));
  fs::path given = source;
  const std::string bytes = read_file(source);
  const std::string text = decode_text(bytes);
  if (text != bytes || !is_plain_path(fs::absolute(source)) || !is_plain_path(real_path(source)) ||
      source.string().starts_with('-')) {
    given = scratch.path() / name;
    write_file(given, text);
    append(arguments, for_host_compiler({quoted_includes_from(scratch, name, source)}));
  }
  if (source.extension() != ".c") arguments.push_back("-std=" + flags.standard);
  append(arguments, flags.compile);
  append(arguments, for_host_compiler(flags.host));
  append(arguments, {given, "-o", object});
  Command command = compiler_command(std::move(arguments), scratch);
  command.seconds = kWholeProgramSeconds;
  return compilation_of(toolchain, std::move(command), given, object);
}

Built compile(const Compilation& compilation) {
  Stepwise quick = compile_in_steps(compilation);
  if (!quick.preprocessed) quick.limit = try_expansion(compilation);
  if (quick.limit) return {.file = compilation.object, .limit = quick.limit};
  const Outcome outcome =
      quick.outcome ? std::move(*quick.outcome) : run_process(compilation.command);
  Built built{compilation.object, outcome.succeeded(), outcome.output};
  built.limit = limit_passed(compilation.command, outcome);
  built.header_files = std::move(quick.header_files);
  if (!compilation.command.folder.empty()) built.included = included_files(compilation, built.log);
  return built;
}

Command compiler_command(Strings arguments, const Scratch& scratch) {
  Command command = tool_command(std::move(arguments), scratch);
  command.seconds = kCompilerSeconds;
  // A log that was cut short could hide an included file.
  command.flood_bytes = command.kept_bytes;
  command.confinement = {.data_bytes = kCompilerGibibytes << 30U, .file_bytes = kCompilerFileBytes};
  return command;
}

bool failed_saying(const Outcome& outcome, const Strings& phrases) {
  if (outcome.succeeded()) return false;
  return std::ranges::any_of(split(outcome.output, '\n'), [&](const std::string& line) {
    const auto is_in_line = [&](const std::string& phrase) { return contains(line, phrase); };
    return !line.starts_with(' ') && !contains(line, "#error") && !contains(line, "#warning") &&
           !contains(line, "assert") && std::ranges::any_of(phrases, is_in_line);
  });
}

bool ran_out_of_memory(const Outcome& outcome) {
  // As GCC, LLVM and nvcc's front end put it, with either case of the first letter.
  return failed_saying(outcome, {"ut of memory", "virtual memory exhausted", "std::bad_alloc"});
}

}  // namespace warpschool
