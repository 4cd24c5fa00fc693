// The device's Host, where that is another process: each function is a question over the channel.
#pragma once

#include "gpu/vm/host.h"
#include "server/shared_memory.h"

namespace warpschool::sim {

class GuestHost : public Host {
 public:
  GuestHost(Channel& channel, SharedMemory& shared) : channel_(channel), shared_(shared) {}

  // While the guest is not listening, it has no memory and no place in its program.
  void set_listening(bool is_listening) { is_listening_ = is_listening; }

  // Each throws ChannelClosed if the guest has ended, or answers nonsense.
  HostMemory describe(Address address) override;
  HostRegion region_of(Address address) override;
  HostTrace trace() override;
  void read(Address from, std::span<std::uint8_t> into) override;
  void write(Address to, std::span<const std::uint8_t> from) override;
  Mapping map(Address wanted, std::uint64_t size) override;
  void unmap(const Mapping& mapping, std::uint64_t size) override;
  void print(std::string_view text) override;

 private:
  // Returns false if nobody is listening.
  bool notify(const DeviceMessage& question);
  template <class Answer>
  Answer ask(const DeviceMessage& question);

  Channel& channel_;
  SharedMemory& shared_;
  bool is_listening_ = false;
};

}  // namespace warpschool::sim
