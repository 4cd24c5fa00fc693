// What is remembered is bounded, which can hide a race and cannot invent one.
#include "gpu/checks/agent_races.h"

#include <algorithm>
#include <set>
#include <utility>

namespace warpschool::sim {
namespace {

using evidence::AgentRace;

constexpr std::uint64_t kGranule = 16;

struct Granule {
  TaskId writer = 0;
  std::array<TaskId, 4> readers{};  // the newest first
  bool is_rewritten = false;
};

// Kept with an allocation.
class TaskShadow {
 public:
  [[nodiscard]] Granule* find(std::uint64_t offset) {
    const std::uint64_t page = offset / kGranule / kPage;
    return page < pages_.size() && pages_[page] ? &(*pages_[page])[offset / kGranule % kPage]
                                                : nullptr;
  }
  Granule& at(std::uint64_t offset) {
    const std::uint64_t page = offset / kGranule / kPage;
    if (pages_.size() <= page) pages_.resize(page + 1);
    if (!pages_[page]) pages_[page] = std::make_unique<std::array<Granule, kPage>>();
    return (*pages_[page])[offset / kGranule % kPage];
  }
  [[nodiscard]] bool empty() const { return pages_.empty(); }

 private:
  static constexpr std::size_t kPage = 256;
  std::vector<std::unique_ptr<std::array<Granule, kPage>>> pages_;
};

struct UnfencedWrite {
  Stamp stamp;
  SiteId site = 0;
};

struct PassedWait {
  SiteId site = 0;
  SiteId caller_site = 0;
};

// Kept with a block.
struct BlockNotes {
  // The last write to each granule of its shared memory, until a proxy fence follows it.
  std::unordered_map<Address, UnfencedWrite> unfenced;
  std::map<std::pair<unsigned, Address>, PassedWait> waits;  // the last, by warp and mbarrier
};

BlockNotes& notes_of(const Block& block) { return block.attachments.get<BlockNotes>(); }

AgentRace::Party party_at(const Place& place) {
  return place.instruction->opcode == Opcode::kWgmma ? AgentRace::kProduct : AgentRace::kCopy;
}

bool is_ordered_after(const Stamp& stamp, bool was_read, const Place& place, unsigned lane,
                      const HappensBefore& order) {
  return order.relation(stamp, was_read, place.warp->index, lane, false) != Relation::kNone;
}

}  // namespace

// A thread, or an agent on its behalf.
struct AgentRaces::Toucher {
  Place place;
  const Allocation& allocation;
  AgentRace::Party party;
  AccessKind kind;
};

Mask AgentRaces::lanes_before_end(Task& task, bool of_writes, const Place& place,
                                  const HappensBefore& order) {
  End& end = task.ends[of_writes ? 1 : 0];
  auto& [block, known] = end.known_to[place.warp];
  if (std::exchange(block, place.block().serial) != place.block().serial) known = 0;
  for (const unsigned lane : each(place.lanes & ~known)) {
    const auto is_passed = [&](const Stamp& stamp) {
      return is_ordered_after(stamp, false, place, lane, order);
    };
    if (std::ranges::any_of(end.stamps, is_passed)) known |= bit(lane);
  }
  return place.lanes & ~known;
}

void AgentRaces::check_against_task(const Toucher& toucher, std::uint64_t offset, TaskId id,
                                    bool task_writes, const HappensBefore& order) {
  const auto found = tasks_.find(id);
  if (found == tasks_.end()) return;
  Task& task = found->second;
  if (task_writes && task.reduces && toucher.kind == AccessKind::kUpdate) return;
  const Place& place = toucher.place;
  const Mask early = lanes_before_end(task, task_writes, place, order);
  if (early == 0) return;
  findings_.add(
      FindingId::kAsyncRace, place.with(early), toucher.allocation.base,
      [&](FindingBuilder& builder) {
        builder.at(place.site(), "access");
        AgentRace race{toucher.party,
                       toucher.kind != AccessKind::kLoad,
                       task.party,
                       task_writes,
                       task.barrier != 0,
                       builder.at(task.site, "other access"),
                       builder.about(toucher.allocation),
                       offset};
        const auto& waits = notes_of(place.block()).waits;
        const auto wait = waits.find({place.warp->index, task.barrier});
        if (wait != waits.end()) {
          race.gap = AgentRace::kOlderPhase;
          race.waited_at = builder.at(
              wait->second.caller_site != 0 ? wait->second.caller_site : wait->second.site, "wait");
        } else if (!task.ends[task_writes ? 1 : 0].stamps.empty()) {
          race.gap = AgentRace::kAwaitedByOther;
        }
        builder.at(task.caller_site, "caller");
        return race;
      });
}

void AgentRaces::on_thread_access(const Access& access, const HappensBefore& order) {
  const Allocation& allocation = *access.allocation;
  auto& shadow = allocation.attachments.get<TaskShadow>();
  const bool needs_fence = access.writes() && allocation.owner == &access.place.block() &&
                           !access.place.instruction->is_on_mbarrier();
  if (shadow.empty() && !needs_fence) return;
  for (const unsigned lane : each(access.place.lanes)) {
    const std::uint64_t offset = access.offset(lane);
    if (needs_fence) {
      const Block& block = access.place.block();
      notes_of(block).unfenced[(allocation.base + offset) / kGranule] = {
          {block.serial, order.now(), access.place.warp->index, lane}, access.place.site()};
    }
    Granule* granule = shadow.find(offset);
    if (granule == nullptr) continue;
    const Toucher toucher{access.place.with(bit(lane)), allocation, AgentRace::kThread,
                          access.kind};
    if (granule->writer != 0) check_against_task(toucher, offset, granule->writer, true, order);
    for (const TaskId reader :
         std::span(granule->readers).first(access.writes() ? granule->readers.size() : 0)) {
      if (reader != 0) check_against_task(toucher, offset, reader, false, order);
    }
    // What a thread has written has no swizzle that is known.
    if (access.writes()) granule->is_rewritten = true;
  }
}

void AgentRaces::check_against_threads(const AgentAccess& access, const HappensBefore& order,
                                       const History& history) {
  const Place& place = access.place;
  std::set<Cell> seen;
  const auto check = [&](Cell cell, std::uint64_t offset) {
    if (!seen.insert(cell).second) return;
    const HistoryEntry earlier = history[cell];
    const bool wrote = earlier.is(HistoryEntry::kWrites);
    if ((access.kind == AccessKind::kUpdate && earlier.is(HistoryEntry::kAtomic)) ||
        is_ordered_after({earlier.block, earlier.time, earlier.warp, cell % kWarpSize}, !wrote,
                         place, first_lane(place.lanes), order))
      return;
    findings_.add(FindingId::kAsyncRace, place, access.allocation->base,
                  [&](FindingBuilder& builder) {
                    builder.at(place.site(), "access");
                    return AgentRace{party_at(place),
                                     access.writes(),
                                     AgentRace::kThread,
                                     wrote,
                                     false,
                                     builder.at(earlier.site, "other access"),
                                     builder.about(*access.allocation),
                                     offset,
                                     AgentRace::kThreadsAccess};
                  });
  };
  for (const ByteRun& run : access.runs)
    for_each_remembered(*access.allocation, history, run, access.writes(), check);
}

// Of one granule of shared memory that a task reads.
void AgentRaces::check_reading(const AgentAccess& access, std::uint64_t offset, TaskId writer) {
  const Place& place = access.place;
  const Allocation& allocation = *access.allocation;
  const auto& unfenced = notes_of(*allocation.owner).unfenced;
  if (const auto write = unfenced.find((allocation.base + offset) / kGranule);
      write != unfenced.end()) {
    findings_.add(FindingId::kProxyFence, place, allocation.base, [&](FindingBuilder& builder) {
      builder.at(place.site(), "access");
      return evidence::NoProxyFence{party_at(place), builder.at(write->second.site, "write"),
                                    builder.about(allocation)};
    });
  }
  if (writer == 0 || party_at(place) != AgentRace::kProduct) return;
  const auto task = tasks_.find(writer);
  // Without a swizzle, a copy may be bringing a layout that was made beforehand.
  const unsigned written = task == tasks_.end() ? 0 : task->second.swizzle.value_or(0);
  if (written == 0 || written == access.swizzle) return;
  findings_.add(FindingId::kSwizzleMismatch, place, allocation.base, [&](FindingBuilder& builder) {
    builder.at(place.site(), "access");
    return evidence::SwizzleMismatch{written, access.swizzle.value_or(0),
                                     builder.at(task->second.site, "write"),
                                     builder.about(allocation)};
  });
}

void AgentRaces::on_agent_access(const AgentAccess& access, const HappensBefore& order,
                                 const History& history) {
  const Place& place = access.place;
  const Allocation& allocation = *access.allocation;
  Task& task =
      tasks_.try_emplace(access.task, Task{party_at(place), place.site(), place.frame->caller_site})
          .first->second;
  task.reduces |= access.kind == AccessKind::kUpdate;
  if (access.writes()) task.swizzle = access.swizzle;
  check_against_threads(access, order, history);

  auto& shadow = allocation.attachments.get<TaskShadow>();
  // Global memory that tasks only read is most of what they touch. A task that is smaller than a
  // granule shares it with others.
  const bool is_remembered =
      (access.writes() || allocation.is_shared()) && access.bytes() >= kGranule;
  const Toucher toucher{place.with(bit(first_lane(place.lanes))), allocation, party_at(place),
                        access.kind};
  Granule checked;
  for (const ByteRun& run : access.runs) {
    for (std::uint64_t at = run.offset; at < run.offset + run.size; at += kGranule) {
      Granule* granule = is_remembered ? &shadow.at(at) : shadow.find(at);
      if (granule == nullptr) continue;
      if (std::exchange(checked.writer, granule->writer) != granule->writer &&
          granule->writer != access.task)
        check_against_task(toucher, at, granule->writer, true, order);
      if (access.writes() && std::exchange(checked.readers, granule->readers) != granule->readers) {
        for (const TaskId reader : granule->readers)
          check_against_task(toucher, at, reader, false, order);
      }
      if (!is_remembered) continue;
      if (access.writes()) {
        *granule = {access.task};
        if (allocation.is_shared())
          notes_of(*allocation.owner).unfenced.erase((allocation.base + at) / kGranule);
        continue;
      }
      check_reading(access, at, granule->is_rewritten ? 0 : granule->writer);
      if (std::ranges::count(granule->readers, access.task) != 0) continue;
      std::shift_right(granule->readers.begin(), granule->readers.end(), 1);
      granule->readers[0] = access.task;
    }
  }
}

void AgentRaces::on_task_awaited(const Place& place, TaskId task, bool has_ended,
                                 const HappensBefore& order) {
  const auto found = tasks_.find(task);
  if (found == tasks_.end()) return;
  for (End& end : std::span(found->second.ends).first(has_ended ? 2 : 1))
    end.stamps.push_back(
        {place.block().serial, order.now(), place.warp->index, first_lane(place.lanes)});
}

void AgentRaces::on_phase(const PhaseEvent& event) {
  const Place& place = event.place;
  if (event.kind == PhaseEvent::kPass)
    notes_of(place.block()).waits[{place.warp->index, event.barrier}] = {place.site(),
                                                                         place.frame->caller_site};
  const auto task = tasks_.find(event.task);
  if (task == tasks_.end()) return;
  task->second.barrier = event.barrier;
  if (event.kind != PhaseEvent::kTaskEnd) return;
  for (End& end : task->second.ends) end.stamps.push_back(HappensBefore::end_of(event.task));
}

void AgentRaces::on_proxy_fence(const Place& place, const HappensBefore& order) {
  std::map<std::tuple<unsigned, unsigned, Time>, bool> verdicts;
  std::erase_if(notes_of(place.block()).unfenced, [&](const auto& entry) {
    const Stamp& write = entry.second.stamp;
    if (write.warp == place.warp->index && has(place.lanes, write.lane)) return true;
    const auto [verdict, is_new] = verdicts.try_emplace({write.warp, write.lane, write.time});
    if (is_new)
      verdict->second = is_ordered_after(write, false, place, first_lane(place.lanes), order);
    return verdict->second;
  });
}

}  // namespace warpschool::sim
