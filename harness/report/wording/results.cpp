// Words how a run ended, and what the judge made of its results.
#include <csignal>
#include <cstring>

#include "report/wording/writer.h"

namespace warpschool::wording {
namespace {

std::string pattern_text(const evidence::WrongPattern& pattern) {
  using enum evidence::WrongPattern::Shape;
  const std::string first = counted(pattern.right_values, "value");
  switch (pattern.shape) {
    case kNothingWritten:
      return "nothing was written to it";
    case kAllZero:
      return "it holds only zeros";
    case kAllNan:
      return "it holds only NaN";
    case kFirstRowOnly:
      return "only row 0 is right";
    case kTailUntouched:
      return fmt::format("it is right for the first {}, and nothing was written after that", first);
    case kTransposed:
      return "its rows and columns are swapped";
    case kShifted:
      return fmt::format("each value is one place too {}", pattern.is_late ? "late" : "early");
    case kScaled:
      return fmt::format("every value is {:.6g} times what it should be", pattern.factor);
    case kTailWrong:
      return fmt::format("it is right for the first {}, and wrong after that", first);
    case kPartlyWritten:
      return "what was written is right, but there are gaps";
    case kOneField:
      return fmt::format("only the field `{}` is wrong", pattern.field);
    case kEdgesWrong:
      break;
  }
  return "it is wrong only along its edges";
}

void write_differences(Writer& out, const evidence::WrongResult& found) {
  for (const auto& [place, value, expected] : found.first_differences) {
    out.remark("wrong", "{} {}, expected {}", place,
               value ? "is " + *value : "was never given a value", expected);
  }
}

void write_order_cause(Writer& out, evidence::OrderDependent::Action action) {
  using enum evidence::OrderDependent::Action;
  switch (action) {
    case kOverwrites:
      out.label("this replaces whatever other threads have put there so far");
      return out.help(
          "set the value before the launch, or put a barrier between this and the other updates");
    case kUsesOldValue:
      out.label("what this returns depends on which threads got here first");
      return out.help(
          "an atomic's old value can give each thread a place of its own, but not a place in "
          "order");
    case kReads:
      out.label("what this reads depends on how far other threads have come");
      return out.help(
          "read it after a barrier or in a later launch, when all updates have been made");
    case kUpdates:
      break;
  }
  out.label("these updates give another result in another order");
  out.help("updates of one address must commute, as integer additions do");
}

}  // namespace

void write(Writer& out, const evidence::GuardOverwritten& found) {
  const std::string output = (found.is_row ? "a row of `" : "`") + found.output + "`";
  out.headline("wrote {} of {} on the host",
               found.before_start ? "before the start" : "past the end",
               found.output.empty() ? "an input" : output);
  out.note("it holds {} bytes", found.size);
  out.help("check the size of each copy into it, and the bounds of host loops");
}

void write(Writer& out, const evidence::GpuError& found) {
  if (found.while_lesson_allocated) {
    out.headline("the lesson could not allocate its arrays: {}", found.name);
  } else {
    out.headline("the GPU reported {}", found.name);
  }
}

void write(Writer& out, const evidence::Killed& found) {
  out.headline("the program was ended by signal {} ({})", found.signal, strsignal(found.signal));
  if (found.signal == SIGKILL)
    out.help("the system does this to a program that takes too much memory");
}

void write(Writer& out, const evidence::DeviceFailed& found) {
  if (found.signal != 0) {
    out.headline("the simulator was ended by signal {} ({})", found.signal,
                 strsignal(found.signal));
  } else {
    out.headline("the simulator stopped early, with status {}", found.status);
  }
  out.note("this is no verdict on the program");
  if (found.signal == SIGKILL) return out.help("the system does this when memory runs out");
  out.help(
      "unless the program overwrites memory that is not its own, this is a fault of Warpschool's; "
      "please report it");
}

void write(Writer& out, const evidence::OutputFlood& found) {
  out.headline("the program was stopped after printing {} bytes", found.bytes);
  out.help("look for a print in a loop that never ends, or print from one thread only");
}

void write(Writer& out, const evidence::Overtime& /*found*/) {
  out.headline("the program did not finish within {}", out.time_limit());
  out.help("unless it is only long, look for a loop or a wait that never ends");
}

void write(Writer& out, const evidence::Exited& found) {
  if (found.when == evidence::Exited::kAtEnd)
    return out.headline("the program exited with status {}", found.status);
  out.headline("the program exited with status {} {}", found.status,
               found.when == evidence::Exited::kAfterCases ? "after its cases"
                                                           : "before its cases were done");
  out.help("the lesson's function must return to its caller");
}

void write(Writer& out, const evidence::CaseUnfinished& /*found*/) {
  out.headline("the program did not finish this case");
}

void write(Writer& out, const evidence::OutputMissing& found) {
  out.headline("`{}` is missing, or has the wrong size", found.output);
}

void write(Writer& out, const evidence::WrongResult& found) {
  const std::string share = fmt::format(" in {} of {} places", found.wrong, found.values);
  out.headline("`{}` is wrong{}", found.output, found.values > 1 ? share : "");
  write_differences(out, found);
  if (!found.pattern) return;
  const std::string& other_case = found.pattern->other_case;
  out.remark("pattern", "{}{}", other_case.empty() ? "" : "in case " + other_case + ", ",
             pattern_text(*found.pattern));
}

void write(Writer& out, const evidence::OrderDependent& found) {
  out.headline("{} depends on the order in which threads run",
               found.result ? "`" + found.result->output + "`" : "the result");
  out.note(
      "it is right when blocks, warps and lanes run in index order, and wrong when {}; a GPU "
      "promises no order",
      found.is_reversed ? "they run in reverse" : "they are shuffled");
  if (found.result) write_differences(out, *found.result);
  if (found.action) write_order_cause(out, *found.action);
}

}  // namespace warpschool::wording
