// A name is parsed by finding the measure that has it, so that the two directions cannot disagree.
#include "schema/measure.h"

#include <algorithm>

#include "schema/counters.h"
#include "schema/reasons.h"

namespace warpschool {
namespace {

static_assert(std::ranges::is_sorted(kMeasurePolicies, {}, &MeasurePolicy::kind) &&
              kMeasurePolicies.size() == kMeasurePolicies.back().kind + 1);

// By MemoryKind. Registered memory is counted as pinned, which is what it is to a program.
constexpr std::array<std::string_view, MemoryKinds::kCount> kMemoryKindNames = {
    "linear", "pitched",    "managed",       "pinned",        "", "symbol", "constant",
    "heap",   "parameters", "static_shared", "dynamic_shared"};

std::vector<unsigned> variants_of(const MeasurePolicy& policy) {
  if (policy.suffix == MeasurePolicy::kNone) return {0};
  if (policy.suffix == MeasurePolicy::kWidth) return {1, 2, 4, 8, 16};
  std::vector<unsigned> variants;
  if (policy.suffix == MeasurePolicy::kCounterName) {
    for (unsigned counter = 0; counter < kCounterCount; ++counter) variants.push_back(counter);
  } else if (policy.suffix == MeasurePolicy::kMemoryKind) {
    for (unsigned kind = 0; kind < MemoryKinds::kCount; ++kind) {
      if (kind != MemoryKind::kRegistered) variants.push_back(kind);
    }
  }
  return variants;
}

}  // namespace

std::int64_t value_in(const Measures& measures, const Measure& measure) {
  const auto found = measures.find(measure);
  return found == measures.end() ? 0 : found->second;
}

void keep_largest(Measures& measures, Measure::Kind kind, std::int64_t value) {
  std::int64_t& largest = measures[{kind}];
  largest = std::max(largest, value);
}

std::string name_of(const Measure& measure) {
  const MeasurePolicy& policy = policy_of(measure.kind);
  const std::string stem = std::string(policy.name) + ".";
  switch (policy.suffix) {
    case MeasurePolicy::kFunction:
      return stem + measure.function;
    case MeasurePolicy::kMemoryKind:
      return stem + std::string(kMemoryKindNames.at(measure.variant));
    case MeasurePolicy::kWidth:
      return stem + std::to_string(measure.variant);
    case MeasurePolicy::kCounterName:
      return std::string(kCounterNames.at(measure.variant));
    case MeasurePolicy::kNone:
      break;
  }
  return std::string(policy.name);
}

std::optional<Measure> measure_called(std::string_view name) {
  static const std::string kCallsPrefix = name_of({Measure::kCalls});
  static const auto kByName = [] {
    std::map<std::string, Measure, std::less<>> measures;
    for (const Measure& measure : fixed_measures()) measures[name_of(measure)] = measure;
    return measures;
  }();
  if (name.starts_with(kCallsPrefix)) {
    return Measure{Measure::kCalls, 0, std::string(name.substr(kCallsPrefix.size()))};
  }
  const auto found = kByName.find(name);
  return found == kByName.end() ? std::nullopt : std::optional(found->second);
}

std::vector<Measure> fixed_measures() {
  std::vector<Measure> measures;
  for (const MeasurePolicy& policy : kMeasurePolicies) {
    for (const unsigned variant : variants_of(policy)) measures.push_back({policy.kind, variant});
  }
  return measures;
}

}  // namespace warpschool
