// docs/profiling.md lists the fields. As everywhere in the report, they may be added to only.
#include "report/profile_json.h"

#include <nlohmann/json.hpp>

#include "os/encoding.h"
#include "os/error.h"
#include "os/unicode.h"
#include "report/profile_words.h"
#include "report/report.h"

namespace warpschool {
namespace {

using ProfileJson = nlohmann::ordered_json;

std::string id_of(Limiter limiter) {
  return std::string(kLimiterNames.at(static_cast<std::size_t>(limiter)));
}

template <class Key, std::size_t kCount>
ProfileJson amounts_json(const AmountsBy<Key>& amounts,
                         const std::array<std::string_view, kCount>& names) {
  ProfileJson json = ProfileJson::object();
  for (std::size_t i = 0; i < kCount; ++i) {
    if (amounts.values[i] != 0) json[std::string(names[i])] = amounts.values[i];
  }
  return json;
}

ProfileJson occupancy_json(const Occupancy& occupancy) {
  constexpr std::array kCauses = {"warps", "blocks", "registers", "shared-memory"};
  return {{"possible_percent", occupancy.possible_percent()},
          {"achieved_percent", occupancy.achieved_percent()},
          {"resident_blocks", occupancy.resident_blocks},
          {"cause", kCauses.at(occupancy.cause)},
          {"shared_bytes", occupancy.shared_bytes},
          {"waves", occupancy.waves}};
}

ProfileJson advice_json(const Advice& advice, const Prediction& prediction) {
  const AdviceWords words = advice_words(advice, prediction);
  return {{"id", words.id},
          {"gain", prediction.gain_of(advice)},
          {"file", printable(advice.file)},
          {"line", advice.line},
          {"lesson", words.lesson},
          {"message", words.text}};
}

}  // namespace

void add_prediction(ProfileJson& json, const Verdict& verdict, const KernelCounters& kernel) {
  const Prediction& prediction = *kernel.prediction;
  json["predicted_seconds"] = prediction.seconds;
  json["limiter"] = id_of(prediction.limiter);
  const auto& measured = verdict.profile->measured_seconds;
  if (measured.contains(kernel.symbol)) json["measured_seconds"] = measured.at(kernel.symbol);
  json["unsure"] = ProfileJson::array();
  for (const Doubt doubt : prediction.doubts) json["unsure"].push_back(doubt_id(doubt));
  json["blocks_launched"] = prediction.blocks_launched;
  json["blocks_sampled"] = prediction.blocks_sampled;
  json["occupancy"] = occupancy_json(prediction.occupancy);
  json["bound_seconds"] = amounts_json(prediction.bounds, kLimiterNames);
  json["demand"] = amounts_json(prediction.demand, kQuantityNames);
  json["line_costs"] = ProfileJson::array();
  for (const LineCost& line : prediction.lines) {
    json["line_costs"].push_back({{"file", printable(line.file)},
                                  {"line", line.line},
                                  {"predicted_seconds", line.seconds},
                                  {"demand", amounts_json(line.demand, kQuantityNames)}});
  }
  json["advice"] = ProfileJson::array();
  for (const Advice& advice : prediction.advice)
    json["advice"].push_back(advice_json(advice, prediction));
}

void add_profile(ProfileJson& json, const Verdict& verdict) {
  if (const std::optional<PredictedCase>& predicted = verdict.predicted) {
    json["predicted"] = {{"case", printable(predicted->name)},
                         {"seconds", predicted->seconds},
                         {"reference_seconds", predicted->reference_seconds},
                         {"limiter", id_of(predicted->limiter)},
                         {"unsure", predicted->is_unsure}};
  }
  if (!verdict.profile) return;
  const Profile& profile = *verdict.profile;
  json["profile"] = {{"card", printable(profile.card.card.name)},
                     {"calibrated", profile.card.is_calibrated},
                     {"results_checked", false},
                     {"outputs_complete", !profile.has_incomplete_outputs},
                     {"predicted_seconds", predicted_seconds(verdict.kernels)}};
  if (!verdict.reference_kernels.empty())
    json["profile"]["compared_seconds"] = predicted_seconds(verdict.reference_kernels);
}

std::vector<KernelCounters> read_profile(const fs::path& path) try {
  const ProfileJson report = ProfileJson::parse(decode_text(read_file(path)));
  std::vector<KernelCounters> kernels;
  for (const ProfileJson& each : report.at("kernels")) {
    KernelCounters& kernel = kernels.emplace_back(KernelCounters{.name = each.at("name")});
    const auto* limiter = std::ranges::find(kLimiterNames, each.at("limiter").get<std::string>());
    if (limiter == kLimiterNames.end()) throw Error("{} names an unknown limiter", path.string());
    kernel.prediction = Prediction{each.at("predicted_seconds").get<double>(),
                                   static_cast<Limiter>(limiter - kLimiterNames.begin())};
  }
  if (kernels.empty()) throw Error("{} has no kernel to compare with", path.string());
  return kernels;
} catch (const ProfileJson::exception&) {
  throw Error("{} is not a report that `warpschool profile --report` wrote", path.string());
}

}  // namespace warpschool
