// The guest listens for the device's questions only while it waits for a reply. So work runs only
// then, and never for a command that was posted.
#include "server/serve.h"

namespace warpschool::sim {
namespace {

// As on a GPU, a host that issues work and never waits is held back at some point.
constexpr std::size_t kLongestBacklog = 1024;
// A debug build of all of Thrust is a tenth of this.
constexpr std::size_t kLongestCommand = 1U << 29U;

struct Incoming {
  Delivery delivery = Delivery::kPosted;
  std::optional<DeviceCommand> command;
};

std::optional<Incoming> receive(Channel& channel) try {
  Incoming incoming;
  channel.read(&incoming.delivery, sizeof incoming.delivery);
  incoming.command = decode<DeviceCommand>(channel.read_message(kLongestCommand));
  return incoming;
} catch (const ChannelClosed&) {
  return std::nullopt;
}

}  // namespace

void serve(Device& device, Channel& channel, GuestHost& host,
           const std::function<void()>& before_reply) try {
  while (const std::optional<Incoming> incoming = receive(channel)) {
    if (!incoming->command) return;
    const bool wants_reply = incoming->delivery == Delivery::kWantsReply;
    host.set_listening(wants_reply);
    if (wants_reply && device.backlog() >= kLongestBacklog) device.advance();
    const DeviceReply reply = device.execute(*incoming->command);
    host.set_listening(false);
    if (!wants_reply) continue;
    before_reply();
    channel.write_message(encode(DeviceMessage(reply)));
  }
  // It may have left without a word, by _exit.
  device.execute({command::HostExits{}, {.is_counted = false}});
} catch (const ChannelClosed&) {
  host.set_listening(false);
}

}  // namespace warpschool::sim
