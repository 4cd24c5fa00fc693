// A figure is matched to its finding by the id and the first site that it names.
#include "runner/facts.h"

#include <utility>

namespace warpschool {
namespace {

// Far above what the simulator sends. What is dropped only leaves a picture poorer.
constexpr std::size_t kMostFigures = 1000;
constexpr std::size_t kMostInFigure = 100;
constexpr std::size_t kMostInTrace = 100'000;

bool is_same_place(const Site& a, const Site& b) {
  return a.line == b.line && a.file == b.file && a.host_frames == b.host_frames;
}

void attach(const Facts& figure, std::vector<Diagnosis>& findings) {
  for (Diagnosis& finding : findings) {
    if (name_of(finding.id) != figure[0].kind || finding.sites.empty() ||
        !is_same_place(finding.sites[0], figure[0].site))
      continue;
    finding.figure.assign(figure.begin() + 1, figure.end());
    return;
  }
}

}  // namespace

void FactReader::read(const Record& record) {
  if (record.kind == kCaseBeginRecord && record.fields.size() == 1) {
    case_name_ = record.fields[0];
    case_is_marked_ = false;
  } else if (record.kind == kFigureRecord) {
    if (figures_.size() == kMostFigures || record.fields.size() > kMostInFigure) return;
    if (Facts figure = to_facts(record); !figure.empty()) figures_.push_back(std::move(figure));
  } else if (record.kind == kTraceRecord) {
    if (trace_.size() + record.fields.size() > kMostInTrace) return;
    if (!std::exchange(case_is_marked_, true))
      trace_.push_back({"case", {}, {{"name", case_name_}}});
    for (Fact& fact : to_facts(record)) trace_.push_back(std::move(fact));
  }
}

void FactReader::hand_to(Run& run) {
  for (const Facts& figure : figures_) attach(figure, run.findings);
  run.trace = std::move(trace_);
}

}  // namespace warpschool
