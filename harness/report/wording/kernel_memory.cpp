// Words what a kernel did wrong with memory: its addresses, and values that nothing had set.
#include "report/wording/writer.h"

namespace warpschool::wording {
namespace {

const char* noun(evidence::Access access) { return access.writes ? "write" : "read"; }

std::string action(evidence::Access access) {
  return fmt::format("{}s {}", noun(access), counted(access.size, "byte"));
}

std::string introduce_or_local(Writer& out, const std::optional<evidence::Memory>& memory) {
  return memory ? out.introduce(*memory) : "a local variable";
}

const char* consequence(Use use) {
  if (use == Use::kBranch) return "decides a branch";
  if (use == Use::kAddress) return "becomes an address";
  return use == Use::kPrinted ? "is printed" : "reaches global memory";
}

void write_overflow(Writer& out, const std::optional<evidence::Overflow>& overflow) {
  if (!overflow) return;
  out.cause("the index overflowed: {} works out {}, which is more than an `int` holds",
            out.line(overflow->at), overflow->exact);
  out.help("make an operand 64 bits wide before the arithmetic, as in `size_t(row) * width`");
}

void label_effect(Writer& out, const char* subject, Use use, SiteRef effect_at) {
  if (effect_at.index == 0) return out.label("{} {} here", subject, consequence(use));
  out.label("{} {} at {}", subject, consequence(use), out.line(effect_at));
}

}  // namespace

void write(Writer& out, const evidence::OutOfBounds& found) {
  const unsigned element = found.access.size;
  out.headline("{} {} of {}", noun(found.access),
               found.offset < 0 ? "before the start" : "past the end",
               introduce_or_local(out, found.memory));
  out.label("{} at offset {} of {} allocated", action(found.access), found.offset, found.size);
  if (found.overflow) return write_overflow(out, found.overflow);
  if (found.overshot && found.memory) {
    const auto [row, factor] = *found.overshot;
    out.note("row {} starts at offset {}; this thread went {} times as far", row,
             row * found.memory->pitch, factor);
    out.cause("a pitch counts bytes, but a pointer to {0}-byte elements moves in {0}-byte steps",
              factor);
  }
  if (found.element && element != 0) {
    out.note("that is element {} of {}, and the grid is {} wide", found.offset / element,
             found.size / element, counted(found.element->grid_width, "thread"));
    if (found.element->sized_in_elements) {
      out.cause(
          "there is about one byte for each thread, but an element takes {}: sizes count bytes",
          element);
    }
  }
  if (found.sized_at && found.size == 0) {
    out.cause(
        "the launch at {} asks for no shared memory, so an `extern __shared__` array has no bytes",
        out.line(*found.sized_at));
  } else if (found.sized_at) {
    out.note("the launch at {} must give the whole size in bytes, with any padding",
             out.line(*found.sized_at));
  }
}

void write(Writer& out, const evidence::Misaligned& found) {
  out.headline("misaligned {} in {}", noun(found.access), introduce_or_local(out, found.memory));
  out.label("{} at offset {}", action(found.access), found.offset);
  out.note("an access of {0} bytes must start at a multiple of {0}; this one is {1} past one",
           found.access.size, counted(found.past_alignment, "byte"));
}

void write(Writer& out, const evidence::FreedAccess& found) {
  out.headline("{} of {} after it was freed", noun(found.access), out.introduce(found.memory));
  out.label("{}", action(found.access));
  out.note("{} released it at {}", found.freed_by, out.line(found.freed_at));
}

void write(Writer& out, const evidence::HostPointer& found) {
  out.headline("a kernel {}s through a pointer to host memory", noun(found.access));
  out.label("{} {}", action(found.access), region_text(found.region));
  if (found.argument == 0) {
    out.note(
        "no argument holds this address: the kernel found it in memory, and a copy does not follow "
        "pointers");
  } else if (found.by_reference) {
    out.cause("parameter {} is a reference, so the launch at {} passes the object's host address",
              found.argument, out.line(found.launch));
  } else {
    out.note("the address came in argument {} of the launch at {}", found.argument,
             out.line(found.launch));
  }
  out.note(
      "a few systems (Grace Hopper, Linux with HMM) let this work; on most GPUs it is an illegal "
      "address");
}

void write(Writer& out, const evidence::InvalidPointer& found) {
  const char* pointer = "a pointer to nothing";
  if (found.target == evidence::InvalidPointer::kNull) {
    pointer = "a null pointer";
  } else if (found.target == evidence::InvalidPointer::kConstant) {
    pointer = "a pointer to constant memory";
  } else if (found.target == evidence::InvalidPointer::kForeignStack) {
    pointer = "a pointer to local memory that is not this thread's";
    out.note("a local variable belongs to one thread, and lasts only until its function returns");
  } else if (found.overflow) {
    write_overflow(out, found.overflow);
  } else {
    out.note("no allocation is near {:#x}: the pointer was never set, or an index is far off",
             found.address);
  }
  out.headline("a kernel {}s through {}", noun(found.access), pointer);
  out.label("{}", action(found.access));
}

void write(Writer& out, const evidence::PaddingAccess& found) {
  out.headline("{} in the padding of {}", noun(found.access), out.introduce(found.memory));
  out.label("{} at byte {} of row {}, whose data ends at {}", action(found.access), found.column,
            found.row, found.memory.row_bytes);
  if (found.packed_row) {
    out.cause("this is where row {} would be if rows were packed, but they start {} bytes apart",
              *found.packed_row, found.memory.pitch);
  }
}

void write(Writer& out, const evidence::SharedAlias& found) {
  out.headline("`{}` and `{}` are the same memory", found.first, found.second);
  out.label("overwrites what {} stored, before anything has read it", out.line(found.stored_at));
  out.cause("every `extern __shared__` array starts at the first byte of the launch's one block");
}

void write(Writer& out, const evidence::UndefinedValue& found) {
  const std::string read_at = out.line(found.read_at);
  if (found.source == evidence::UndefinedValue::kAbsentLane) {
    out.headline("a value shuffled from an absent lane is used");
    out.note(
        "the shuffle at {} reads lane {}, which has exited, is not in the mask, or does not exist",
        read_at, found.position);
  } else if (found.source == evidence::UndefinedValue::kPendingProduct) {
    out.headline("an accumulator is used while the tensor cores may still be working on it");
    out.cause(
        "the `wgmma` at {} only starts the work, and no `wgmma.wait_group` had yet covered its "
        "group",
        read_at);
  } else if (found.source == evidence::UndefinedValue::kPendingCopy) {
    out.headline("shared memory is used before an asynchronous copy has filled it");
    out.note("the thread that began the copy at {} had not yet waited for it", read_at);
  } else if (found.source == evidence::UndefinedValue::kUpload) {
    out.headline("{} is used where it holds bytes that the host never set",
                 introduce_or_local(out, found.memory));
    out.note("the copy at {} brought them to offset {}, as `malloc` or `new` had left them",
             read_at, found.position);
  } else if (!found.memory) {
    out.headline("a local variable is used before it is given a value");
  } else {
    out.headline("{} is used where nothing has written it", out.introduce(*found.memory));
    out.note("{} reads offset {}, which no {} has set", read_at, found.position,
             is_shared(*found.memory) ? "thread of this block" : "copy or kernel");
    out.note("fresh memory on a GPU is often zero, but only by luck");
  }
  if (found.effect_at.index == 0) {
    out.label("the undefined value {} here", consequence(found.use));
  } else {
    out.label("used here; the result {} at {}", consequence(found.use), out.line(found.effect_at));
  }
}

void write(Writer& out, const evidence::ReadOnlyWritten& found) {
  const std::string name = out.introduce(found.memory);
  if (found.kernel.empty()) {
    out.headline("a kernel writes {}, and also reads it with __ldg or through a texture", name);
    out.cause("such reads go through a cache that does not see the kernel's own writes");
  } else {
    out.headline("`{}` and `{}` both point into {}, but __restrict__ promises that they do not",
                 found.written_name, found.other_name, name);
    out.cause("the compiler may move an access through the one past a write through the other");
  }
  out.note("{} reaches the same bytes the other way", out.line(found.other_at));
  if (found.reads_after_write) {
    out.label("may get the value from before the write");
  } else {
    out.note("no read came after a write in this run, so a GPU is likely to get it right");
  }
}

void write(Writer& out, const evidence::BadArithmetic& found) {
  using evidence::BadArithmetic;
  label_effect(out, "the result", found.use, found.effect_at);
  if (found.kind == BadArithmetic::kDivisionByZero) {
    out.headline("an integer is divided by zero");
    return out.note("a GPU does not stop for this, and goes on with a meaningless number");
  }
  if (found.kind == BadArithmetic::kNan) {
    out.headline("a NaN is made here from ordinary numbers");
    return out.note("0 / 0 makes one, as does the root or the logarithm of a negative number");
  }
  out.headline("an infinity is made here from ordinary numbers");
  if (found.is_half)
    return out.note("a `half` ends at 65504, so sums of them are best kept in a `float`");
  out.note("a division by zero makes one, as does a result that is too large for its type");
}

void write(Writer& out, const evidence::StateNotStored& found) {
  out.headline("a kernel draws the same random numbers from {} as an earlier launch did",
               out.introduce(found.memory));
  out.cause("that launch advanced a copy of the generator's state, and did not store it back");
}

void write(Writer& out, const evidence::WrapIgnored& found) {
  out.headline("a texture is read outside its edge, where it is clamped and does not {}",
               found.mirrors ? "mirror" : "wrap");
  out.cause("{} works only with `normalizedCoords`, which the texture from {} does not set",
            found.mirrors ? "cudaAddressModeMirror" : "cudaAddressModeWrap",
            out.line(found.created_at));
}

}  // namespace warpschool::wording
