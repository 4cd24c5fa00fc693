// schema/reply.h lists the questions. The device is trusted here.
#include "guest/connection.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>

#include "guest/crashes.h"
#include "guest/host_memory.h"
#include "schema/codec.h"
#include "schema/processes.h"

namespace warpschool::guest {
namespace {

void* map_shared(Address wanted, std::uint64_t offset, std::uint64_t size) {
  void* start = mmap(reinterpret_cast<void*>(wanted), size, PROT_READ | PROT_WRITE, MAP_SHARED,
                     kSharedMemoryDescriptor, static_cast<off_t>(offset));
  return start == MAP_FAILED ? nullptr : start;
}

}  // namespace

void Connection::open() {
  auto* memory = static_cast<ChannelMemory*>(map_shared(0, 0, kChannelBytes));
  if (memory == nullptr) {
    std::fputs("This program was built for warpschool's simulator, and cannot reach it.\n", stderr);
    _exit(1);
  }
  if (memory->is_taken.exchange(1) != 0) {
    memory->has_other_guest = 1;
    _exit(1);
  }
  channel_.emplace(*memory, Channel::kGuest);
}

void Connection::write(Delivery delivery, const DeviceCommand& command) {
  if (!channel_) open();
  buffer_.clear();
  Encoder(buffer_).write(command);
  channel_->write(&delivery, sizeof delivery);
  channel_->write_message(buffer_);
  // A module or a test's output is large, and comes once.
  if (buffer_.size() <= kChannelBytes) return;
  buffer_.clear();
  buffer_.shrink_to_fit();
}

void Connection::post(const DeviceCommand& command) { write(Delivery::kPosted, command); }

DeviceReply Connection::exchange(const DeviceCommand& command) {
  write(Delivery::kWantsReply, command);
  for (;;) {
    DeviceMessage message = decode<DeviceMessage>(channel_->read_message(SIZE_MAX)).value();
    if (auto* reply = std::get_if<DeviceReply>(&message)) return std::move(*reply);
    answer(message);
  }
}

template <class Answer>
void Connection::reply_with(const Answer& answer) {
  channel_->write_message(encode(answer));
}

void Connection::answer(const DeviceMessage& message) {
  if (const auto* read = std::get_if<question::Read>(&message)) {
    send_bytes(*read);
  } else if (const auto* written = std::get_if<question::Write>(&message)) {
    receive_bytes(*written);
  } else if (const auto* describe = std::get_if<question::Describe>(&message)) {
    reply_with(describe_host_memory(describe->address));
  } else if (const auto* region = std::get_if<question::Region>(&message)) {
    reply_with(host_region_of(region->address));
  } else if (const auto* wanted = std::get_if<question::Map>(&message)) {
    reply_with(map(*wanted));
  } else if (const auto* unmap = std::get_if<question::Unmap>(&message)) {
    munmap(reinterpret_cast<void*>(unmap->address), unmap->size);
    shared_ranges.erase(unmap->address);
  } else if (const auto* print = std::get_if<question::Print>(&message)) {
    std::fwrite(print->text.data(), 1, print->text.size(), stdout);
  } else {
    reply_with(capture_trace());
  }
}

// A crash in the middle of a message could not be reported. So it is foreseen, the message is
// completed with filler, and the crash is reported after the command.
void Connection::send_bytes(const question::Read& read) {
  if (!bad_copy) bad_copy = probe(read.address, read.size, false);
  if (!bad_copy) return channel_->write(reinterpret_cast<const void*>(read.address), read.size);
  const std::array<char, 4096> filler{};
  for (std::uint64_t done = 0; done < read.size; done += filler.size())
    channel_->write(filler.data(), std::min<std::uint64_t>(filler.size(), read.size - done));
}

void Connection::receive_bytes(const question::Write& write) {
  if (!bad_copy) bad_copy = probe(write.address, write.size, true);
  if (!bad_copy) return channel_->read(reinterpret_cast<void*>(write.address), write.size);
  std::array<char, 4096> filler{};
  for (std::uint64_t done = 0; done < write.size; done += filler.size())
    channel_->read(filler.data(), std::min<std::uint64_t>(filler.size(), write.size - done));
}

Address Connection::map(const question::Map& map) {
  const Address start = address_of(map_shared(map.wanted, map.offset, map.size));
  if (start != 0) shared_ranges[start] = start + map.size;
  return start;
}

}  // namespace warpschool::guest
