// Words what stops a file before it runs: its text, the compilers and the linker.
#include "report/wording/writer.h"

namespace warpschool::wording {

void write(Writer& out, const evidence::Blank& found) {
  out.headline("a blank is left to fill in");
  if (!found.todo.empty()) out.remark("TODO", "{}", found.todo);
}

void write(Writer& out, const evidence::ZeroBytes& found) {
  out.headline("{} holds zero bytes, as UTF-16 does that is damaged or has no byte-order mark",
               found.file);
  out.help("save it as UTF-8");
}

void write(Writer& out, const evidence::ForbiddenInclude& found) {
  out.headline("the answer includes {}", found.path);
  out.help("an answer is one file, with standard and CUDA headers only");
}

void write(Writer& out, const evidence::CompilerError& found) {
  out.headline("{}", found.text.empty() ? "the compiler failed without a message" : found.text);
  for (const std::string& detail : found.details) out.note("{}", detail);
  if (!found.lookalike.empty()) {
    out.help("this line has {}, as pasted text may; type it again", found.lookalike);
  }
  if (!found.raised_in.empty()) out.note("raised in {}", found.raised_in);
}

void write(Writer& out, const evidence::PtxasError& found) {
  out.headline("no GPU code can be made of this file: {}", found.text);
  out.note(
      "that is from ptxas, the last step of nvcc, which knows a GPU's instructions and limits");
}

void write(Writer& out, const evidence::BuildLimit& found) {
  const auto expands_past = [&](const char* unit) {
    out.headline("the source expands past the limit of {} {}", found.value, unit);
    out.help("look for macros or includes that multiply one another");
  };
  switch (found.kind) {
    case evidence::BuildLimit::kCompilerSeconds:
      return out.headline("compiling did not end within {} seconds", found.value);
    case evidence::BuildLimit::kCompilerGibibytes:
      return out.headline("the compiler ran out of memory; its limit is {} GiB", found.value);
    case evidence::BuildLimit::kMessageBytes:
      return out.headline("the compiler's messages are longer than {} bytes", found.value);
    case evidence::BuildLimit::kPreprocessorSeconds:
      return expands_past("seconds of preprocessing");
    case evidence::BuildLimit::kPreprocessorMebibytes:
      return expands_past("MiB of memory for preprocessing");
    case evidence::BuildLimit::kPreprocessedMebibytes:
      return expands_past("MiB with its headers");
    case evidence::BuildLimit::kExpandedMebibytes:
      return expands_past("MiB of code made by macros");
  }
}

void write(Writer& out, const evidence::UndefinedSymbols& found) {
  if (out.is(FindingId::kUnsupported)) {
    out.headline("the simulator does not have `{}`", join(found.names, "`, `"));
  } else {
    out.headline("`{}` is used but never defined", join(found.names, "`, `"));
  }
}

void write(Writer& out, const evidence::MissingLibraryHeader& found) {
  out.headline("`{}` belongs to a library of NVIDIA's that this toolkit lacks", found.header);
}

}  // namespace warpschool::wording
