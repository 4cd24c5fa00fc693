// The lesson may name the hint. Otherwise it is a guess, by the words that hint and finding share.
#include "cli/hint_fit.h"

#include <algorithm>
#include <cctype>
#include <cmath>

#include "course/lexer.h"
#include "os/error.h"
#include "report/wording/wording.h"

namespace warpschool {
namespace {

// Each word of a text, with how telling it is: a name from the code counts for more than prose.
std::map<std::string, double> words_of(const std::string& text) {
  constexpr double kNameWeight = 3;
  static const Strings kCommon = split(
      "the and for not are has its that this with from but one you your each into than then "
      "they them their there was were what which when how can must only own also too see "
      "readme line here doe have will all any out const int",
      ' ');
  std::map<std::string, double> words;
  for (auto at = text.begin(); at != text.end();) {
    const auto begin = std::find_if(at, text.end(), is_word_character);
    at = std::find_if_not(begin, text.end(), is_word_character);
    std::string word(begin, at);
    if (word.size() < 3 || std::isdigit(static_cast<unsigned char>(word[0])) != 0) continue;
    const bool is_name = std::any_of(word.begin() + 1, word.end(),
                                     [](unsigned char c) { return std::islower(c) == 0; });
    word = lower_case(word);
    if (is_one_of(word, kCommon)) continue;
    if (word.ends_with('s')) word.pop_back();
    if (!is_one_of(word, kCommon)) words[word] = is_name ? kNameWeight : 1;
  }
  return words;
}

// All that a finding says, the lesson's advice included, and the line that it points at.
std::string account_of(const Diagnosis& finding, const Source& answer) {
  const Wording words = wording_of(finding);
  std::string text = words.message;
  for (const Remark& remark : words.remarks) {
    if (is_one_of(remark.kind, {"help", "cause", "pattern", "TODO"})) text += " " + remark.text;
  }
  if (!finding.sites.empty())
    text += fmt::format(" {}", line_of(answer.text, finding.sites[0].line));
  return text;
}

// The hint that shares most with the finding, where a word counts less the more hints have it.
// Later hints give more away, so they must fit better to be chosen. 0 if none stands out.
std::size_t closest_hint(const Strings& hints, const std::string& account) {
  constexpr double kLeastFit = 1;
  constexpr double kShareOfNext = 0.85;
  std::vector<std::map<std::string, double>> vocabularies;
  for (const std::string& hint : hints) vocabularies.push_back(words_of(hint));
  std::vector<double> fits(hints.size());
  for (const auto& [word, weight] : words_of(account)) {
    std::vector<std::size_t> users;
    for (std::size_t i = 0; i < hints.size(); ++i) {
      if (vocabularies[i].contains(word)) users.push_back(i);
    }
    for (const std::size_t i : users) {
      fits[i] += weight * std::pow(kShareOfNext, i) / static_cast<double>(users.size());
    }
  }
  const auto best = std::max_element(fits.begin(), fits.end());
  return best == fits.end() || *best < kLeastFit ? 0 : best - fits.begin() + 1;
}

}  // namespace

std::size_t fitting_hint(const Manifest& manifest, const Diagnosis& finding, const Source& answer) {
  for (const std::string& name : {finding.detail, std::string(name_of(finding.id))}) {
    if (manifest.first_hints.contains(name)) return manifest.first_hints.at(name);
  }
  return closest_hint(manifest.hints, account_of(finding, answer));
}

}  // namespace warpschool
