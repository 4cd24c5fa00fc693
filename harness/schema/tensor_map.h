// What the 128 opaque bytes of a CUtensorMap hold here. The guest fills them in, as
// cuTensorMapEncodeTiled's manual describes, and a kernel hands them to the device, which distrusts
// them.
#pragma once

#include <array>
#include <cstdint>

namespace warpschool {

struct TensorMap {
  static constexpr unsigned kMostDimensions = 5;
  static constexpr unsigned kLargestBox = 256;
  static constexpr std::uint64_t kMark = 0x7465'6e73'6f72'6d70;
  // The first ten of CUtensorMapDataType.
  enum Element : std::uint8_t { kU8, kU16, kU32, kS32, kU64, kS64, kF16, kF32, kF64, kBf16 };

  std::uint64_t mark = kMark;
  std::uint64_t base = 0;
  std::array<std::uint64_t, kMostDimensions> sizes{};    // in elements, innermost first
  std::array<std::uint64_t, kMostDimensions> strides{};  // in bytes
  std::array<std::uint16_t, kMostDimensions> box{};
  std::array<std::uint8_t, kMostDimensions> steps{};  // the box takes every so many elements
  std::uint8_t dimensions = 0;
  Element element = kU8;
  std::uint8_t swizzle = 0;  // its span in bytes: 0, 32, 64 or 128
  std::uint8_t fills_with_nan = 0;

  [[nodiscard]] unsigned element_bytes() const {
    return std::array{1, 2, 4, 4, 8, 8, 2, 4, 8, 2}[element];
  }
};
static_assert(sizeof(TensorMap) <= 128);

// Where the 16-byte piece that would lie at this address of shared memory does lie. The piece's
// number within its span is XORed with the number of its 128-byte line.
constexpr std::uint64_t swizzled(std::uint64_t address, unsigned span) {
  return span == 0 ? address : address ^ (address >> 7U & (span / 16 - 1)) << 4U;
}

}  // namespace warpschool
