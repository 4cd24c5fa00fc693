// Address modes are applied to the index of each tap, so that a filter wraps across an edge too.
#include "gpu/vm/sampling.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "gpu/vm/ops/floats.h"

namespace warpschool::sim {
namespace {

// The guide gives a filter's weights eight bits after the point.
constexpr double kWeightSteps = 256;
constexpr double kFurthestTexel = 0x1p30;

struct Axis {
  std::array<std::optional<std::int64_t>, 2> texels{0, 0};
  double upper_weight = 0;
};

std::optional<std::int64_t> texel_within(std::int64_t index, std::int64_t size,
                                         Sampler::AddressMode mode) {
  if (index >= 0 && index < size) return index;
  if (mode == Sampler::kBorder) return std::nullopt;
  if (mode == Sampler::kWrap) return (index % size + size) % size;
  if (mode != Sampler::kMirror) return std::clamp<std::int64_t>(index, 0, size - 1);
  const std::int64_t in_period = (index % (2 * size) + 2 * size) % (2 * size);
  return in_period < size ? in_period : 2 * size - 1 - in_period;
}

// `position` is in texels, whose centres lie at the halves.
Axis axis_at(double position, std::int64_t size, Sampler::AddressMode mode, bool interpolates) {
  position = std::isnan(position) ? 0 : std::clamp(position, -kFurthestTexel, kFurthestTexel);
  if (interpolates) position = std::round((position - 0.5) * kWeightSteps) / kWeightSteps;
  const double lower = std::floor(position);
  const auto index = static_cast<std::int64_t>(lower);
  return {{texel_within(index, size, mode), texel_within(index + 1, size, mode)},
          interpolates ? position - lower : 0};
}

// Turns a direction into a face, and a point on it from 0 to 1: see "Cubemap Textures".
void project_onto_cube(TexturePoint& point) {
  const auto [x, y, z] = point.at;
  const double major = std::max({std::fabs(x), std::fabs(y), std::fabs(z)});
  int face = z < 0 ? 5 : 4;
  if (std::fabs(y) == major && std::fabs(z) < major) face = y < 0 ? 3 : 2;
  if (std::fabs(x) > std::max(std::fabs(y), std::fabs(z))) face = x < 0 ? 1 : 0;
  const std::array s = {-z, z, x, x, x, -x};
  const std::array t = {-y, -y, z, -z, -y, -y};
  point.at = {(s[face] / major + 1) / 2, (t[face] / major + 1) / 2};
  point.layer = point.layer * 6 + face;
}

}  // namespace

Taps taps_of(const Texture& texture, TextureForm form, TexturePoint point, bool gathers) {
  const Sampler sampler = texture.sampler.value_or(Sampler{});
  const bool is_cube = form.layout >= TextureForm::kCube;
  if (is_cube) project_onto_cube(point);
  const bool is_normalised = is_cube || (sampler.normalises_coordinates && !point.is_texel);
  const bool interpolates = gathers || (sampler.interpolates && !point.is_texel);
  const std::array<std::int64_t, 3> sizes = {texture.size.x, texture.size.y, texture.size.z};
  Taps taps;
  std::array<Axis, 3> axes;
  axes[2].texels[0] = axes[2].texels[1] = std::clamp<std::int64_t>(point.layer, 0, sizes[2] - 1);
  for (unsigned k = 0; k < (is_cube ? 2U : form.coordinates); ++k) {
    const auto size = static_cast<double>(sizes[k]);
    Sampler::AddressMode mode = is_cube ? Sampler::kClamp : sampler.modes[k];
    if (texture.pitch == 0) mode = Sampler::kBorder;
    if (!is_normalised && (mode == Sampler::kWrap || mode == Sampler::kMirror)) {
      if (point.at[k] < 0 || point.at[k] > size) taps.ignored_mode = mode;
      mode = Sampler::kClamp;
    }
    axes[k] =
        axis_at(is_normalised ? point.at[k] * size : point.at[k], sizes[k], mode, interpolates);
  }
  for (unsigned i = 0; i < (interpolates ? taps.each.size() : 1); ++i) {
    const auto weight = [&](unsigned k) {
      return has(i, k) ? axes[k].upper_weight : 1 - axes[k].upper_weight;
    };
    Tap& tap = taps.each[i];
    tap.weight = gathers ? static_cast<double>(i < 4) : weight(0) * weight(1) * weight(2);
    const auto x = axes[0].texels[i & 1U];
    const auto y = axes[1].texels[i >> 1U & 1U];
    const auto z = axes[2].texels[i >> 2U];
    if (!x || !y || !z) continue;
    const std::uint64_t row = static_cast<std::uint64_t>(*z) * texture.size.y + *y;
    tap.address = texture.base + row * texture.pitch + *x * texture.format.bytes();
  }
  return taps;
}

bool gives_floats(const Texture& texture) {
  return texture.format.kind == TexelFormat::kFloat ||
         (texture.sampler && texture.sampler->normalises_values);
}

double channel_value(const Texture& texture, const std::uint8_t* texel, unsigned channel) {
  const TexelFormat format = texture.format;
  if (channel >= format.channels) return 0;
  if (texel == nullptr)
    return texture.pitch == 0 || !texture.sampler ? 0 : texture.sampler->border[channel];
  std::uint32_t bits = 0;
  std::memcpy(&bits, texel + std::size_t{channel} * format.channel_bytes, format.channel_bytes);
  if (format.kind == TexelFormat::kFloat) {
    return format.channel_bytes == 2 ? static_cast<double>(to_real(bits, kF16))
                                     : std::bit_cast<float>(bits);
  }
  const bool is_signed = format.kind == TexelFormat::kSigned;
  const Type type{is_signed ? Type::kSigned : Type::kUnsigned,
                  static_cast<std::uint8_t>(8 * format.channel_bytes)};
  const auto value = static_cast<double>(static_cast<std::int64_t>(type.extend(bits)));
  if (!gives_floats(texture)) return value;
  return std::max(value / static_cast<double>(low_bits(type.bits - (is_signed ? 1 : 0))), -1.0);
}

}  // namespace warpschool::sim
