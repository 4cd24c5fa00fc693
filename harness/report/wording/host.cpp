// Words what host code did wrong: in a copy or a free, with a device's memory, or with its streams.
#include <csignal>
#include <cstring>

#include "report/wording/writer.h"

namespace warpschool::wording {
namespace {

const char* task_text(evidence::WrongSide::Task task) {
  switch (task) {
    case evidence::WrongSide::kHostToDevice:
      return "it is told to copy from host to device";
    case evidence::WrongSide::kDeviceToHost:
      return "it is told to copy from device to host";
    case evidence::WrongSide::kDeviceToDevice:
      return "it is told to copy from device to device";
    case evidence::WrongSide::kSet:
      break;
  }
  return "it sets device memory";
}

const char* function_that_frees(const evidence::Memory& memory) {
  const bool is_pinned = memory.kind == MemoryKind::kPinned;
  if (memory.made_by.starts_with("cuMem")) return is_pinned ? "cuMemFreeHost" : "cuMemFree";
  if (memory.made_by.ends_with("Array")) return "cudaFreeArray";
  return is_pinned ? "cudaFreeHost" : "cudaFree";
}

}  // namespace

void write(Writer& out, const evidence::BadFree& found) {
  const std::string name = out.introduce(found.memory);
  if (out.is(FindingId::kDoubleFree)) {
    out.headline("{} is freed a second time", name);
    out.note("it was first freed at {}", out.line(found.first_freed_at));
  } else if (found.offset != 0) {
    out.headline("{} failed: the pointer is {} bytes from the start of {}", found.function,
                 found.offset, name);
  } else {
    out.headline("{} failed: it does not free memory of the kind of {}", found.function, name);
  }
}

void write(Writer& out, const evidence::FreedInCall& found) {
  out.note("it was freed at {}", out.line(found.freed_at));
  out.headline("{} uses {} after it was freed", found.function.empty() ? "a graph" : found.function,
               out.introduce(found.memory));
}

void write(Writer& out, const evidence::WrongSide& found) {
  out.headline("{} failed: {}, but its {} is {}", found.function, task_text(found.task),
               side_name(found.side), region_text(found.region));
  if (found.shadowed.empty()) return;
  out.cause("in host code, `{}` is only a stand-in for the device's variable", found.shadowed);
}

void write(Writer& out, const evidence::CopyOverrun& found) {
  const std::uint64_t size = found.memory.size;
  out.headline("{} runs past the end of {}", found.function, out.introduce(found.memory));
  out.note("it covers {} from offset {}, and {} are allocated", counted(found.span, "byte"),
           found.offset, size);
  if (size == sizeof(void*)) {
    out.note("8 bytes is the size of a pointer, whatever it points at");
  } else if (found.rows == 1 && size != 0 && found.span % size == 0) {
    out.note("that is {} times as many; an allocation's size counts bytes, not elements",
             found.span / size);
  }
}

void write(Writer& out, const evidence::HostCopyOverrun& found) {
  out.headline("{} runs past the end of its {} on the host", found.function, side_name(found.side));
  out.label("covers {} from offset {} of {} {}", counted(found.span, "byte"), found.offset,
            found.variable.empty() ? "a block of" : "`" + found.variable + "`, which has",
            found.block_size);
  if (found.rows <= 1) return;
  if (found.block_size == found.rows * sizeof(void*)) {
    out.cause(
        "the block is the size of {} pointers, and a copy does not follow pointers to their rows",
        found.rows);
  } else {
    out.note("it takes {} rows to start {} bytes apart there", found.rows, found.pitch);
  }
}

void write(Writer& out, const evidence::RowsIgnored& found) {
  out.headline("{} does not follow the rows of {}", found.function, out.introduce(found.memory));
  if (found.flat_run) {
    out.label("covers {} in one run, through the padding", counted(*found.flat_run, "byte"));
  } else {
    out.label("steps by {} bytes in its {}", found.step, side_name(found.side));
  }
  out.note("its rows hold {} bytes each, and start {} bytes apart", found.memory.row_bytes,
           found.memory.pitch);
}

void write(Writer& out, const evidence::UnorderedAccess& found) {
  const char* action = found.writes ? "writes" : "reads";
  const std::string name = out.introduce(found.memory);
  out.label("{} at offset {}", action, found.offset);
  out.note("{} at {} may still be {} those bytes", found.other_function, out.line(found.other_at),
           found.other_writes ? "writing" : "reading");
  if (out.is(FindingId::kHostRace)) {
    out.headline("the host {} {} while the device may be using it", action, name);
    out.cause(
        "launches and asynchronous copies return at once, and the host has not waited for this "
        "one");
  } else {
    out.headline("work in two streams races on {}", name);
    out.cause("no event, graph edge or wait by the host puts the one before the other");
  }
}

void write(Writer& out, const evidence::EarlyElapsedTime& /*found*/) {
  out.headline("an event's time is read before the host has waited for the event");
  out.label("on a GPU this returns cudaErrorNotReady if the work is still running");
}

void write(Writer& out, const evidence::UndefinedOnHost& found) {
  if (found.copied_at) {
    out.note("a kernel only copied it there, at {}, from memory that was never written",
             out.line(*found.copied_at));
  }
  out.headline("the host uses a part of {} that was never given a value",
               out.introduce(found.memory));
  out.label("offset {} of {} is undefined", found.offset, found.memory.size);
}

void write(Writer& out, const evidence::PinnedOverrun& found) {
  out.headline("the host wrote past the end of {}", out.introduce(found.memory));
  out.note("offset {} had changed when it was freed, at {}", found.offset,
           out.line(found.freed_at));
}

void write(Writer& out, const evidence::HostFault& found) {
  const std::string name = out.introduce(found.memory);
  out.label("touches offset {} of {}", found.offset, name);
  if (out.is(FindingId::kOutOfBounds)) {
    out.headline("the host goes outside {}", name);
  } else if (out.is(FindingId::kUseAfterFree)) {
    out.headline("the host uses {} after it was freed", name);
    out.note("it was freed at {}", out.line(found.freed_at));
  } else {
    out.headline("the host follows a pointer to device memory");
    out.cause(
        "the host may hold and pass a device address, but only a kernel or a copy can reach what "
        "is there");
  }
}

void write(Writer& out, const evidence::HostCrash& found) {
  out.headline("the host code crashed: {}", strsignal(found.signal));
  if (found.address == 0) {
    out.label("follows a null or invalid pointer");
  } else if (found.address) {
    out.label("touches the address {:#x}", *found.address);
  } else if (found.signal == SIGFPE) {
    out.label("an integer division by zero, or one that overflows");
  } else if (found.signal == SIGABRT) {
    out.label("aborts, as a failed assertion or an uncaught exception does");
  }
}

void write(Writer& out, const evidence::Leak& found) {
  out.headline("{} is never freed", out.introduce(found.memory));
  out.label("allocates {}", counted(found.memory.size, "byte"));
  if (found.times > 1) {
    out.note("this call ran {} times, and each time overwrote the last pointer", found.times);
  }
  out.note("the memory stays taken until {} is called, or the process ends",
           function_that_frees(found.memory));
}

void write(Writer& out, const evidence::HostOutOfMemory& found) {
  out.headline("the host ran out of memory");
  out.label("asks for {}", counted(found.bytes, "byte"));
}

void write(Writer& out, const evidence::HostTimeout& /*found*/) {
  out.headline("time ran out while the host code was running");
  out.label("it was here");
  if (!out.time_limit().empty()) out.note("the time limit is {}", out.time_limit());
}

void write(Writer& out, const evidence::NotSimulated& found) {
  out.headline("the simulator does not support {}", found.feature);
  out.note("this is no verdict on the program, which may well be right");
}

void write(Writer& out, const evidence::LimitPassed& found) {
  using enum evidence::LimitPassed::What;
  const auto is_past = [&](const std::string& what) {
    out.headline("{} is past the simulator's limit", what);
  };
  switch (found.what) {
    case kLaunch:
      is_past(fmt::format("a launch of {} blocks of {} threads", found.amount, found.other));
      return out.help_with_limit(kThreadLimit);
    case kNesting:
      is_past(fmt::format("kernels nested {} deep", found.amount));
      return out.help_with_limit(kCallDepthLimit);
    case kAllocation:
      is_past(fmt::format("an allocation of {} bytes, with {} in use already,", found.amount,
                          found.other));
      return out.help_with_limit(kMemoryLimit);
    case kAlloca:
      is_past(fmt::format("an alloca of {} bytes", found.amount));
      return out.help_with_limit(kMemoryLimit);
    case kQueue:
      return is_past(fmt::format("a backlog of more than {} operations", found.amount));
    case kGraph:
      return is_past(
          fmt::format("a graph of {} nodes, nested {} deep,", found.amount, found.other));
    case kOwnMemory:
      break;
  }
  out.headline("the simulator has run out of memory of its own");
}

}  // namespace warpschool::wording
