// schema/reply.h says what each question is answered with.
#include "server/guest_host.h"

#include <algorithm>

#include "schema/codec.h"

namespace warpschool::sim {

bool GuestHost::notify(const DeviceMessage& question) {
  if (is_listening_) channel_.write_message(encode(question));
  return is_listening_;
}

template <class Answer>
Answer GuestHost::ask(const DeviceMessage& question) {
  constexpr std::size_t kLongestAnswer = (kDeepestTrace + 1) * sizeof(Address);
  if (!notify(question)) return {};
  const std::optional<Answer> answer = decode<Answer>(channel_.read_message(kLongestAnswer));
  if (!answer) throw ChannelClosed();
  return *answer;
}

HostMemory GuestHost::describe(Address address) {
  return ask<HostMemory>(question::Describe{address});
}

HostRegion GuestHost::region_of(Address address) {
  return std::min(ask<HostRegion>(question::Region{address}), HostRegion::kOther);
}

HostTrace GuestHost::trace() { return ask<HostTrace>(question::Trace{}); }

void GuestHost::read(Address from, std::span<std::uint8_t> into) {
  if (notify(question::Read{from, into.size()})) return channel_.read(into.data(), into.size());
  std::ranges::fill(into, 0);
}

void GuestHost::write(Address to, std::span<const std::uint8_t> from) {
  if (notify(question::Write{to, from.size()})) channel_.write(from.data(), from.size());
}

Host::Mapping GuestHost::map(Address wanted, std::uint64_t size) {
  const std::optional<std::uint64_t> offset = shared_.take(size);
  if (!offset) return {};
  const auto address = ask<Address>(question::Map{wanted, *offset, size});
  if (address != 0) return {address, shared_.start() + *offset};
  shared_.give_back(*offset, size);
  return {};
}

void GuestHost::unmap(const Mapping& mapping, std::uint64_t size) {
  notify(question::Unmap{mapping.address, size});
  shared_.give_back(mapping.bytes - shared_.start(), size);
}

void GuestHost::print(std::string_view text) { notify(question::Print{std::string(text)}); }

}  // namespace warpschool::sim
