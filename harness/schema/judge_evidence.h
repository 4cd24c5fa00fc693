// What is found from outside a running program: in its source, its build, its end and its results.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace warpschool::evidence {

struct Blank {
  std::string todo;
};

struct ZeroBytes {
  std::string file;
};

struct ForbiddenInclude {
  std::string path;
};

// In the compiler's or the linker's own words.
struct CompilerError {
  std::string text;  // empty if it said nothing
  std::vector<std::string> details;
  std::string lookalike;  // a pasted character on that line: see lookalike_in()
  std::string raised_in;  // `file:line`, if that is in a header
};

struct PtxasError {
  std::string text;
};

struct BuildLimit {
  enum Kind : std::uint8_t {
    kCompilerSeconds,
    kCompilerGibibytes,
    kMessageBytes,
    kPreprocessorSeconds,
    kPreprocessorMebibytes,
    kPreprocessedMebibytes,
    kExpandedMebibytes,
  };

  Kind kind = kCompilerSeconds;
  std::uint64_t value = 0;
};

// As a `compile-error`, the user's own; as `unsupported`, NVIDIA's.
struct UndefinedSymbols {
  std::vector<std::string> names;
};

struct MissingLibraryHeader {
  std::string header;
};

// The bytes beside one of a case's arrays on the host have changed.
struct GuardOverwritten {
  std::string output;  // empty for an input
  bool is_row = false;
  bool before_start = false;
  std::uint64_t size = 0;
};

struct GpuError {
  std::string name;
  bool while_lesson_allocated = false;
};

struct Killed {
  int signal = 0;
};

struct OutputFlood {
  std::uint64_t bytes = 0;
};

// Nothing is known of where the program was.
struct Overtime {};

struct Exited {
  enum When : std::uint8_t { kAtEnd, kBeforeCasesEnded, kAfterCases };

  When when = kAtEnd;
  int status = 0;
};

struct CaseUnfinished {};

struct OutputMissing {
  std::string output;
};

struct WrongPattern {
  enum Shape : std::uint8_t {
    kNothingWritten,
    kAllZero,
    kAllNan,
    kFirstRowOnly,
    kTailUntouched,
    kTransposed,
    kShifted,
    kScaled,
    kTailWrong,
    kPartlyWritten,
    kOneField,
    kEdgesWrong,
  };

  Shape shape = kNothingWritten;
  std::uint64_t right_values = 0;  // before a tail
  bool is_late = false;            // of a shift
  double factor = 0;               // of a scaling
  std::string field;               // the one that is wrong
  std::string other_case;          // where it was seen, if not in the finding's own
};

struct WrongResult {
  // The place is as the learner would write it, and the values are numerals.
  struct Difference {
    std::string place;
    std::optional<std::string> found;  // empty if it was never written
    std::string expected;
  };

  std::string output;
  std::uint64_t values = 0;
  std::uint64_t wrong = 0;
  std::vector<Difference> first_differences;
  std::optional<WrongPattern> pattern;
};

// The results are right in index order, and wrong in another.
struct OrderDependent {
  // What the finding's first site does, the likeliest cause first.
  enum Action : std::uint8_t { kOverwrites, kUsesOldValue, kReads, kUpdates };

  std::optional<Action> action;       // none if no line of the user's can tell the orders apart
  bool is_reversed = false;           // otherwise shuffled
  std::optional<WrongResult> result;  // in that order
};

// The simulator's own process ended before its time.
struct DeviceFailed {
  int signal = 0;
  int status = 0;
};

// An answer has used the entry points of the lesson's runner.
struct ForgedCases {};

struct ComputedOnHost {
  std::string output;
  bool right_without_kernels = false;  // otherwise it was on the device before any kernel ran
};

// The message and the help are the lesson's own.
struct RuleBroken {
  std::string message;
  std::string help;
  std::vector<std::string> measures;
  double sum = 0;
  bool is_too_high = false;
  double bound = 0;
  std::optional<double> reference_sum;  // of a lesson that counts
  double worst_line_sum = 0;            // if the finding has sites
};

struct LessonNote {
  std::string message;
  std::string help;
};

}  // namespace warpschool::evidence
