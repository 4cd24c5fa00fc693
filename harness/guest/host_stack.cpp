// A frame starts with a magic word and a pointer to its description, and its first shadow byte has
// a mark until the function returns. The comment at the top of GCC's asan.cc gives the format.
#include "guest/host_stack.h"

#include <pthread.h>
#include <sys/mman.h>

#include <sstream>
#include <utility>

#include "guest/host_memory.h"
#include "schema/processes.h"

namespace warpschool::guest {
namespace {

constexpr std::uint64_t kBytesPerShadowByte = 8;
constexpr std::uint64_t kShadowBytes = (std::uint64_t{1} << 47U) / kBytesPerShadowByte;
constexpr std::uint64_t kShadowPiece = 1U << 20U;
constexpr std::uint8_t kFrameStartMark = 0xf1;
constexpr std::uint64_t kFrameMagic = 0x41b58ab3;

struct FrameStart {
  std::uint64_t magic;
  const char* description;
};

bool are_frames_described = false;

Address shadow_of(Address address) { return kStackShadowBase + address / kBytesPerShadowByte; }

answer::Range find_own_stack() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return {};
  void* low = nullptr;
  std::size_t size = 0;
  pthread_attr_getstack(&attributes, &low, &size);
  pthread_attr_destroy(&attributes);
  return {address_of(low), address_of(low) + size};
}

// A description is a count, and then for each variable its offset, its size, the length of its
// name, and `name:line`.
std::optional<HostBlock> variable_in_frame(const FrameStart& frame, Address address) {
  std::istringstream text(frame.description);
  std::size_t length = 0;
  text >> length;
  HostBlock variable{.serial = address_of(frame.description), .region = HostRegion::kStack};
  while (text >> variable.base >> variable.size >> length) {
    variable.base += address_of(&frame);
    variable.name.resize(length);
    text.ignore().read(variable.name.data(), static_cast<std::streamsize>(length));
    variable.name.resize(std::min(length, variable.name.rfind(':')));
    if (address - variable.base < variable.size) return variable;
  }
  return std::nullopt;
}

}  // namespace

bool is_on_own_stack(Address address) {
  thread_local const answer::Range kStack = find_own_stack();
  return address >= kStack.start && address < kStack.end;
}

// The first thread's shadow is mapped at once, in case the program handles faults itself.
void expect_described_frames() {
  if (std::exchange(are_frames_described, true)) return;
  const Address top = shadow_of(address_of(__builtin_frame_address(0)));
  for (const Address piece : {top - kShadowPiece, top, top + kShadowPiece}) map_stack_shadow(piece);
}

bool map_stack_shadow(Address faulted_at) {
  if (faulted_at - kStackShadowBase >= kShadowBytes) return false;
  // Without MAP_FIXED, so that a piece which another thread has just mapped keeps its marks.
  void* wanted = reinterpret_cast<void*>(faulted_at / kShadowPiece * kShadowPiece);
  void* mapped =
      mmap(wanted, kShadowPiece, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped != wanted && mapped != MAP_FAILED) munmap(mapped, kShadowPiece);
  return mapped != MAP_FAILED;
}

// A frame that an exception left keeps its marks. So all frames are asked, and the variable that
// leaves most room is believed.
std::optional<HostBlock> local_variable_at(Address address) {
  const Address innermost = address_of(__builtin_frame_address(0));
  if (!are_frames_described || !is_on_own_stack(address) || !is_on_own_stack(innermost)) return {};
  std::optional<HostBlock> best;
  for (Address at = innermost; at < address; at += kBytesPerShadowByte) {
    if (*reinterpret_cast<const std::uint8_t*>(shadow_of(at)) != kFrameStartMark) continue;
    const auto& frame = *reinterpret_cast<const FrameStart*>(at);
    if (frame.magic != kFrameMagic ||
        host_region_of(address_of(frame.description)) != HostRegion::kStatic)
      continue;
    const std::optional<HostBlock> found = variable_in_frame(frame, address);
    if (found && (!best || found->base + found->size > best->base + best->size)) best = found;
  }
  return best;
}

}  // namespace warpschool::guest
