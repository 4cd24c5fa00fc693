// Three dialects: nvcc's front end says `file(line): error: text`, the host compiler says
// `file:line:column: error: text`, and linkers name a symbol.
#include "toolchain/diagnostics.h"

#include <cxxabi.h>

#include <algorithm>
#include <cctype>
#include <memory>
#include <optional>
#include <set>

#include "os/error.h"
#include "os/pattern.h"
#include "os/unicode.h"
#include "toolchain/flags.h"

namespace warpschool {
namespace {

// Matching a line can take milliseconds, and a source can make a log of millions. So each search
// matches a bounded number of lines, and passes over the others by a plain test.
constexpr std::size_t kMostMatched = 200;

// A template's name can run to megabytes.
Strings short_lines(std::string_view log) {
  constexpr std::size_t kEachEnd = 500;
  constexpr std::size_t kMostLines = 200'000;
  Strings lines;
  while (!log.empty()) {
    // The last line may say that the compiler was stopped.
    if (lines.size() == kMostLines)
      log.remove_prefix(log.substr(0, log.size() - 1).rfind('\n') + 1);
    std::string& line = lines.emplace_back(log.substr(0, log.find('\n')));
    log.remove_prefix(std::min(line.size() + 1, log.size()));
    if (line.size() > 2 * kEachEnd) line.replace(kEachEnd, line.size() - 2 * kEachEnd, "...");
  }
  return lines;
}

// Both compilers indent what they quote from the source, which can say anything.
bool is_quoted_source(const std::string& line) {
  return line.starts_with(' ') || line.starts_with('\t');
}

bool may_be_an_error(const std::string& line) {
  return !is_quoted_source(line) && (contains(line, "rror: ") || contains(line, "rror #"));
}

struct Message {
  std::string file;
  int line = 0;
  std::string text;
};

std::optional<Message> as_error(const std::string& line) {
  static const Pattern kError(R"(^(\S.*?)(?:\((\d{1,9})\)|:(\d{1,9})(?::\d+)?): )"
                              R"((?:\w+ )?[Ee]rror(?: #[\w-]+)?: (.*))");
  const std::optional<Match> match = kError.search(line);
  if (!match) return std::nullopt;
  return Message{match->groups[1], std::stoi(match->groups[2] + match->groups[3]),
                 match->groups[4]};
}

// A line of the trail that leads from a header back to the code that used it.
std::optional<Message> as_trail(const std::string& line) {
  static const Pattern kInstantiation(R"( at line (\d{1,9}) of (.*)$)");
  static const Pattern kPlace(R"(^(\S.*?)[(:](\d{1,9})[):,])");
  constexpr std::string_view kFrom = " from ";
  if (const std::optional<Match> match = kInstantiation.search(line)) {
    return Message{match->groups[2], std::stoi(match->groups[1])};
  }
  if (contains(line, "warning")) return std::nullopt;
  // "In file included from a.h:3," names its place last, and "a.cu:7:3: required from here" first.
  const std::size_t from = line.find(kFrom);
  std::optional<Match> match;
  if (from != std::string::npos) match = kPlace.search(line.substr(from + kFrom.size()));
  if (!match) match = kPlace.search(line);
  if (!match) return std::nullopt;
  return Message{match->groups[1], std::stoi(match->groups[2])};
}

bool add_site(Finding& finding, const std::optional<Message>& place, UserFiles& files) {
  const UserFile* file = place ? files.find(place->file) : nullptr;
  if (file != nullptr) finding.sites.push_back({"error", file->name, place->line});
  return file != nullptr;
}

// nvcc gives the trail after the error, and the host compiler before it.
void follow_trail(Finding& finding, const Strings& lines, std::size_t error, UserFiles& files) {
  const std::size_t end = std::min(lines.size(), error + kMostMatched);
  for (std::size_t i = error + 1; i < end && !lines[i].empty(); ++i) {
    if (add_site(finding, as_trail(lines[i]), files)) return;
  }
  for (std::size_t i = error; i-- > error - std::min(error, kMostMatched);) {
    if (add_site(finding, as_trail(lines[i]), files)) return;
  }
}

// nvcc indents details, such as the types of the arguments, further than the source it quotes.
void add_details(evidence::CompilerError& found, const Strings& lines, std::size_t error) {
  constexpr std::size_t kMaxDetails = 3;
  for (std::size_t i = error + 1; i + 1 < lines.size() && i <= error + kMaxDetails; ++i) {
    const bool is_source = trim(lines[i + 1]) == "^";
    if (is_source || !lines[i].starts_with("            ") || contains(lines[i], " | ")) return;
    found.details.emplace_back(trim(lines[i]));
  }
}

// A compiler only says that it does not know the token, which on the screen looks right.
std::string lookalike_at(const Message& error, UserFiles& files) {
  const UserFile* file = files.find(error.file);
  if (file == nullptr) return "";
  const std::string_view line = line_of(file->text, error.line);
  return lookalike_in(line.substr(0, line.find("//")));
}

void blame_the_machine_if_due(const Strings& lines) {
  for (const std::string& line : lines) {
    const bool wrong_compiler = contains(line, "host_config.h") && contains(line, "#error");
    if (wrong_compiler) {
      throw Error("nvcc refuses the host compiler; name another with NVCC_CCBIN\n{}", line);
    }
    const bool disk_is_full =
        contains(line, "No space left on device") || contains(line, "Disk quota exceeded");
    if (line.starts_with("nvcc fatal") || (disk_is_full && !is_quoted_source(line))) {
      throw Error("{}", printable(line));
    }
  }
}

std::optional<std::string> missing_nvidia_header(const Message& error) {
  static const Pattern kMissing(R"(^'?([\w/.]+)(?:: No such file|' file not found))");
  const std::optional<Match> match = kMissing.search(error.text);
  if (!match || !is_nvidia_library_name(match->groups[1])) return std::nullopt;
  return match->groups[1];
}

// It names kernels as the linker knows them.
std::string demangled(const std::string& text) {
  static const Pattern kSymbol(R"('(_Z\w+)')");
  const std::optional<Match> match = kSymbol.search(text);
  if (!match) return text;
  const std::unique_ptr<char, decltype(&std::free)> name(
      abi::__cxa_demangle(match->groups[1].c_str(), nullptr, nullptr, nullptr), &std::free);
  return name ? replace_all(text, match->groups[1], name.get()) : text;
}

// ptxas says `ptxas error   : text`, or `ptxas file.ptx, line 9; error   : text`.
std::optional<Finding> ptxas_failure(const std::string& line) {
  static const Pattern kRefusal(R"(^ptxas (?:.*; )?(?:error|fatal) *: (.*))");
  const std::optional<Match> match = kRefusal.search(line);
  if (!match) return std::nullopt;
  return Finding{FindingId::kCompileError, evidence::PtxasError{demangled(match->groups[1])}};
}

// For a failure that names no line of a source.
Finding unplaced_failure(const Strings& lines) {
  auto said = std::find_if(lines.begin(), lines.end(), [](const std::string& line) {
    // The compiler's closing line only says that the linker failed.
    if (contains(line, "ld returned") || contains(line, "linker command failed")) return false;
    return contains(line, "rror") || contains(line, "fatal") || contains(line, "cannot find") ||
           contains(line, "out of memory");
  });
  if (said == lines.end()) {
    said = std::ranges::find_if(lines, [](const std::string& line) { return !trim(line).empty(); });
  }
  const std::string text = said == lines.end() ? "" : *said;
  return ptxas_failure(text).value_or(
      Finding{FindingId::kCompileError, evidence::CompilerError{text}});
}

std::optional<std::string> undefined_symbol(const std::string& line) {
  constexpr std::string_view kGnu = "undefined reference to ";
  constexpr std::string_view kOthers = "undefined symbol: ";
  if (const std::size_t at = line.find(kGnu); at != std::string::npos) {
    const std::size_t start = at + kGnu.size() + 1;
    const std::size_t end = line.rfind('\'');
    if (end != std::string::npos && end >= start) return line.substr(start, end - start);
  }
  const std::size_t at = line.find(kOthers);
  if (at == std::string::npos) return std::nullopt;
  return line.substr(at + kOthers.size());
}

void add_first_use(Finding& finding, const Strings& lines, const std::string& symbol,
                   UserFiles& files) {
  static const Pattern kUse(R"((?:^|: )([^:]+):(\d{1,9}):(?:\(.*\):)? undefined)");
  std::size_t matched = 0;
  for (const std::string& line : lines) {
    if (undefined_symbol(line) != symbol) continue;
    if (++matched > kMostMatched) return;
    const std::optional<Match> match = kUse.search(line);
    if (match && add_site(finding, Message{match->groups[1], std::stoi(match->groups[2])}, files)) {
      return;
    }
  }
}

}  // namespace

// A C++ function's name comes with its parameters, so only C functions can match.
bool is_nvidia_symbol(std::string_view name) {
  if (contains(name, "(")) return false;
  if (name.starts_with("__") && is_nvidia_library_name(name.substr(2))) return true;
  const bool driver = name.size() > 2 && name.starts_with("cu") &&
                      std::isupper(static_cast<unsigned char>(name[2])) != 0;
  return driver || name.starts_with("cuda") || name.starts_with("__cuda") ||
         is_nvidia_library_name(name);
}

Finding compile_failure(std::string_view log, UserFiles& files) {
  const Strings lines = short_lines(log);
  blame_the_machine_if_due(lines);
  std::size_t matched = 0;
  for (std::size_t i = 0; i < lines.size() && matched < kMostMatched; ++i) {
    if (!may_be_an_error(lines[i])) continue;
    ++matched;
    const std::optional<Message> error = as_error(lines[i]);
    if (!error) continue;
    Finding finding{FindingId::kCompileError};
    evidence::CompilerError found{.text = error->text, .lookalike = lookalike_at(*error, files)};
    add_details(found, lines, i);
    if (!add_site(finding, error, files)) {
      follow_trail(finding, lines, i, files);
      found.raised_in = fmt::format("{}:{}", error->file, error->line);
    }
    finding.evidence = found;
    if (const std::optional<std::string> header = missing_nvidia_header(*error)) {
      finding.id = FindingId::kUnsupported;
      finding.evidence = evidence::MissingLibraryHeader{*header};
    }
    return finding;
  }
  return unplaced_failure(lines);
}

Finding compile_failure(const Built& built, UserFiles& files) {
  // A compiler that is short of memory can make up errors in the source, so the limit comes first.
  if (built.limit) return {FindingId::kCompileError, *built.limit};
  return compile_failure(built.log, files);
}

Finding link_failure(std::string_view log, UserFiles& files, const Target& target) {
  const Strings lines = short_lines(log);
  blame_the_machine_if_due(lines);
  const Strings symbols = undefined_symbols(log);
  if (symbols.empty()) {
    const auto twice = std::find_if(lines.begin(), lines.end(), [](const std::string& line) {
      return contains(line, "multiple definition");
    });
    if (twice == lines.end()) return unplaced_failure(lines);
    const std::string said = twice->substr(twice->find("multiple definition"));
    return {FindingId::kCompileError, evidence::CompilerError{said.substr(0, said.find(';'))}};
  }
  // The user's own mistake comes first: it would not link anywhere.
  const auto own = std::find_if_not(symbols.begin(), symbols.end(), is_nvidia_symbol);
  const std::string& symbol = own == symbols.end() ? symbols.front() : *own;
  Finding finding{FindingId::kCompileError, evidence::UndefinedSymbols{{symbol}}};
  if (own == symbols.end() && target.simulated()) {
    finding = {FindingId::kUnsupported, evidence::UndefinedSymbols{symbols}};
  }
  add_first_use(finding, lines, symbol, files);
  return finding;
}

Strings undefined_symbols(std::string_view log) {
  Strings symbols;
  std::set<std::string> seen;
  for (const std::string& line : short_lines(log)) {
    const std::optional<std::string> symbol = undefined_symbol(line);
    if (symbol && seen.insert(*symbol).second) symbols.push_back(*symbol);
  }
  return symbols;
}

}  // namespace warpschool
