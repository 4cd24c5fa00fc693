// The device's Platform in a process of its own: files, the time limit, the terminal and cores.
#pragma once

#include <chrono>
#include <csignal>

#include "schema/config.h"
#include "server/guest_host.h"

namespace warpschool::sim {

class ProcessPlatform : public Platform {
 public:
  ProcessPlatform(const DeviceConfig& config, GuestHost& host, SharedMemory& shared)
      : toolkit_include_(config.toolkit_include),
        shows_progress_(config.shows_progress),
        host_(host),
        shared_(shared) {}

  // Safe in a signal handler.
  static void note_time_is_up() { time_is_up_ = 1; }
  void clear_progress();

  SourceKind source_kind(std::string_view path) override;
  bool is_time_up() override { return time_is_up_ != 0; }
  void show_progress(const Grid& grid, std::uint64_t blocks_done) override;
  bool run_in_parallel(Grid& grid, std::uint64_t count,
                       const std::function<void(std::uint64_t)>& run_block) override;

 private:
  using Clock = std::chrono::steady_clock;

  static inline volatile std::sig_atomic_t time_is_up_ = 0;

  std::string toolkit_include_;
  bool shows_progress_;
  GuestHost& host_;
  SharedMemory& shared_;
  std::optional<Clock::time_point> next_drawing_;
  bool has_drawn_ = false;
};

}  // namespace warpschool::sim
