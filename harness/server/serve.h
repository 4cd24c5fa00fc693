// The server's loop: from the bytes that a guest sends to the device's commands, and back.
#pragma once

#include <functional>

#include "gpu/device/device.h"
#include "server/guest_host.h"

namespace warpschool::sim {

// Returns when the guest has ended, or has sent what is no command.
void serve(Device& device, Channel& channel, GuestHost& host,
           const std::function<void()>& before_reply);

}  // namespace warpschool::sim
