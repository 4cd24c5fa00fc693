// Words the mistakes with Hopper's copy engine, tensor cores, mbarriers and clusters.
#include "report/wording/writer.h"

namespace warpschool::wording {
namespace {

using evidence::AgentRace;

const char* party_name(AgentRace::Party party) {
  if (party == AgentRace::kThread) return "a thread";
  return party == AgentRace::kCopy ? "a bulk copy" : "a `wgmma`";
}

const char* way_to_wait(const AgentRace& race) {
  if (race.other_party == AgentRace::kProduct) return "`wgmma.wait_group`";
  if (race.other_has_mbarrier) return "a wait on its mbarrier";
  return race.other_writes ? "`cp.async.bulk.wait_group`" : "`cp.async.bulk.wait_group.read`";
}

std::string swizzle_name(unsigned span) {
  return span == 0 ? "no swizzle" : fmt::format("the {}-byte swizzle", span);
}

void write_byte_counts(Writer& out, const evidence::PhaseCounts& counts) {
  if (counts.bytes_expected == 0)
    return out.cause("the phase's copies bring {}, and no `expect_tx` told it to wait for any",
                     counted(counts.bytes_copied, "byte"));
  out.cause("the phase expects {}, by {}, and its copies bring {}",
            counted(counts.bytes_expected, "byte"), out.line(counts.expected_at),
            counts.bytes_copied);
}

}  // namespace

void write(Writer& out, const evidence::UnmetWait& found) {
  const evidence::PhaseCounts& counts = found.counts;
  out.label("waits here for ever");
  if (found.awaited == Awaited::kCluster) {
    out.headline("part of a cluster never reaches its barrier");
    return out.note("every thread of every block must arrive, unless it has exited");
  }
  if (found.awaited == Awaited::kWarpgroup) {
    out.headline("part of a warpgroup never commits this `wgmma`");
    return out.note(
        "all 128 threads, from a multiple of 128 on, must run the same `wgmma` instructions");
  }
  out.headline("the phase of an mbarrier that threads wait for never ends");
  if (counts.arrivals_missing == 0) {
    write_byte_counts(out, counts);
  } else if (counts.arrivals_missing < counts.arrivals_needed) {
    out.cause("it needs {}, by {}, and has had {}", counted(counts.arrivals_needed, "arrival"),
              out.line(counts.initialised_at), counts.arrivals_needed - counts.arrivals_missing);
  } else {
    out.cause("no thread has arrived in this phase, and all that could are waiting too");
    out.note(
        "a wait on parity p passes once a phase of parity p has ended; a new mbarrier lets only "
        "parity 1 through");
  }
}

void write(Writer& out, const evidence::PhaseEndedEarly& found) {
  out.headline("an mbarrier's phase ends before all its copies have");
  out.label("may still be on its way when the wait passes");
  write_byte_counts(out, found.counts);
}

void write(Writer& out, const AgentRace& found) {
  const char* does = found.writes ? "writes" : "reads";
  out.headline("{} {} {} while {} may still be {} it", party_name(found.party), does,
               out.introduce(found.memory), party_name(found.other_party),
               found.other_writes ? "writing" : "reading");
  out.label("{} at offset {}", does, found.offset);
  const std::string other = out.line(found.other_at);
  switch (found.gap) {
    case AgentRace::kThreadsAccess:
      return out.cause("no barrier tells the thread that starts this that the access at {} is over",
                       other);
    case AgentRace::kOlderPhase:
      return out.cause("the wait at {} passed for an earlier phase than that of the copy at {}",
                       out.line(found.waited_at), other);
    case AgentRace::kAwaitedByOther:
      return out.cause(
          "another thread has waited for the work begun at {}, but no barrier after that wait "
          "tells this one",
          other);
    case AgentRace::kNeverAwaited:
      break;
  }
  out.cause("{} only starts the work, and {} has not yet covered it", other, way_to_wait(found));
  out.note("`__syncthreads` waits for threads, and not for what they have started");
}

void write(Writer& out, const evidence::NoProxyFence& found) {
  out.headline("{} reads {}, and may not see what threads wrote there", party_name(found.party),
               out.introduce(found.memory));
  out.cause("it reads through the async proxy, and no `fence.proxy.async` follows the write at {}",
            out.line(found.written_at));
  out.help("have each thread that writes fence, before the barrier");
}

void write(Writer& out, const evidence::NoWarpgroupFence& /*found*/) {
  out.headline("a warp's first `wgmma` has no `wgmma.fence` before it");
  out.cause(
      "without it the tensor cores may read registers that the warp has yet to finish writing");
}

void write(Writer& out, const evidence::SwizzleMismatch& found) {
  out.headline("{} is read with another swizzle than it was written with",
               out.introduce(found.memory));
  out.cause("the descriptor says {}, and the tensor map of the copy at {} says {}",
            swizzle_name(found.read), out.line(found.written_at), swizzle_name(found.written));
}

void write(Writer& out, const evidence::AbsentBlock& found) {
  if (found.when == evidence::AbsentBlock::kOwnCopyAfterExit) {
    out.headline("a block exits while a copy may still be using its shared memory");
    return out.note("nobody waited for this copy, and the memory goes to the next block");
  }
  const bool is_early = found.when == evidence::AbsentBlock::kBeforeStart;
  out.headline("a block's shared memory is reached when that block may {}",
               is_early ? "not have started" : "have exited");
  out.label("reaches the block of rank {}", found.rank);
  out.cause("no barrier of the cluster {}",
            is_early ? "comes before this" : "keeps that block until this is over");
}

}  // namespace warpschool::wording
