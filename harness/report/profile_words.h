// The words of a profile, which the terminal, the page and the JSON share.
#pragma once

#include <string>
#include <vector>

#include "judge/verdict.h"

namespace warpschool {

// "152 µs", "8.39 M", "268 MB": three digits, as a prediction deserves no more.
std::string duration_text(double seconds);
std::string amount_text(double count);
std::string size_text(double bytes);

// "2.5 times as long".
std::string ratio_text(double seconds, double other_seconds);

// "DRAM", "instruction issue": each can follow "limited by".
std::string limiter_text(Limiter limiter);
// One sentence on what that means for this kernel.
std::string limiter_meaning(const Prediction& prediction, const Card& card);

struct AdviceWords {
  const char* id;
  int lesson;
  std::string text;
};
AdviceWords advice_words(const Advice& advice, const Prediction& prediction);
// "Up to 2.5 times as fast".
std::string gain_text(const Advice& advice, const Prediction& prediction);

const char* doubt_id(Doubt doubt);
const char* doubt_text(Doubt doubt);

// Label and value: the launches, the occupancy, and the bytes and operations against their peaks.
std::vector<std::pair<std::string, std::string>> kernel_facts(const KernelCounters& kernel,
                                                              const Card& card);

// Those that have a prediction.
std::vector<const KernelCounters*> longest_first(const std::vector<KernelCounters>& kernels);
// The bounds that are worth showing, the greatest first.
std::vector<Limiter> notable_bounds(const Prediction& prediction);
// The lines that take a notable share of the time, the costliest first.
std::vector<LineCost> costliest_lines(const Prediction& prediction);
// A line's counts, each beside the ideal one.
Strings line_counts(const Demand& demand);

// In operations a second, for the pipe that does most of this arithmetic.
double peak_flops(const Demand& demand, const Card& card);

// Sentences that hold for the whole profile.
std::string card_sentence(const ProfiledCard& card);
Strings caveats(const Verdict& verdict);
// Empty if there is nothing to compare with.
std::string comparison_sentence(const Verdict& verdict);
// Empty if the kernel was not measured.
std::string measured_text(const Verdict& verdict, const KernelCounters& kernel);

}  // namespace warpschool
