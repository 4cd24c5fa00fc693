// Children: their limits hold, and none outlives its run.
#include <csignal>

#include "runner/input_copy.h"
#include "tests/catch.h"
#include "tests/support.h"

namespace warpschool::testing {
namespace {

Command shell(const std::string& script) { return {.arguments = {"sh", "-c", script}}; }

TEST_CASE("a child's status and output are kept, and one that cannot start is an error") {
  const Outcome outcome = run_process(shell("echo out; echo err >&2; exit 3"));
  CHECK(outcome.status == 3);
  CHECK(outcome.output == "out\nerr\n");
  CHECK(contains(error_from([] { run_process({.arguments = {"/absent"}}); }), "cannot start"));
}

TEST_CASE("a child that ignores the end of its time is killed, with what it started") {
  Command command = shell("trap '' TERM; sleep 60 & echo $!; wait");
  command.seconds = 0.2;
  command.time_is_up_signal = SIGTERM;
  const Outcome outcome = run_process(command);
  CHECK(outcome.timed_out);
  CHECK(outcome.signal == SIGKILL);
  CHECK(ends_soon(std::string(trim(outcome.output))));
}

TEST_CASE("a confined child can neither leave its group nor start another") {
  Command command = shell("setsid true && echo left");
  CHECK(contains(run_process(command).output, "left"));
  command.confinement.stay_in_group = true;
  CHECK_FALSE(contains(run_process(command).output, "left"));

  command = shell("(echo started) & wait");
  command.confinement.no_children = true;
  CHECK_FALSE(contains(run_process(command).output, "started"));
}

TEST_CASE("a companion is told when the child has ended, and its own end stops the child") {
  const Scratch folder;
  Command child = shell("until test -e ready; do sleep 0.01; done");
  Command helper = shell("trap 'echo told; exit 0' HUP; : >ready; while :; do sleep 0.01; done");
  child.folder = helper.folder = folder.path();
  const Outcome served = run_process(child, Companion{helper, SIGHUP});
  CHECK(served.output == "told\n");
  CHECK_FALSE(served.companion_failure);

  const Outcome deserted = run_process(shell("exec sleep 60"), Companion{shell("exit 3")});
  CHECK(deserted.signal == SIGKILL);
  CHECK(deserted.companion_failure.value().status == 3);
}

TEST_CASE("a flood is stopped, and only its start is kept") {
  const Outcome outcome =
      run_process({.arguments = {"yes"}, .kept_bytes = 4, .flood_bytes = 100000});
  CHECK(outcome.flooded);
  CHECK(outcome.output == "y\ny\n");
}

TEST_CASE("two children in turn read the same input") {
  const Scratch scratch;
  const std::string text(200000, 'x');
  write_file(scratch.path() / "typed", text);
  const Descriptor own_input(dup(STDIN_FILENO));
  const Descriptor typed(open((scratch.path() / "typed").c_str(), O_RDONLY));
  dup2(typed.get(), STDIN_FILENO);
  InputCopy copy(scratch.path() / "copy");
  const Outcome first = run_process({.arguments = {"cat"}, .input = copy.live()});
  const Outcome second = run_process({.arguments = {"cat"}, .input = copy.replay()});
  dup2(own_input.get(), STDIN_FILENO);
  CHECK(first.output.size() == text.size());
  CHECK(second.output.size() == text.size());
}

}  // namespace
}  // namespace warpschool::testing
