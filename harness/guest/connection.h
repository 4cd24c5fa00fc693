// The guest's end of the channel: sends commands, and answers the device's questions about its
// memory.
#pragma once

#include <map>
#include <optional>

#include "schema/channel.h"
#include "schema/command.h"
#include "schema/reply.h"

namespace warpschool::guest {

class Connection {
 public:
  // Ends the process if it has no server, or if another process has taken that.
  void post(const DeviceCommand& command);
  DeviceReply exchange(const DeviceCommand& command);

  [[nodiscard]] bool is_open() const { return channel_.has_value(); }
  // For the child of a fork, whose parent goes on with the channel.
  void abandon() { channel_.reset(); }

  // The end of each piece of pinned, managed or registered memory, by its start.
  std::map<Address, Address> shared_ranges;
  // Set if a copy has met memory that this process cannot touch.
  std::optional<command::HostCrashed> bad_copy;

 private:
  void open();
  void write(Delivery delivery, const DeviceCommand& command);
  template <class Answer>
  void reply_with(const Answer& answer);
  void answer(const DeviceMessage& message);
  void send_bytes(const question::Read& read);
  void receive_bytes(const question::Write& write);
  Address map(const question::Map& map);

  std::optional<Channel> channel_;
  std::string buffer_;
};

}  // namespace warpschool::guest
