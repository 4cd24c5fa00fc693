// Keeps track of the memory that lacks what an unrun launch should have written, and of where that
// lack has spread.
#pragma once

#include <algorithm>
#include <set>
#include <span>

#include "gpu/vm/memory.h"

namespace warpschool::sim {

class IncompleteData {
 public:
  [[nodiscard]] bool is_in(std::span<const Allocation* const> allocations) const {
    return std::ranges::any_of(allocations,
                               [this](const Allocation* each) { return lacking_.contains(each); });
  }

  // How often the host may have chosen its next launches by a count or a flag that is wrong.
  [[nodiscard]] std::uint64_t wrong_decisions() const { return wrong_decisions_; }

  void add(const Allocation* allocation) {
    if (allocation == nullptr) return;
    lacking_.insert(allocation);
    // The host reads such memory unseen.
    if (allocation->host_visible()) note_download(allocation->size);
  }

  // A side in pageable host memory is null. A memset has no source, and is no upload.
  void note_copy(const Allocation* target, const Allocation* source, std::uint64_t bytes,
                 bool is_upload) {
    const bool lacks = is_upload ? has_reached_host_ : lacking_.contains(source);
    if (lacks && target == nullptr) note_download(bytes);
    if (lacks) return add(target);
    if (target != nullptr && bytes == target->size) lacking_.erase(target);
  }

 private:
  // More than this is taken for results, which the host only checks or saves.
  static constexpr std::uint64_t kLargestDecision = 256;

  void note_download(std::uint64_t bytes) {
    has_reached_host_ = true;
    wrong_decisions_ += bytes <= kLargestDecision ? 1 : 0;
  }

  std::set<const Allocation*> lacking_;
  bool has_reached_host_ = false;
  std::uint64_t wrong_decisions_ = 0;
};

}  // namespace warpschool::sim
