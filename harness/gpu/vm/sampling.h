// Which texels a fetch reads, and what they stand for: the CUDA C++ Programming Guide's appendix
// "Texture Fetching". It touches no memory.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "gpu/ir/forms.h"
#include "schema/texture.h"

namespace warpschool::sim {

// One thread's operands.
struct TexturePoint {
  std::int64_t layer = 0;
  std::array<double, 3> at{};
  bool is_texel = false;  // its coordinates are integers, which are neither scaled nor filtered
};

struct Tap {
  std::optional<std::uint64_t> address;  // none: the border
  double weight = 0;
};

struct Taps {
  // Bit k of a tap's position says whether it is the upper neighbour along axis k.
  std::array<Tap, 8> each;
  // The mode, if the point lay outside along an axis that could not repeat as it was asked to.
  std::optional<Sampler::AddressMode> ignored_mode;
};

// The texture has a sampler. One that `gathers` has four taps, whatever their weights.
Taps taps_of(const Texture& texture, TextureForm form, TexturePoint point, bool gathers);

// Whether a fetch gives floats, and not a channel's integers as they are.
bool gives_floats(const Texture& texture);
// A channel's value. `texel` is null for the border.
double channel_value(const Texture& texture, const std::uint8_t* texel, unsigned channel);

}  // namespace warpschool::sim
