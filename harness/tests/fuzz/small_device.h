// A device for the fuzzer, on which nothing takes long.
#pragma once

#include "gpu/device/device.h"
#include "tests/fuzz/target.h"
#include "tests/test_host.h"

namespace warpschool::fuzz {

class SmallDevice : sim::Platform {
 public:
  explicit SmallDevice(DeviceConfig config)
      : device_({}, with_small_limits(std::move(config)), host_, *this, [](const Record& record) {
          require(decode<Record>(encode(record)).has_value(), "every record can be read");
        }) {}

  DeviceReply send(command::Any body, ApiCall call = {}) {
    return device_.execute({std::move(body), std::move(call)});
  }

 private:
  static constexpr unsigned kMostTurns = 300;

  static DeviceConfig with_small_limits(DeviceConfig config) {
    config.limits = {.instructions = 20'000, .mebibytes = 1, .threads = 4096, .call_depth = 8};
    return config;
  }

  bool is_time_up() override { return ++turns_ > kMostTurns; }

  testing::TestHost host_;
  unsigned turns_ = 0;
  sim::Device device_;
};

}  // namespace warpschool::fuzz
