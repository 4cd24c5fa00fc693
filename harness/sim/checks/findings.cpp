// Building, merging and ordering findings.
#include "sim/checks/findings.h"

#include <execinfo.h>
#include <algorithm>

#include "sim/checks/trace.h"

namespace warpschool::sim {
namespace {

constexpr int kDeepestTrace = 48;
constexpr std::size_t kMostFindings = 200;

SiteRef position_of(const std::vector<Site>& sites, std::vector<Site>::const_iterator site) {
  return {static_cast<int>(site - sites.begin())};
}

}  // namespace

HostTrace capture_trace() {
  std::array<void*, kDeepestTrace> frames{};
  const int count = backtrace(frames.data(), kDeepestTrace);
  HostTrace trace;
  trace.reserve(count);
  for (int i = 0; i < count; ++i) trace.push_back(reinterpret_cast<std::uint64_t>(frames[i]));
  return trace;
}

evidence::Thread thread_in(const Grid& grid, std::uint32_t block_serial, unsigned thread) {
  const Dim t = grid.launch->threads.position_of(thread);
  const Dim b = grid.launch->blocks.position_of(block_serial - grid.first_serial);
  return {{t.x, t.y, t.z}, {b.x, b.y, b.z}};
}

evidence::Thread thread_at(const Place& place) {
  return thread_in(place.grid(), place.block().serial, place.warp->thread(first_lane(place.lanes)));
}

SiteRef FindingBuilder::at(SiteId site, std::string_view role) {
  if (site == 0) return {};
  const SourceLine& line = program_.line_at(site);
  std::vector<Site>& sites = finding.sites;
  auto same = std::ranges::find_if(
      sites, [&](const Site& known) { return known.line == line.line && known.file == line.file; });
  if (same == sites.end()) {
    same = sites.insert(same, {std::string(role), std::string(line.file), line.line, line.column});
  }
  return position_of(sites, same);
}

SiteRef FindingBuilder::at(const Call& call, std::string_view role) {
  if (call.trace.empty()) return at(call.site, role);
  std::vector<Site>& sites = finding.sites;
  auto same = std::ranges::find(sites, call.trace, &Site::host_frames);
  if (same == sites.end())
    same = sites.insert(same, {.role = std::string(role), .host_frames = call.trace});
  return position_of(sites, same);
}

evidence::Memory FindingBuilder::about(const Allocation& allocation) {
  const bool is_unnamed = allocation.name.empty() && allocation.kind < Allocation::kParameters;
  return {allocation.kind,
          allocation.size,
          allocation.pitch,
          allocation.row_bytes,
          allocation.name,
          allocation.given_by_lesson,
          std::string(allocation.made_by.function),
          is_unnamed ? at(allocation.made_by, "allocation") : SiteRef{}};
}

void Findings::add(FindingId id, const Place& place, std::uint64_t subject,
                   const std::function<Evidence(FindingBuilder&)>& gather) {
  ++times_added_;
  const Key key{id, place.site(), subject};
  auto entry = index_.find(key);
  if (entry == index_.end()) {
    if (pending_.size() >= kMostFindings) return;
    FindingBuilder builder = start(id);
    builder.finding.evidence = gather(builder);
    if (place.instruction->site != 0) builder.at(place.frame->caller_site, "caller");
    builder.at(place.grid().launch->call, "launch");
    trace_finding(builder, place);
    pending_.push_back(
        {std::move(builder.finding), thread_at(place), {}, subject, builder.is_used_as_address});
    entry = index_.emplace(key, pending_.size() - 1).first;
  }
  pending_[entry->second].threads[std::uint64_t{place.block().serial} << 32U | place.warp->index] |=
      place.lanes;
}

void Findings::add(const FindingBuilder& builder, Evidence evidence) {
  Finding finding = builder.finding;
  finding.evidence = std::move(evidence);
  send(finding);
}

// Reading padding, or what another thread has yet to write, is not a second mistake.
bool Findings::is_consequence(const Pending& pending) const {
  return pending.finding.id == FindingId::kUninitialisedRead &&
         std::ranges::any_of(pending_, [&](const Pending& other) {
           const FindingId id = other.finding.id;
           return (id == FindingId::kDataRace || id == FindingId::kPitchPadding) &&
                  other.subject == pending.subject;
         });
}

// An undefined value that became an address is the cause of the fault that followed at its line.
bool Findings::causes_a_fault(const Pending& pending) const {
  return pending.is_used_as_address && std::ranges::any_of(pending_, [&](const Pending& other) {
           const Finding& fault = other.finding;
           return (fault.id == FindingId::kInvalidPointer || fault.id == FindingId::kOutOfBounds) &&
                  !fault.sites.empty() &&
                  std::ranges::any_of(pending.finding.sites, [&](const Site& site) {
                    return site.line == fault.sites[0].line && site.file == fault.sites[0].file;
                  });
         });
}

void Findings::flush(bool every_thread_ran) {
  std::multimap<FindingPolicy::Rank, Pending*> by_rank;
  for (Pending& pending : pending_) {
    if (is_consequence(pending)) continue;
    by_rank.emplace(
        causes_a_fault(pending) ? FindingPolicy::kCause : policy_of(pending.finding.id).rank,
        &pending);
  }
  for (const auto& [order, pending] : by_rank) {
    std::uint64_t threads = 0;
    for (const auto& [warp, lanes] : pending->threads) threads += std::popcount(lanes);
    pending->finding.culprits = {pending->first_thread, threads, every_thread_ran};
    send(pending->finding);
  }
  pending_.clear();
  index_.clear();
}

// A mistake in a loop is sent once, however often it is made.
void Findings::send(const Finding& finding) {
  if (expected_.contains(finding.id)) return;
  const bool is_error = finding.severity == Severity::kError;
  const Site first = finding.sites.empty() ? Site{} : finding.sites.front();
  const bool has_room = sent_.size() < kMostFindings || (is_error && !has_error_);
  has_error_ |= is_error;
  if (has_room &&
      sent_.emplace(finding.id, is_error, first.file, first.line, first.host_frames).second) {
    sink_(finding);
  }
}

}  // namespace warpschool::sim
