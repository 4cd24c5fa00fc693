// Two things are reported: a test of the macro inside a host function, and a host function's use of
// a constant that a comparison of the macro defines. A test that only hides code from the device's
// pass, as `#ifndef __CUDA_ARCH__` does, is right. So is any function that may be the device's too.
#include "judge/arch_on_host.h"

#include <algorithm>
#include <set>

#include "course/lexer.h"
#include "os/pattern.h"

namespace warpschool {
namespace {

class ArchScan {
 public:
  explicit ArchScan(const UserFile& file) : file_(file), code_(strip_to_code(file.text)) {}

  std::vector<Diagnosis> run() && {
    const std::string& text = code_.text;
    while (at_ < text.size()) {
      const std::size_t start = at_++;
      if (text[start] == '#') {
        skip_to_end_of_directive(start);
        take_directive(text.substr(start, at_ - start), start);
      } else if (is_word_character(text[start])) {
        while (at_ < text.size() && is_word_character(text[at_])) ++at_;
        take_word(text.substr(start, at_ - start), start);
      } else {
        take_mark(text[start]);
      }
    }
    return std::move(findings_);
  }

 private:
  enum class Scope : std::uint8_t { kOutside, kHost, kMaybeDevice };

  [[nodiscard]] Scope scope() const { return scopes_.empty() ? Scope::kOutside : scopes_.back(); }
  [[nodiscard]] bool depends_on_arch() const { return std::ranges::count(comparisons_, true) > 0; }

  void skip_to_end_of_directive(std::size_t start) {
    std::size_t end = file_.text.find('\n', code_.origins[start]);
    while (end != std::string::npos && file_.text[end - 1] == '\\')
      end = file_.text.find('\n', end + 1);
    while (at_ < code_.text.size() && code_.origins[at_] < end) ++at_;
  }

  void take_directive(const std::string& directive, std::size_t start) {
    static const Pattern kParts(R"(^# ?(\w*) ?(\w*))");
    static const Pattern kComparison(R"(__CUDA_ARCH__\W*[<>=]|[<>=]\W*__CUDA_ARCH__\b)");
    static const Pattern kHiding(R"(ifndef|! ?\(? ?defined)");
    const Strings parts = kParts.search(directive).value_or(Match{}).groups;
    const std::string& keyword = parts.at(1);
    if (keyword.starts_with("if")) comparisons_.push_back(false);
    if (comparisons_.empty()) return;
    if (keyword == "endif") return comparisons_.pop_back();
    if (keyword == "define" && depends_on_arch()) constants_.insert(parts.at(2));
    if (keyword == "define" || !contains(directive, "__CUDA_ARCH__") || kHiding.search(directive))
      return;
    if (kComparison.search(directive)) comparisons_.back() = true;
    if (scope() == Scope::kHost) report("", start);
  }

  void take_word(const std::string& word, std::size_t start) {
    if (scope() == Scope::kHost && constants_.erase(word) != 0) report(word, start);
    statement_ += word;
  }

  void take_mark(char mark) {
    static const Pattern kConstant(R"(^\s*(?:static |inline )*const(?:expr)? [\w:\s]*?(\w+)\s*=)");
    if (mark == '{') scopes_.push_back(opened_scope());
    if (mark == '}' && !scopes_.empty()) scopes_.pop_back();
    if (mark == ';' && scope() == Scope::kOutside && depends_on_arch()) {
      if (const std::optional<Match> match = kConstant.search(statement_))
        constants_.insert(match->groups[1]);
    }
    statement_ += mark;
    if (mark == '{' || mark == '}' || mark == ';') statement_.clear();
  }

  // By what stands before the brace. A word in capitals may be a macro for __device__.
  [[nodiscard]] Scope opened_scope() const {
    static const Pattern kMacro(R"(^[^(]*\b_*[A-Z][A-Z_]+\b)");
    if (contains(statement_, "__device__") || contains(statement_, "__global__"))
      return Scope::kMaybeDevice;
    if (scope() != Scope::kOutside || !contains(statement_, "(")) return scope();
    return kMacro.search(statement_) || contains(statement_, "constexpr") ? Scope::kMaybeDevice
                                                                          : Scope::kHost;
  }

  void report(const std::string& constant, std::size_t start) {
    constexpr std::size_t kMostFindings = 20;
    if (findings_.size() == kMostFindings) return;
    Diagnosis finding{{FindingId::kArchOnHost, evidence::ArchOnHost{constant}, Severity::kWarning}};
    finding.sites.push_back({"use", file_.name, line_number_at(file_.text, code_.origins[start])});
    findings_.push_back(std::move(finding));
  }

  const UserFile& file_;
  Code code_;
  std::size_t at_ = 0;
  std::string statement_;
  std::vector<Scope> scopes_;
  std::vector<bool> comparisons_;  // for each open #if, whether it compares the macro
  std::set<std::string> constants_;
  std::vector<Diagnosis> findings_;
};

}  // namespace

std::vector<Diagnosis> find_arch_on_host(const UserFile& file) {
  if (!contains(file.text, "__CUDA_ARCH__")) return {};
  return ArchScan(file).run();
}

}  // namespace warpschool
