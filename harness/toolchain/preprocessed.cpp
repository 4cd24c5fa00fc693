// A header leaves two things behind: its text, and a table of macros. Both are kept. The source is
// then preprocessed after the macros alone, and the text is put back in their place.
//
// They are made from an empty source, so no user's text can reach them.
#include "toolchain/preprocessed.h"

#include <set>

#include "os/error.h"
#include "os/hash.h"
#include "toolchain/unused_declarations.h"

namespace warpschool {
namespace {

constexpr std::string_view kRuntimeInclude = "-include \"cuda_runtime.h\"";
constexpr std::string_view kBackAtCommandLine = " \"<command-line>\" 2\n";
constexpr std::string_view kDefine = "#define ";
constexpr const char* kTextSuffix = ".ii";
constexpr const char* kMacrosSuffix = ".macros.h";

// Where the text of the forced include that ends in `name` begins and ends.
std::optional<std::pair<std::size_t, std::size_t>> span_of(std::string_view text,
                                                           const std::string& name) {
  const std::size_t entry = text.find(name + "\" 1");
  const std::size_t exit = text.find(kBackAtCommandLine, entry);
  if (exit == std::string_view::npos) return std::nullopt;
  return std::pair(text.rfind('\n', entry), text.rfind('\n', exit));
}

// The macros that a listing of `-dD` shows being defined in the system's headers.
std::set<std::string> system_definitions(const std::string& listing) {
  std::set<std::string> lines;
  bool in_system_header = false;
  for (const std::string& line : split(listing, '\n')) {
    if (line.starts_with("# ")) in_system_header = contains(line.substr(line.rfind('"') + 1), " 3");
    if (in_system_header && line.starts_with(kDefine)) lines.emplace(trim(line));
  }
  return lines;
}

// The directives that turn one listing of `-dM` into another. The preprocessor sets what a system
// macro expands to on lines of its own, so each macro keeps its standing.
std::string changes_of_macros(const std::string& before, const std::string& after,
                              const std::set<std::string>& of_the_system) {
  const Strings old_lines = split(before, '\n');
  std::set<std::string> gone(old_lines.begin(), old_lines.end());
  std::string ordinary;
  std::string system;
  for (const std::string& line : split(after, '\n')) {
    if (gone.erase(line) != 0) continue;
    (of_the_system.contains(std::string(trim(line))) ? system : ordinary) += line + "\n";
  }
  std::string undefines;
  for (const std::string& line : gone) {
    const std::string rest = line.substr(kDefine.size());
    undefines += "#undef " + rest.substr(0, rest.find_first_of(" (")) + "\n";
  }
  return undefines + ordinary + "#pragma GCC system_header\n" + system;
}

Strings files_marked_in(const std::string& text) {
  std::set<std::string> files;
  for (const std::string& line : split(text, '\n')) {
    const std::size_t quote = line.starts_with("# ") ? line.find(" \"/") : std::string::npos;
    if (quote != std::string::npos)
      files.insert(line.substr(quote + 2, line.rfind('"') - quote - 2));
  }
  return {files.begin(), files.end()};
}

// Like an object, the text and the macros are named by the state of the files that were read.
std::string cache_key_of(const std::string& key, const Strings& files) {
  return key + "-" + content_hash(fingerprint_of_files(files));
}

void preprocess_header(const Plan& plan, const std::string& options, const std::string& key) {
  const Scratch scratch;
  Command command =
      plan.command_for(fmt::format("{0} /dev/null -o text && {0} -dD /dev/null -o places && "
                                   "{0} -dM /dev/null -o after && {1} -dM /dev/null -o before",
                                   options, replace_all(options, kRuntimeInclude, "")));
  command.environment["TMPDIR"] = command.folder = scratch.path();
  command.confinement.sandbox.reset();
  if (!run_process(command).succeeded()) return;
  const auto made = [&](const char* name) { return read_file(scratch.path() / name); };
  const std::string whole = made("text");
  const auto span = span_of(whole, "/cuda_runtime.h");
  if (!span) return;
  const std::string text = whole.substr(span->first, span->second - span->first);
  const Strings files = files_marked_in(text);
  const std::string cache_key = cache_key_of(key, files);
  plan.headers.write(cache_key + kTextSuffix, text);
  plan.headers.write(
      cache_key + kMacrosSuffix,
      changes_of_macros(made("before"), made("after"), system_definitions(made("places"))));
  plan.headers.write(key, join(files, "\n"));
}

std::optional<ShortPreprocessing> from_cache(const Plan& plan, const std::string& step,
                                             const std::string& key) {
  const Strings files = split(plan.headers.read(key).value_or(""), '\n');
  const std::string cache_key = cache_key_of(key, files);
  std::optional<std::string> text = plan.headers.read(cache_key + kTextSuffix);
  if (!text || !plan.headers.has(cache_key + kMacrosSuffix)) return std::nullopt;
  const fs::path macros = plan.plain_path_of(cache_key + kMacrosSuffix);
  return ShortPreprocessing{replace_all(step, kRuntimeInclude, "-include " + macros.string()),
                            std::move(*text), files};
}

}  // namespace

bool ShortPreprocessing::complete(const fs::path& output, bool drops_unused) const {
  const std::string bytes = read_file(output);
  const std::string_view text = bytes;
  const auto span = span_of(text, kMacrosSuffix);
  if (!span) return false;
  const std::vector<std::string_view> pieces = {text.substr(0, span->first), header_text,
                                                text.substr(span->second)};
  if (drops_unused) {
    write_file(output, without_unused_declarations(pieces));
  } else {
    write_pieces(output, pieces);
  }
  return true;
}

std::optional<ShortPreprocessing> shorten_preprocessing(const Plan& plan, const std::string& step) {
  const std::string options = options_of(step);
  // A whole program's options and working folder can put other headers in the system's place.
  const bool is_lesson = !plan.base.folder.empty();
  if (!is_lesson || !contains(options, kRuntimeInclude) ||
      options.find("-include ") != options.rfind("-include ")) {
    return std::nullopt;
  }
  const std::string key = content_hash(options + plan.tools);
  if (auto ready = from_cache(plan, step, key)) return ready;
  // Where nothing can be kept, making it would only cost more.
  if (!plan.headers.is_writable()) return std::nullopt;
  preprocess_header(plan, options, key);
  return from_cache(plan, step, key);
}

}  // namespace warpschool
