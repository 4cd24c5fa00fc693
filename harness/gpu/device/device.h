// The simulated GPU, as an object that takes commands. docs/architecture.md describes it.
//
// It acts only when it is called, so a run is a function of its commands and its seed.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "gpu/vm/host.h"
#include "schema/config.h"
#include "schema/record.h"

namespace warpschool::sim {

struct DeviceState;

class Device {
 public:
  // `sink` takes all that is found and counted.
  Device(Card card, DeviceConfig config, Host& host, Platform& platform,
         std::function<void(const Record&)> sink);
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device();

  // Takes any command. Work is only queued, until a command needs its outcome.
  DeviceReply execute(const DeviceCommand& command);

  // Runs about `budget` warp instructions of the work that is ready. Host functions whose turn has
  // come are in the next reply.
  void advance(std::uint64_t budget = UINT64_MAX);

  // How many operations are queued or running.
  [[nodiscard]] std::size_t backlog() const;

 private:
  std::unique_ptr<DeviceState> state_;
};

}  // namespace warpschool::sim
