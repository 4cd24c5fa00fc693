// A texture or a surface as plain data: where its texels lie, and how they are sampled. The terms
// are those of the CUDA C++ Programming Guide, "Texture and Surface Memory".
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "schema/card.h"

namespace warpschool {

struct TexelFormat {
  enum Kind : std::uint8_t { kSigned, kUnsigned, kFloat };

  Kind kind = kFloat;
  std::uint8_t channels = 1;
  std::uint8_t channel_bytes = 4;

  [[nodiscard]] unsigned bytes() const { return unsigned{channels} * channel_bytes; }
  [[nodiscard]] bool is_valid() const {
    const auto is_1_2_or_4 = [](unsigned count) { return count == 1 || count == 2 || count == 4; };
    return kind <= kFloat && is_1_2_or_4(channels) && is_1_2_or_4(channel_bytes) &&
           (kind != kFloat || channel_bytes > 1);
  }
};

// Among the flags of an allocation: it holds a CUDA array, whose rows are packed.
inline constexpr unsigned kArrayFlag = 1U << 31U;

struct Sampler {
  enum AddressMode : std::uint8_t { kWrap, kClamp, kMirror, kBorder };

  std::array<AddressMode, 3> modes{};
  bool interpolates = false;
  bool normalises_coordinates = false;
  bool normalises_values = false;
  std::array<float, 4> border{};
};

struct Texture {
  std::uint64_t base = 0;
  Dim size;                 // in texels; `z` also counts layers and the faces of cubes
  std::uint64_t pitch = 0;  // 0 for linear memory, which has no rows and no edges
  TexelFormat format;
  std::optional<Sampler> sampler;  // a surface has none
};

}  // namespace warpschool
