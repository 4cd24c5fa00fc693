// A declaration that cannot be found, as one that a macro makes, is taken to promise nothing.
#include "runner/restrict.h"

#include "course/lexer.h"
#include "os/pattern.h"

namespace warpschool {
namespace {

// `text` follows the opening parenthesis.
Strings parameters_in(std::string_view text) {
  Strings parameters(1);
  int depth = 0;
  for (const char c : text) {
    if (c == '(' || c == '<' || c == '[') ++depth;
    if ((c == ')' || c == '>' || c == ']') && --depth < 0) break;
    if (c == ',' && depth == 0) {
      parameters.emplace_back();
    } else {
      parameters.back() += c;
    }
  }
  return parameters;
}

// Those of the last function of that name which starts no later than the line.
Strings parameters_of(std::string_view kernel, const std::string& source, int line) {
  kernel = kernel.substr(0, kernel.find('<'));
  kernel.remove_prefix(kernel.find_last_of(": ") + 1);
  const Code code = strip_to_code(source);
  const std::string_view text = code.text;
  Strings found;
  for (std::size_t at = text.find(kernel); !kernel.empty() && at != std::string_view::npos;
       at = text.find(kernel, at + 1)) {
    const std::string_view rest = trim(text.substr(at + kernel.size()));
    if (!rest.starts_with('(') || (at > 0 && is_word_character(text[at - 1]))) continue;
    if (line_number_at(source, code.origins[at]) > line) break;
    found = parameters_in(rest.substr(1));
  }
  return found;
}

std::string name_in_parameter(const std::string& parameter) {
  static const Pattern kName(R"((\w+)\s*(?:$|[=\[)]))");
  const std::optional<Match> match = kName.search(parameter);
  return match ? match->groups[1] : parameter;
}

bool name_parameters(evidence::ReadOnlyWritten& found, const Diagnosis& finding,
                     const UserFiles& files) {
  const auto site = static_cast<std::size_t>(found.declared_at.index);
  if (site >= finding.resolved.size()) return false;
  const ResolvedSite& place = finding.resolved[site];
  const Strings parameters = parameters_of(found.kernel, files.texts()[place.file], place.line);
  const std::size_t written = found.written_argument - 1;
  const std::size_t other = found.other_argument - 1;
  if (written == other || std::max(written, other) >= parameters.size()) return false;
  found.written_name = name_in_parameter(parameters[written]);
  found.other_name = name_in_parameter(parameters[other]);
  return contains(parameters[written], "__restrict") || contains(parameters[other], "__restrict");
}

}  // namespace

void keep_broken_restrict_promises(std::vector<Diagnosis>& findings, const UserFiles& files) {
  std::vector<Diagnosis> kept;
  for (Diagnosis& finding : findings) {
    auto* found = finding.evidence.as<evidence::ReadOnlyWritten>();
    if (found == nullptr || found->kernel.empty() || name_parameters(*found, finding, files))
      kept.push_back(std::move(finding));
  }
  findings = std::move(kept);
}

}  // namespace warpschool
