// Builds the findings about an answer's source text: blanks left, forbidden includes, and notes.
#include "judge/source_checks.h"

#include "course/lexer.h"
#include "os/error.h"

namespace warpschool {
namespace {

Diagnosis to_finding(const Blank& blank, const UserFile& file) {
  Diagnosis finding{{FindingId::kBlank, evidence::Blank{blank.todo}}};
  finding.sites.push_back({"blank", file.name, blank.line, blank.column});
  finding.width = static_cast<int>(kBlankWord.size());
  return finding;
}

// The line that names the file or, as a macro may hide the name, the likeliest `#include`.
int line_that_includes(const fs::path& included, const UserFile& file) {
  int likeliest = 0;
  int number = 0;
  for (const std::string& line : split(file.text, '\n')) {
    ++number;
    const bool directive = trim(line).starts_with('#') && contains(line, "include");
    if (!directive && !contains(line, ".inc")) continue;
    if (contains(line, included.filename().string())) return number;
    if (likeliest == 0 && !contains(line, "<")) likeliest = number;
  }
  return likeliest;
}

}  // namespace

std::vector<Diagnosis> check_before_compiling(const UserFile& file) {
  if (file.text.find('\0') != std::string::npos) {
    return {{{FindingId::kCompileError, evidence::ZeroBytes{file.name}}}};
  }
  std::vector<Diagnosis> findings;
  for (const Blank& blank : find_blanks(file.text)) {
    if (blank.certain) findings.push_back(to_finding(blank, file));
  }
  return findings;
}

std::vector<Diagnosis> blanks_behind(const Finding& error, const UserFile& file) {
  const auto* said = error.evidence.as<evidence::CompilerError>();
  if (said == nullptr || !contains(said->text, fmt::format("\"{}\" is undefined", kBlankWord))) {
    return {};
  }
  const std::vector<Blank> blanks = find_blanks(file.text);
  std::vector<Diagnosis> findings;
  for (const Blank& blank : blanks) {
    if (!error.sites.empty() && error.sites[0].line == blank.line) return {to_finding(blank, file)};
    findings.push_back(to_finding(blank, file));
  }
  // The error is where a macro is used, and the blank is in one of the definitions.
  return findings;
}

Diagnosis forbidden_include(const fs::path& included, const UserFile& file) {
  Diagnosis finding{
      {FindingId::kForbiddenInclude, evidence::ForbiddenInclude{display_path(included)}}};
  if (const int line = line_that_includes(included, file); line != 0) {
    finding.sites.push_back({"include", file.name, line});
  }
  return finding;
}

std::vector<Diagnosis> style_notes(const std::vector<StyleNote>& notes, const UserFile& file) {
  std::vector<Diagnosis> findings;
  const Code code = strip_to_code(file.text);
  for (const StyleNote& note : notes) {
    const std::optional<Match> match = note.pattern.search(code.text);
    if (!match || match->groups[0].empty()) continue;
    Diagnosis finding{
        {FindingId::kLessonNote, evidence::LessonNote{note.message, note.help}, Severity::kNote},
        "",
        note.name};
    finding.sites.push_back(
        {"style", file.name, line_number_at(file.text, code.origins[match->offset])});
    findings.push_back(std::move(finding));
  }
  return findings;
}

}  // namespace warpschool
