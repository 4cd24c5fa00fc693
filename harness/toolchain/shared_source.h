// Hands the device's preprocessed source from a debug build to an optimised build of the same file
// that runs beside it.
#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

namespace warpschool {

class SharedSource {
 public:
  // Nothing says that the other build must preprocess the file itself.
  void offer(std::optional<std::string> text) {
    const std::lock_guard lock(mutex_);
    text_ = std::move(text);
    is_settled_ = true;
    settled_.notify_all();
  }

  // A debug build that comes from the cache makes no offer, so the wait is short.
  std::optional<std::string> take() {
    std::unique_lock lock(mutex_);
    settled_.wait_for(lock, std::chrono::milliseconds(500), [this] { return is_settled_; });
    return std::exchange(text_, std::nullopt);
  }

 private:
  std::mutex mutex_;
  std::condition_variable settled_;
  bool is_settled_ = false;
  std::optional<std::string> text_;
};

}  // namespace warpschool
