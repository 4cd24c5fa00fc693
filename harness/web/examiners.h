// Keeps Examiners between jobs, as each has built and run a lesson's reference. A save then costs
// only the answer's own build, whoever saves. One job at a time uses each.
#pragma once

#include <functional>
#include <list>
#include <mutex>

#include "judge/examiner.h"
#include "web/catalogue.h"
#include "web/room_policy.h"

namespace warpschool::web {

class Examiners {
 public:
  Examiners(const Toolchain& toolchain, Device device, std::uint64_t seed, const RoomPolicy& policy)
      : toolchain_(toolchain), device_(std::move(device)), seed_(seed), policy_(policy) {}

  [[nodiscard]] const Toolchain& toolchain() const { return toolchain_; }
  [[nodiscard]] const Device& device() const { return device_; }

  void lend(const Offer& offer, const std::function<void(Examiner&)>& use);

 private:
  struct Kept {
    Offer offer;
    std::unique_ptr<Examiner> examiner;
  };

  Kept take(const Offer& offer);
  void put_back(Kept kept);

  const Toolchain& toolchain_;
  Device device_;
  std::uint64_t seed_;
  RoomPolicy policy_;
  std::mutex mutex_;
  std::list<Kept> idle_;  // the last used comes first
};

}  // namespace warpschool::web
