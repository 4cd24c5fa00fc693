// Makes a program's second run a dry run: it behaves as the program expects, and changes nothing
// outside. The work is done in the program's process, by the library in harness/dry_run/.
#pragma once

#include <string>
#include <vector>

#include "os/process.h"
#include "os/scratch.h"
#include "schema/diagnosis.h"
#include "toolchain/layout.h"

namespace warpschool {

// Serves one run. Make it just before the first, real run: files that change from then on are taken
// for that run's work.
class DryRun {
 public:
  explicit DryRun(const Layout& layout);

  // The same command as a dry run. Its program must be dynamically linked.
  Command adjust(Command command) const;

  // Takes the findings of run_program. If the run was cut short, or failed on files that a
  // successful first run had changed, its failure gives way to an `unsupported` finding that says
  // why. Returns whether it did.
  bool explain_end(std::vector<Diagnosis>& findings, bool first_run_succeeded) const;

 private:
  std::string read_message(const char* link) const;
  std::string why_cut_short(const std::vector<Diagnosis>& findings, bool first_run_succeeded) const;

  Scratch scratch_;
  fs::path library_;
};

}  // namespace warpschool
