// Sums up what each line's atomics and flag loads gave their threads. Where two runs in different
// orders disagree on a result, the lines whose digests differ are those that can have caused it.
#pragma once

#include <unordered_map>
#include <vector>

#include "gpu/checks/findings.h"

namespace warpschool::sim {

class OrderDigester : public Observer {
 public:
  [[nodiscard]] bool watches(Allocation::Kind kind) const override {
    return kind != Allocation::kConstant;
  }
  void on_access(const Access& access) override;

  // Returns the digests so far, in the order in which their lines first ran, and starts afresh.
  std::vector<OrderDigest> take();

 private:
  OrderDigest& digest_at(const Access& access);

  std::vector<OrderDigest> digests_;
  std::map<std::pair<SiteId, evidence::OrderDependent::Action>, std::size_t> positions_;
  std::unordered_map<std::uint64_t, std::uint64_t> writes_;  // strong ones so far, by address
};

}  // namespace warpschool::sim
