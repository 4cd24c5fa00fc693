// The lines to blame are those whose threads saw other values in the two runs: see OrderDigest.
#include "judge/other_orders.h"

#include <algorithm>

#include "judge/provenance.h"
#include "runner/sites.h"

namespace warpschool {
namespace {

// The likeliest cause first, and among equals the one that ran first.
std::vector<OrderDigest> differing_lines(const CaseRun& usual, const CaseRun& other) {
  std::vector<OrderDigest> lines;
  for (const OrderDigest& digest : other.order_digests) {
    const auto is_same = [&](const OrderDigest& known) {
      return known.hash == digest.hash && known.site.line == digest.site.line;
    };
    if (digest.site.line != 0 && std::ranges::none_of(usual.order_digests, is_same))
      lines.push_back(digest);
  }
  std::ranges::stable_sort(lines, {}, &OrderDigest::action);
  return lines;
}

Diagnosis blame_order(const Diagnosis& wrong, const CaseRun& usual, const CaseRun& other,
                      Order order) {
  evidence::OrderDependent found{.is_reversed = order == Order::kReverse};
  if (const auto* result = wrong.evidence.as<evidence::WrongResult>()) found.result = *result;
  Diagnosis finding{{FindingId::kOrderDependent}, wrong.case_name};
  for (OrderDigest& line : differing_lines(usual, other)) {
    if (finding.sites.size() == kMaxSites) break;
    if (std::ranges::count(finding.sites, line.site.line, &Site::line) > 0) continue;
    if (!found.action) found.action = line.action;
    line.site.role = finding.sites.empty() ? "access" : "other access";
    finding.sites.push_back(std::move(line.site));
  }
  finding.evidence = std::move(found);
  return finding;
}

bool can_tell_order(const Run& usual, const Run& reference) {
  return std::ranges::any_of(reference.cases, [&](const CaseRun& model) {
    const CaseRun* current = usual.completed(model.name);
    return current != nullptr && !current->order_digests.empty();
  });
}

}  // namespace

Findings errors_in_other_orders(const Run& usual, const Run& reference,
                                const std::function<Run(Order)>& run_in) {
  Findings errors;
  if (!can_tell_order(usual, reference)) return errors;
  for (const Order order : {Order::kReverse, Order::kShuffled}) {
    const Run other = run_in(order);
    Findings found = findings_of(other, reference);
    if (first_error(found) == nullptr) {
      if (std::optional<Diagnosis> host_work = find_host_work(other, reference))
        found.push_back(*host_work);
    }
    for (Diagnosis& error : found) {
      const auto is_same_case = [&](const Diagnosis& known) {
        return known.severity == Severity::kError && known.case_name == error.case_name;
      };
      const auto is_known = [&](const Diagnosis& known) {
        return known.id == error.id && is_same_case(known);
      };
      const bool is_tested =
          error.case_name.empty() || reference.completed(error.case_name) != nullptr;
      if (error.severity != Severity::kError || !is_tested ||
          std::ranges::any_of(errors, is_same_case) ||
          std::ranges::any_of(usual.findings, is_known))
        continue;
      const CaseRun* reordered = other.completed(error.case_name);
      // A value that is unwritten in only one order has been read before its turn.
      const bool is_wrong_value =
          error.id == FindingId::kWrongResult || error.id == FindingId::kUninitialisedRead;
      if (is_wrong_value && reordered != nullptr) {
        errors.push_back(blame_order(error, *usual.completed(error.case_name), *reordered, order));
      } else {
        error.circumstances.push_back(Circumstance::kSeenInAnotherOrderOnly);
        errors.push_back(std::move(error));
      }
    }
  }
  return errors;
}

}  // namespace warpschool
