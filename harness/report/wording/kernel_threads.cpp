// Words what a kernel's threads did wrong together: races, barriers and masks, and how they
// stopped.
#include "report/wording/writer.h"
#include "schema/config.h"

namespace warpschool::wording {
namespace {

using evidence::Race;

const char* verb(Race::Action action) {
  if (action == Race::kRead) return "reads";
  return action == Race::kAtomic ? "atomically updates" : "writes";
}

std::string other_thread(const Race& race) {
  if (race.other_grid == Race::kSibling) return "a thread of another child kernel";
  return fmt::format("thread {}{}", thread_text(race.other_thread),
                     race.other_grid == Race::kParent ? " of the parent kernel" : "");
}

const char* missing_order(const Race& race) {
  if (race.other_grid == Race::kSibling) {
    return "children run in order only if they are launched into one stream; a tail launch waits "
           "for all";
  }
  if (race.other_grid == Race::kParent) {
    return "a child kernel is ordered only after what its launching thread had done; a tail launch "
           "waits for the rest";
  }
  switch (race.gap) {
    case Race::kBlockScope:
      return "an atomic of block scope is not atomic for other blocks";
    case Race::kOtherBlock:
      return "__syncthreads holds only one block; blocks are ordered by the end of the kernel, by "
             "a fence and an atomic flag, or by a barrier of their cluster or grid";
    case Race::kAtomicAndPlain:
      return "an atomic is safe only beside other atomics, and nothing orders the plain access "
             "with it";
    case Race::kSameWarp:
      return "no __syncthreads or __syncwarp runs between the two, and a warp's threads need not "
             "run in step";
    case Race::kOneInLock:
      return "only one of the two holds a lock, and a lock keeps out only those who take it";
    case Race::kAsyncCopy:
      return "an asynchronous copy lasts until its thread has waited for it, and only a barrier "
             "after that wait tells the other threads";
    case Race::kOtherWarp:
      break;
  }
  return "no __syncthreads runs between the two";
}

void write_timeout(Writer& out, const evidence::KernelStopped& found) {
  out.headline("time ran out while `{}` was running", found.kernel);
  if (found.instructions) {
    out.label("a block was here, after {} warp instructions", *found.instructions);
  } else {
    out.label("it was in this launch, of {}", counted(found.blocks, "block"));
  }
  out.note("no thread was seen to be stuck: there may only be much work, or many launches");
  if (!out.time_limit().empty()) out.note("the time limit is {}", out.time_limit());
}

void write_bad_free(Writer& out, const evidence::ThreadAborted& found) {
  const std::string name = found.memory ? out.introduce(*found.memory) : "";
  if (!found.freed_at)
    return out.headline("a kernel frees a pointer that device `malloc` did not return");
  out.headline("a kernel frees {} a second time", name);
  out.note("it was first freed at {}", out.line(*found.freed_at));
}

}  // namespace

void write(Writer& out, const Race& found) {
  const std::string name = out.introduce(found.memory);
  out.label("{} {} at offset {}", verb(found.action), counted(found.size, "byte"), found.offset);
  out.note("{} {} the same bytes at {}", other_thread(found), verb(found.other_action),
           out.line(found.other_at));
  if (out.is(FindingId::kSameValueRace)) {
    return out.headline("threads race on {}, but store the value that is already there", name);
  }
  out.headline("threads race on {}", name);
  out.cause("{}", missing_order(found));
  if (found.barrier_at && found.gap != Race::kAsyncCopy) {
    out.note("both come after the barrier at {}, as when one turn of a loop runs into the next",
             out.line(*found.barrier_at));
  }
  if (found.is_volatile) out.note("`volatile` neither orders accesses nor makes them atomic");
}

void write(Writer& out, const evidence::MissingFence& found) {
  out.headline("{} is {} after {}, with no fence in between", out.introduce(found.memory),
               found.writes ? "written" : "read",
               found.is_in_lock ? "a lock is taken" : "a flag is seen");
  out.note("another thread reached the same bytes at {}, and its own fence orders only its side",
           out.line(found.other_at));
  if (found.cached_at) {
    out.cause("this block read that memory before, at {}, so its cache may hold the old value",
              out.line(*found.cached_at));
  } else if (out.finding().severity != Severity::kError) {
    out.note("no old copy could be in a cache here, so today's GPUs get it right");
  }
  out.help("call __threadfence() after reading the flag, or read it with memory_order_acquire");
}

void write(Writer& out, const evidence::BarrierSplit& found) {
  out.headline("the threads of a block wait at different barriers");
  out.label("some threads wait here");
  out.note("thread {} {} {}", thread_text(found.other_thread),
           found.by_other_call ? "comes by another call, at" : "waits at",
           out.line(found.other_at));
  out.note(
      "every thread of a block must reach the same barrier, though a GPU may pair them up and go "
      "on");
}

void write(Writer& out, const evidence::BarrierSkipped& found) {
  out.headline("part of a block never reaches this barrier");
  out.label("{} of the block's {} threads went around it", found.missing, found.block_threads);
  out.note("a barrier may stand in a branch or a loop only if the whole block takes it alike");
}

void write(Writer& out, const evidence::EarlyReturn& found) {
  out.headline("part of a block returns before this barrier");
  out.label("{} left at {}", counted(found.threads, "thread"), out.line(found.returned_at));
  if (out.finding().severity == Severity::kError) {
    out.note("the rest then use shared memory that no thread wrote");
  } else {
    out.note(
        "a GPU does not wait for them, so the rest must need nothing that they would have done");
  }
}

void write(Writer& out, const evidence::WrongMask& found) {
  const std::string lanes = fmt::format("lanes {:#010x}", found.culprits);
  out.label("called with the mask {:#010x}", found.mask);
  if (found.reason == MaskReasons::kOmitsCaller) {
    out.headline("a warp collective's mask leaves out lanes that call it");
    out.note("{} make the call, but are not in their own mask", lanes);
  } else if (found.reason == MaskReasons::kDisagrees) {
    out.headline("the lanes of a warp collective disagree on its mask");
    out.note("it names {}, but they call with {:#010x}", lanes, found.other_mask);
  } else {
    out.headline("a warp collective's mask names lanes that never join it");
    out.note("{} {}", lanes,
             found.reason == MaskReasons::kSkipped ? "go on without making the call"
                                                   : "wait somewhere else");
  }
  out.note("every lane in the mask that has not exited must make the same call with the same mask");
}

void write(Writer& out, const evidence::KernelStopped& found) {
  if (found.others_at) out.note("other threads of the block are at {}", out.line(*found.others_at));
  switch (found.stall) {
    case Stall::kBlocked:
    case Stall::kUnmet:
      out.headline("every thread of a block of `{}` waits for another", found.kernel);
      return out.label("waits here for threads that will never come");
    case Stall::kSpinning:
      out.headline("`{}` waits for a change that no thread will make", found.kernel);
      out.label("spins here");
      return out.note("every thread that the GPU could be running has ended or is waiting too");
    case Stall::kTrapped:
      out.headline("`{}` never ends", found.kernel);
      out.label("goes round this loop for ever");
      return out.cause(
          "whatever this thread reads, the test that should end the loop comes out the same on "
          "every turn");
    case Stall::kRepeating:
      out.headline("`{}` never ends", found.kernel);
      out.label("goes round this loop for ever");
      out.cause("the threads have come back to an earlier state, and memory has not changed since");
      return out.note(
          "to wait for another block, a loop must read with an atomic or through `volatile`");
    case Stall::kInstructionLimit:
      out.headline("a block of `{}` has passed the simulator's limit of {} warp instructions",
                   found.kernel, found.instructions.value_or(0));
      out.label("was stopped here");
      out.note("it was not shown to be endless, and may only be long");
      return out.help_with_limit(kInstructionLimit);
    case Stall::kTimeIsUp:
      break;
  }
  write_timeout(out, found);
}

void write(Writer& out, const evidence::ThreadAborted& found) {
  switch (found.reason) {
    case AbortReasons::kAssert:
      return out.headline("the assertion `{}` failed in a kernel", found.assertion);
    case AbortReasons::kTrap:
      out.headline("a kernel ran into a trap");
      return out.note(
          "libraries trap when they are misused, as in a grid sync without a cooperative launch");
    case AbortReasons::kStackOverflow:
      out.headline("device calls are nested more than {} deep", found.call_depth);
      out.note("a GPU thread's stack is 1 KiB unless cudaDeviceSetLimit enlarges it");
      return out.help_with_limit(kCallDepthLimit);
    case AbortReasons::kStackFull:
      out.headline("a thread's calls need more than its {} bytes of stack", found.stack_bytes);
      return out.help("enlarge it with cudaDeviceSetLimit(cudaLimitStackSize, ...), or use a loop");
    case AbortReasons::kBadTexture:
      return out.headline(
          "a kernel uses a texture or a surface that was never created, or has been destroyed");
    case AbortReasons::kOutsideSurface:
      out.headline("a kernel goes outside a surface");
      return out.note("a surface's x counts bytes, and must be a multiple of the access's size");
    case AbortReasons::kNoTensorMap:
      out.headline("a tensor copy is given no tensor map of its number of dimensions");
      return out.note(
          "a map must come from cuTensorMapEncodeTiled, and lie in a `const __grid_constant__` "
          "argument, or in constant or global memory");
    case AbortReasons::kMisalignedBox:
      out.headline("a tensor copy's box starts within a 16-byte piece");
      return out.note(
          "its first coordinate, times the size of an element, must be a multiple of 16");
    case AbortReasons::kBoxBeforeStart:
      out.headline("a tensor copy stores a box at a negative coordinate");
      return out.note("a load may start outside its tensor, but a store may only end there");
    case AbortReasons::kOddBulkSize:
      return out.headline("a bulk copy's size is not a multiple of 16 bytes");
    case AbortReasons::kTooManyRegisters:
      out.headline("a block's warps ask for more registers than a multiprocessor has");
      return out.note(
          "`setmaxnreg.inc` waits until they are free, and 65,536 is all that there are");
    case AbortReasons::kBadCall:
      out.headline("a kernel calls through a pointer that is not a device function's");
      return out.note(
          "a function's address, or an object with virtual functions, is only valid on the side "
          "that made it");
    case AbortReasons::kBadLaunch:
      return out.headline("a child launch was refused: {}",
                          shape_fault_text(found.shape.value_or(evidence::BadShape{})));
    case AbortReasons::kSharedForChild:
      out.headline("a child kernel is given a pointer into {}",
                   found.memory ? out.introduce(*found.memory) : "shared memory");
      return out.note("shared memory belongs to one block, and a child's blocks cannot reach it");
    case AbortReasons::kBadFree:
      break;
  }
  write_bad_free(out, found);
}

}  // namespace warpschool::wording
