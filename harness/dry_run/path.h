// A path in a buffer of fixed size, since a signal handler cannot allocate.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "dry_run/report.h"

namespace warpschool::dry_run {

class Path {
 public:
  // Less than PATH_MAX, as the handler keeps several on a stack that may be small.
  static constexpr std::size_t kCapacity = 1024;

  Path() = default;
  explicit Path(std::string_view text) { add(text); }

  const char* c_str() const { return text_; }
  std::string_view view() const { return {text_, size_}; }
  std::size_t size() const { return size_; }

  Path& add(std::string_view more) {
    if (size_ + more.size() >= kCapacity) stop(Cause::kLongPath);
    std::memcpy(text_ + size_, more.data(), more.size());
    return cut_to(size_ + more.size());
  }

  Path& add_number(std::uint64_t number) {
    if (number >= 10) add_number(number / 10);
    return add({&"0123456789"[number % 10], 1});
  }

  Path& cut_to(std::size_t size) {
    size_ = size;
    text_[size] = 0;
    return *this;
  }

 private:
  char text_[kCapacity] = {};
  std::size_t size_ = 0;
};

}  // namespace warpschool::dry_run
