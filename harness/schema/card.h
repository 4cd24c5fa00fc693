// A graphics card as data: what it is called, what it runs, and how much fits on it.
//
// The limits are those that the CUDA C++ Programming Guide lists for each compute capability. The
// default card runs sm_80's instructions, and has the sizes and speeds of an H100.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

#include "schema/speeds.h"

namespace warpschool {

struct Dim {
  std::uint32_t x = 1;
  std::uint32_t y = 1;
  std::uint32_t z = 1;

  bool operator==(const Dim&) const = default;
  [[nodiscard]] std::uint64_t count() const { return std::uint64_t{x} * y * z; }
  [[nodiscard]] Dim position_of(std::uint64_t index) const {
    return {static_cast<std::uint32_t>(index % x), static_cast<std::uint32_t>(index / x % y),
            static_cast<std::uint32_t>(index / x / y)};
  }
};

// In blocks. The larger needs cudaFuncAttributeNonPortableClusterSizeAllowed.
inline constexpr unsigned kLargestPortableCluster = 8;
inline constexpr unsigned kLargestCluster = 16;

struct Card {
  static constexpr unsigned kWarp = 32;

  std::string name = "Warpschool simulator";
  unsigned architecture = 80;  // as in sm_80
  unsigned multiprocessors = 132;
  unsigned threads_per_block = 1024;
  unsigned threads_per_multiprocessor = 2048;
  unsigned blocks_per_multiprocessor = 32;
  Dim largest_block{1024, 1024, 64};
  Dim largest_grid{2'147'483'647, 65'535, 65'535};

  // Shared memory, in bytes.
  unsigned shared_per_block = 49'152;
  unsigned shared_per_block_opt_in = 232'448;
  unsigned shared_per_multiprocessor = 233'472;
  unsigned shared_reserved_per_block = 1024;  // by the driver
  unsigned shared_granule = 128;

  unsigned registers_per_multiprocessor = 65'536;
  Speeds speeds = speeds_of(KnownCard::kH100);

  // How many warps of a kernel its registers leave room for, by the rules of the toolkit's
  // cuda_occupancy.h: a thread's come in eights, and a warp lies in one quarter of the file.
  [[nodiscard]] unsigned warps_with(unsigned registers) const {
    const unsigned warps_registers = kWarp * ((std::max(registers, 1U) + 7) / 8 * 8);
    return registers_per_multiprocessor / 4 / warps_registers * 4;
  }

  // How many blocks of this shape one multiprocessor holds at once.
  [[nodiscard]] unsigned resident_blocks(std::uint64_t threads, std::uint64_t shared_bytes,
                                         unsigned registers = 0) const {
    if (threads == 0 || threads > threads_per_block) return 0;
    const std::uint64_t warps = (threads + kWarp - 1) / kWarp;
    const std::uint64_t granules = std::max<std::uint64_t>(
        1, (shared_bytes + shared_reserved_per_block + shared_granule - 1) / shared_granule);
    return std::min<std::uint64_t>(
        {blocks_per_multiprocessor, threads_per_multiprocessor / kWarp / warps,
         shared_per_multiprocessor / (granules * shared_granule), warps_with(registers) / warps});
  }
};

}  // namespace warpschool
