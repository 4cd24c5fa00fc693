// One source file to one object file.
#pragma once

#include <string>

#include <optional>
#include "os/files.h"
#include "os/process.h"
#include "schema/judge_evidence.h"
#include "toolchain/flags.h"
#include "toolchain/toolchain.h"

namespace warpschool {

class SharedSource;

// A compiler's call, not yet made.
struct Compilation {
  Command command;
  fs::path source;  // as the compiler is given it
  fs::path object;
  fs::path cache;
  std::string tools;  // see state_of_tools()
  bool allows_short_cuts = false;
  bool needs_only_ptx = false;            // `object` may then be that text alone
  SharedSource* shared_source = nullptr;  // offered by a whole build, and taken by one for PTX
};

// The result of a call of a compiler or linker.
struct Built {
  fs::path file;
  bool succeeded = false;
  std::string log;
  Strings included;      // real paths of the other files that were read, for a lesson's file
  Strings header_files;  // those that nvcc has every file start with, if they are known
  std::optional<evidence::BuildLimit> limit;  // that stopped it
};

struct LessonFile {
  fs::path origin;  // its extension chooses between nvcc and the host compiler
  std::string text;
  bool with_blanks = false;
  Strings nvcc_flags;
};

// Compiles a copy called `name` in `scratch`, under limits, and notes every file that is included.
Compilation lesson_compilation(const Toolchain& toolchain, const Scratch& scratch,
                               const std::string& name, const LessonFile& file,
                               const Target& target);

// Compiles one of a whole program's files from the working folder, where its options apply.
Compilation program_compilation(const Toolchain& toolchain, const Scratch& scratch,
                                const fs::path& source, int index, const Flags& flags,
                                const Target& target);

Built compile(const Compilation& compilation);

// As tool_command(), under a compiler's limits on time, memory and output.
Command compiler_command(Strings arguments, const Scratch& scratch);

// Whether a tool failed with one of these phrases in a line of its own, and not of quoted source.
bool failed_saying(const Outcome& outcome, const Strings& phrases);
bool ran_out_of_memory(const Outcome& outcome);

// For a cache's key: differs after a change to the harness, to the compilers, or to the variables
// that they obey.
std::string state_of_tools(const Toolchain& toolchain);

// nvcc with its host compiler and the options that choose `target`'s architecture.
Strings nvcc_call(const Toolchain& toolchain, const Scratch& scratch, const Target& target);

}  // namespace warpschool
