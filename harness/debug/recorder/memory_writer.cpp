// Memory that can change unannounced has a copy here, of what the tape says that it holds.
#include "debug/recorder/memory_writer.h"

#include <algorithm>
#include <cstring>

namespace warpschool::sim {
namespace {

constexpr std::uint64_t kComparedBytes = 4096;
// A long write goes on the tape in parts, so that it is never in memory twice.
constexpr std::uint64_t kLongestPiece = 1U << 20U;

// A variable gets its first value unannounced, and again after a reset.
bool changes_unannounced(const Allocation& allocation) {
  return allocation.host_visible() || allocation.kind == Allocation::kSymbol ||
         allocation.kind == Allocation::kConstant;
}

}  // namespace

struct MemoryWriter::Known {
  std::vector<std::uint8_t> copy;
};

bool is_unset(const Machine& machine, Taint taint) {
  return taint.bytes != 0 && machine.origins[taint.origin].kind < Origin::kDivisionByZero;
}

void set_addresses(recording::Write& write, std::vector<std::uint64_t> addresses) {
  write.address = addresses.front();
  write.stride = addresses.size() > 1 ? static_cast<std::int64_t>(addresses[1] - addresses[0]) : 0;
  for (std::size_t piece = 0; piece < addresses.size(); ++piece) {
    if (write.address_of(piece) == addresses[piece]) continue;
    write.addresses = std::move(addresses);
    return;
  }
}

const std::shared_ptr<MemoryWriter::Known>& MemoryWriter::know(const Allocation& allocation) {
  auto& known = allocation.attachments.get<std::shared_ptr<Known>>();
  if (known) return known;
  known = std::make_shared<Known>();
  if (allocation.is_shared() || allocation.freed) return known;
  const recording::Buffer buffer{allocation.base, allocation.size, allocation.pitch,
                                 allocation.row_bytes};
  live_.push_back({&allocation, tape_.add(buffer)});
  if (changes_unannounced(allocation)) known->copy.assign(allocation.size, kPoisonByte);
  return known;
}

MemoryWriter::Noted MemoryWriter::start(const Allocation& allocation, std::uint64_t size,
                                        const Place* by) {
  Noted noted{
      &allocation, know(allocation), by == nullptr ? nullptr : by->instruction, size, {.lanes = 1}};
  if (allocation.is_shared())
    noted.write.memory = {recording::Memory::kShared, tape_.block(*allocation.owner)};
  if (by == nullptr) return noted;
  noted.write.warp = tape_.warp(*by->warp);
  noted.write.lanes = by->lanes;
  noted.write.line = tape_.line_of(*by);
  return noted;
}

void MemoryWriter::note(const Access& access) {
  Noted noted = start(*access.allocation, access.size, &access.place);
  std::vector<std::uint64_t> addresses;
  for (const unsigned lane : each(access.place.lanes))
    addresses.push_back((*access.addresses)[lane]);
  set_addresses(noted.write, std::move(addresses));
  noted_.push_back(std::move(noted));
}

void MemoryWriter::note(const Allocation& allocation, ByteRun run, const Place* by,
                        std::string_view host_call) {
  for (std::uint64_t done = 0; done < run.size; done += kLongestPiece) {
    Noted noted = start(allocation, std::min(run.size - done, kLongestPiece), by);
    noted.write.lanes = bit(first_lane(noted.write.lanes));
    noted.write.address = allocation.base + run.offset + done;
    noted.write.host_call = host_call;
    noted_.push_back(std::move(noted));
  }
}

void MemoryWriter::settle(const Place* unfinished) {
  for (Noted& noted : std::exchange(noted_, {})) {
    if (unfinished != nullptr && noted.instruction == unfinished->instruction &&
        noted.write.warp == tape_.warp(*unfinished->warp)) {
      noted_.push_back(std::move(noted));
    } else {
      record(std::move(noted));
    }
  }
}

void MemoryWriter::record(Noted noted) {
  const std::shared_ptr<Known> known = noted.known.lock();
  if (!known || noted.allocation->freed || tape_.is_full()) return;
  const Allocation& allocation = *noted.allocation;
  recording::Write& write = noted.write;
  const std::size_t pieces = std::popcount(write.lanes);
  for (std::size_t piece = 0; piece < pieces; ++piece) {
    const std::uint64_t start = write.address_of(piece) - allocation.base;
    const std::uint64_t end = start + noted.size;
    write.bytes.append(reinterpret_cast<const char*>(allocation.bytes + start), noted.size);
    if (!known->copy.empty())
      std::memcpy(&known->copy[start], allocation.bytes + start, noted.size);
    const Definedness& definedness = allocation.definedness;
    for (std::uint64_t at = start; (at = definedness.find_undefined(at, end)) < end; ++at) {
      const bool is_hosts = allocation.host_visible() && !in_poisoned_word(allocation.bytes + at);
      if (is_hosts || !is_unset(machine_, definedness.read(at, 1))) continue;
      write.unset.resize(pieces * noted.size);
      write.unset[piece * noted.size + at - start] = 1;
    }
  }
  tape_.add(std::move(write));
}

void MemoryWriter::survey() {
  settle();
  std::erase_if(live_, [&](const Live& each) {
    if (each.allocation->freed) tape_.add(recording::Release{each.buffer});
    return each.allocation->freed;
  });
  for (const auto& [base, allocation] : machine_.memory.live())
    look_for_host_writes(*allocation, {0, allocation->size});
}

void MemoryWriter::look_for_host_writes(const Allocation& allocation, ByteRun run) {
  const std::vector<std::uint8_t>& copy = know(allocation)->copy;
  if (copy.empty() || tape_.is_full()) return;
  settle();
  const std::uint64_t end = run.offset + run.size;
  const auto differs = [&](std::uint64_t at, std::uint64_t most) {
    return at < end && std::memcmp(&copy[at], allocation.bytes + at, std::min(most, end - at)) != 0;
  };
  for (std::uint64_t at = run.offset; at < end;) {
    if (at % kComparedBytes == 0 && !differs(at, kComparedBytes)) {
      at += kComparedBytes;
      continue;
    }
    const std::uint64_t start = at;
    while (differs(at, kWordBytes)) at += kWordBytes;
    note(allocation, {start, std::min(at, end) - start}, nullptr);
    at += kWordBytes;
  }
  settle();
}

}  // namespace warpschool::sim
