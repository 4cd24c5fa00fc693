// Each kernel answers three questions in turn: how fast, why, and what next.
#include "report/profile_text.h"

#include <algorithm>
#include <cmath>

#include "os/error.h"
#include "os/unicode.h"
#include "report/finding_text.h"
#include "report/profile_words.h"

namespace warpschool {
namespace {

constexpr std::size_t kProfileWidth = 100;

// The first line follows `lead`, and the others are indented as far.
std::string hanging(const std::string& lead, const std::string& text) {
  return lead + wrapped(text, lead.size(), kProfileWidth) + "\n";
}

std::string line_name(const Verdict& verdict, const std::string& file, int line) {
  if (line == 0) return "library code";
  if (verdict.sources.size() == 1) return fmt::format("line {}", line);
  return fmt::format("{}:{}", printable(fs::path(file).filename().string()), line);
}

std::string bounds_text(const Prediction& prediction) {
  constexpr double kBarWidth = 40;
  std::string text = "\n  The time that each would take alone:\n";
  for (const Limiter limiter : notable_bounds(prediction)) {
    const double seconds = prediction.bounds[limiter];
    const long width = std::lround(kBarWidth * std::min(1.0, seconds / prediction.seconds));
    text += fmt::format("    {:<26}{:>8}  {}\n", replace_all(limiter_text(limiter), "the ", ""),
                        duration_text(seconds), std::string(std::clamp(width, 1L, 40L), '#'));
  }
  return text;
}

std::string lines_text(const Verdict& verdict, const Prediction& prediction) {
  constexpr std::size_t kLongestSource = 76;
  std::string text;
  for (const LineCost& line : costliest_lines(prediction)) {
    const auto source = verdict.sources.find(line.file);
    std::string code(source == verdict.sources.end() ? ""
                                                     : trim(line_of(source->second, line.line)));
    if (code.size() > kLongestSource) code = code.substr(0, kLongestSource - 3) + "...";
    text += fmt::format("    {:3.0f}%  {}{}{}\n", 100 * line.seconds / prediction.seconds,
                        line_name(verdict, line.file, line.line), code.empty() ? "" : ": ",
                        printable(replace_all(code, "\t", " ")));
    text += hanging("          ", join(line_counts(line.demand), "; "));
  }
  return text.empty() ? "" : "\n  The lines that cost most:\n" + text;
}

std::string advice_text(const Verdict& verdict, const Prediction& prediction) {
  constexpr std::size_t kMostShown = 3;
  if (prediction.advice.empty()) return "\n  The model knows of nothing that would gain a tenth.\n";
  std::string text = "\n  What to try:\n";
  for (std::size_t i = 0; i < std::min(prediction.advice.size(), kMostShown); ++i) {
    const Advice& advice = prediction.advice[i];
    const AdviceWords words = advice_words(advice, prediction);
    text += hanging(
        fmt::format("    {}. ", i + 1),
        fmt::format("{} ({}). {} See lesson {}.", gain_text(advice, prediction),
                    line_name(verdict, advice.file, advice.line), words.text, words.lesson));
  }
  return text;
}

std::string kernel_heading(const Verdict& verdict, const KernelCounters& kernel, Palette palette) {
  const Prediction& prediction = *kernel.prediction;
  constexpr std::size_t kLongestName = 60;
  const std::string name =
      kernel.name.size() > kLongestName ? kernel.name.substr(0, kLongestName) + "..." : kernel.name;
  const std::string measured = printable(measured_text(verdict, kernel));
  return palette.strong(fmt::format("{}: {} predicted{}, limited by {}", printable(name),
                                    duration_text(prediction.seconds),
                                    prediction.doubts.empty() ? "" : " (unsure)",
                                    limiter_text(prediction.limiter))) +
         (measured.empty() ? "" : "; " + measured) + "\n";
}

std::string kernel_details(const Verdict& verdict, const KernelCounters& kernel) {
  const Prediction& prediction = *kernel.prediction;
  const Card& card = verdict.profile->card.card;
  std::string text = hanging("  ", limiter_meaning(prediction, card));
  for (const Doubt doubt : prediction.doubts)
    text += hanging("  Unsure: ", fmt::format("{}.", doubt_text(doubt)));
  text += "\n";
  for (const auto& [label, value] : kernel_facts(kernel, card))
    text += hanging(fmt::format("  {:<12}", label), value);
  return text + bounds_text(prediction) + lines_text(verdict, prediction) +
         advice_text(verdict, prediction) + "\n";
}

}  // namespace

std::string profile_kernels_text(const Verdict& verdict, Palette palette) {
  constexpr std::size_t kMostInFull = 8;
  const std::vector<const KernelCounters*> kernels = longest_first(verdict.kernels);
  if (kernels.empty()) return "";
  std::string text = hanging("", card_sentence(verdict.profile->card));
  if (!verdict.counted_case.empty())
    text += "The case is " + printable(verdict.counted_case) + ".\n";
  text += "\n";
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    text += kernel_heading(verdict, *kernels[i], palette);
    if (i < kMostInFull) text += kernel_details(verdict, *kernels[i]);
  }
  return kernels.size() > kMostInFull ? text + "--html has the rest in full.\n\n" : text;
}

std::string profile_ending(const Verdict& verdict) {
  std::string text;
  if (const std::string comparison = comparison_sentence(verdict); !comparison.empty())
    text += hanging("", comparison);
  for (const std::string& sentence : caveats(verdict)) text += hanging("", sentence);
  return text;
}

std::string predicted_case_text(const Verdict& verdict) {
  if (!verdict.predicted) return "";
  const PredictedCase& predicted = *verdict.predicted;
  return fmt::format(
      "Predicted for an H100 in case {}: yours takes {}{}, and the reference {}.\n"
      "Yours is limited by {}. To see why: make profile-{}\n\n",
      printable(predicted.name), duration_text(predicted.seconds),
      predicted.is_unsure ? " (unsure)" : "", duration_text(predicted.reference_seconds),
      limiter_text(predicted.limiter), verdict.lesson->number);
}

}  // namespace warpschool
