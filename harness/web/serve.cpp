// Standard output gets one line, the host's link. What else there is to say goes to standard error.
#include "web/serve.h"

#include <poll.h>

#include "cli/common.h"
#include "os/cores.h"
#include "os/error.h"
#include "os/file_lock.h"
#include "toolchain/confinement.h"
#include "web/gate.h"

namespace warpschool::web {
namespace {

// A page that is still open finds the server only at the same port, so it is that if it can be.
constexpr std::uint16_t kUsualPort = 7432;
constexpr std::uint64_t kPortsTried = 1000;

Listener chosen_listener(const Arguments& arguments, const std::string& address) {
  const std::uint64_t port =
      arguments.has("--port") ? whole_number(arguments, "--port", 0) : kUsualPort;
  if (port > UINT16_MAX) throw Error("--port needs a number up to {}", UINT16_MAX);
  for (std::uint64_t next = port; next < port + (arguments.has("--port") ? 1 : kPortsTried);
       ++next) {
    if (Listener listener = listen_on(address, next); listener.port != 0) return listener;
  }
  throw Error("port {} is in use; give another with --port", port);
}

fs::path chosen_class_folder(const Arguments& arguments) {
  const fs::path folder = real_path(arguments.has("--folder") ? fs::path(arguments.get("--folder"))
                                                              : state_folder(".") / "class");
  if (fs::exists(folder) && !fs::exists(folder / "register.json") && !fs::is_empty(folder))
    throw Error("{} holds something else than a class; give --folder a new one",
                display_path(folder));
  return folder;
}

RoomOptions room_options(const Arguments& arguments, Toolchain& toolchain) {
  constexpr std::uint64_t kMostJobs = 1024;
  RoomOptions options{.device = chosen_device(arguments, toolchain),
                      .seed = chosen_seed(arguments)};
  if (!arguments.has("--class")) {
    if (arguments.has("--folder") || arguments.has("--jobs"))
      throw Error("--folder and --jobs go with --class");
    options.course = chosen_course(arguments, toolchain);
    return options;
  }
  options.course = trusted_course(arguments, toolchain);
  options.class_folder = chosen_class_folder(arguments);
  options.jobs = arguments.has("--jobs") ? std::min(whole_number(arguments, "--jobs", 1), kMostJobs)
                                         : usable_cores() + 1;
  if (const std::string reason = why_no_sandbox(); !reason.empty())
    throw Error("a class needs the sandbox, but {}", reason);
  use_sandbox(toolchain, {options.course / "solutions", options.class_folder});
  return options;
}

// It waits a moment, for a server that has just been killed.
Descriptor lock_class(const fs::path& folder) {
  std::optional<Descriptor> lock = lock_file(folder / "lock", std::chrono::seconds(2));
  if (!lock) throw Error("another server has the class in {}", display_path(folder));
  return std::move(*lock);
}

void wait_for_interrupt() {
  pollfd interrupt{interrupt_descriptor(), POLLIN};
  while (interrupt.revents == 0) poll(&interrupt, 1, -1);
}

}  // namespace

int serve(const Arguments& arguments) {
  Toolchain toolchain = find_toolchain();
  const std::string address = arguments.has("--listen") ? arguments.get("--listen") : "127.0.0.1";
  const Listener listener = chosen_listener(arguments, address);
  const Origins origins(address, listener.port, arguments.all("--url"));
  const RoomOptions options = room_options(arguments, toolchain);
  Room room(toolchain, options);
  const Descriptor lock = room.is_class() ? lock_class(options.class_folder) : Descriptor();
  Gate gate(room, origins);
  const HttpServer server(listener, [&](const Request& head) { return gate.admit(head); });
  print(stdout, fmt::format("{}?token={}\n", origins.urls().front(), gate.token()));
  if (room.is_class()) {
    print(stderr, fmt::format("That link is the instructor's; keep it to yourself.\n"
                              "Learners go to {} and give the code {}\n",
                              origins.urls().front(), room.people().settings().code));
  }
  if (isatty(STDERR_FILENO) != 0) print(stderr, "Open the link in a browser. Ctrl-C ends this.\n");
  wait_for_interrupt();
  return 0;
}

}  // namespace warpschool::web
