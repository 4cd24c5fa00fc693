// Progress is one line of standard error, which appears only once the guest has waited a second.
#include "server/process_platform.h"

#include <fmt/format.h>

#include <utility>

#include "server/workers.h"

namespace warpschool::sim {

SourceKind ProcessPlatform::source_kind(std::string_view path) {
  return classify_source(path, toolkit_include_);
}

void ProcessPlatform::show_progress(const Grid& grid, std::uint64_t blocks_done) {
  if (!shows_progress_) return;
  if (!next_drawing_) next_drawing_ = Clock::now() + std::chrono::seconds(1);
  if (Clock::now() < *next_drawing_) return;
  next_drawing_ = Clock::now() + std::chrono::milliseconds(250);
  has_drawn_ = true;
  fmt::print(stderr, "\r\033[Ksimulating {:.40}: {} of {} blocks",
             plain_name(grid.launch->kernel->syntax->name), blocks_done,
             grid.launch->blocks.count());
}

void ProcessPlatform::clear_progress() {
  next_drawing_.reset();
  if (std::exchange(has_drawn_, false)) std::fputs("\r\033[K", stderr);
}

bool ProcessPlatform::run_in_parallel(Grid& grid, std::uint64_t count,
                                      const std::function<void(std::uint64_t)>& run_block) {
  // Registered memory is fetched from the guest, which only this process can ask.
  if (!grid.machine->pagers.empty()) return false;
  const auto isolate_worker = [this] {
    host_.set_listening(false);
    return shared_.make_private();
  };
  return run_on_workers(grid, count, run_block, isolate_worker);
}

}  // namespace warpschool::sim
