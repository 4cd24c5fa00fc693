// The PTX ISA manual's "Texture Instructions" and "Surface Instructions".
//
// Texels lie in ordinary memory and are reached by ordinary loads and stores, so every checker sees
// them.
#include <algorithm>
#include <cmath>

#include "gpu/vm/access.h"
#include "gpu/vm/ops/ops.h"
#include "gpu/vm/sampling.h"
#include "gpu/vm/undefined.h"

namespace warpschool::sim {
namespace {

// How many of its inputs say where the texel is, the handle among them.
std::size_t position_inputs(TextureForm form) {
  return std::size_t{form.has_layer() ? 2U : 1U} + form.coordinates;
}

void abort_lanes(Step& step, I instruction, Mask lanes, Abort::Reason reason) {
  step.machine().notify(&Observer::on_abort, Abort{step.place(instruction).with(lanes), reason});
  step.kill(lanes, DeviceError::kIllegalAddress);
}

// Calls run(step, object) for each set of lanes that name one object of the right kind.
template <class Run>
void for_each_object(Step& step, I instruction, bool is_surface, Run run) {
  const auto form = std::get<TextureForm>(instruction.form);
  Producer position;
  for (std::size_t i = 0; i < position_inputs(form); ++i) {
    report_undefined(step, instruction, instruction.input(i), Use::kAddress);
    if (step.frame.has_producers)
      position = step.frame.graph->merge(position, step.frame.producer(instruction.input(i)));
  }
  const auto handle = [&](unsigned lane) { return step.frame.get(instruction.input(0), lane); };
  for (Mask left = step.lanes; left != 0;) {
    Step part{step.warp, step.frame, step.split, 0, position};
    for (const unsigned lane : each(left))
      part.lanes |= handle(lane) == handle(first_lane(left)) ? bit(lane) : 0;
    const auto found = step.machine().textures.find(handle(first_lane(left)));
    left &= ~part.lanes;
    if (found == step.machine().textures.end() ||
        found->second.texture.sampler.has_value() == is_surface) {
      abort_lanes(step, instruction, part.lanes, AbortReasons::kBadTexture);
    } else {
      run(part, found->second);
    }
  }
}

TexturePoint point_of(const Step& step, I instruction, unsigned lane) {
  const auto form = std::get<TextureForm>(instruction.form);
  TexturePoint point{.is_texel = instruction.type != kF32};
  std::size_t next = 1;
  if (form.has_layer())
    point.layer = static_cast<S64>(step.frame.get(instruction.input(next++), lane));
  for (unsigned k = 0; k < form.coordinates; ++k) {
    const U64 bits = step.frame.get(instruction.input(next++), lane);
    point.at[k] = point.is_texel ? static_cast<double>(static_cast<S32>(bits))
                                 : std::bit_cast<float>(static_cast<U32>(bits));
  }
  return point;
}

// The four results of each lane, as they are summed up tap by tap.
class Fetch {
 public:
  Fetch(Step& step, I instruction, const TextureObject& object)
      : step_(step), instruction_(instruction), texture_(object.texture) {
    for (const unsigned lane : each(step.lanes)) {
      taps_[lane] = taps_of(texture_, form_, point_of(step, instruction, lane), gathers_);
      const std::optional<Sampler::AddressMode> ignored = taps_[lane].ignored_mode;
      if (!ignored) continue;
      step.machine().notify(&Observer::on_wrap_ignored, step.place(instruction).with(bit(lane)),
                            object.made_by, *ignored == Sampler::kMirror);
    }
  }

  void run() {
    for (unsigned tap = 0; tap < taps_[0].each.size(); ++tap) add_tap(tap);
    const bool are_floats = gives_floats(texture_);
    for (const unsigned lane : each(step_.lanes)) {
      for (unsigned k = 0; k < 4; ++k) {
        const double sum = sums_[lane][k];
        const U32 bits = are_floats ? std::bit_cast<U32>(static_cast<float>(sum)) : integer(sum);
        std::memcpy(results_.of(lane) + k * sizeof bits, &bits, sizeof bits);
      }
    }
    results_.scatter(step_.frame, std::span(instruction_.operands).first(4), step_.lanes);
  }

 private:
  // A border's colour may be any float.
  static U32 integer(double value) {
    return std::fabs(value) <= 0x1p32 ? static_cast<S64>(value) : 0;
  }

  void add_tap(unsigned tap) {
    // tld4 goes round its four texels from the upper left.
    constexpr std::array<unsigned, 4> kGatheredAs = {3, 2, 0, 1};
    Step reading{step_.warp, step_.frame, step_.split, 0, step_.address};
    Mask weighted = 0;
    Addresses addresses{};
    for (const unsigned lane : each(step_.lanes)) {
      const auto& [address, weight] = taps_[lane].each[tap];
      weighted |= weight != 0 ? bit(lane) : 0;
      reading.lanes |= weight != 0 && address ? bit(lane) : 0;
      addresses[lane] = address.value_or(0);
    }
    Payload texels(texture_.format.bytes());
    if (reading.lanes != 0) load(reading, instruction_, addresses, texels);
    if (DependenceGraph* graph = step_.frame.graph)
      results_.add_producer(*graph, 0, results_.size, texels.producer(*graph, 0, texels.size));
    for (const unsigned lane : each(weighted)) {
      const std::uint8_t* texel = has(reading.lanes, lane) ? texels.of(lane) : nullptr;
      for (unsigned k = 0; !gathers_ && k < texture_.format.channels; ++k)
        sums_[lane][k] += taps_[lane].each[tap].weight * channel_value(texture_, texel, k);
      if (gathers_) sums_[lane][kGatheredAs[tap]] = channel_value(texture_, texel, form_.channel);
      add_taint(lane, texels.taint(lane));
    }
  }

  void add_taint(unsigned lane, Taint texel) {
    const unsigned width = texture_.format.channel_bytes;
    for (unsigned k = 0; texel.bytes != 0 && k < texture_.format.channels; ++k) {
      if ((texel.bytes >> k * width & low_bits(width)) == 0 || (gathers_ && k != form_.channel))
        continue;
      results_.add_taint(
          lane, {static_cast<std::uint16_t>(gathers_ ? 0xffff : 0xfU << 4 * k), texel.origin});
    }
  }

  Step& step_;
  I instruction_;
  const Texture& texture_;
  TextureForm form_ = std::get<TextureForm>(instruction_.form);
  bool gathers_ = instruction_.opcode == Opcode::kTld4;
  PerLane<Taps> taps_;
  PerLane<std::array<double, 4>> sums_{};
  Payload results_{Payload::kLargest};
};

void run_fetch(Step& step, I instruction) {
  for_each_object(step, instruction, false, [&](Step& part, const TextureObject& object) {
    Fetch(part, instruction, object).run();
  });
}

// A surface's x counts bytes. Returns the lanes that are out of range, whose addresses are clamped.
Mask find_surface_addresses(const Step& step, I instruction, const Texture& surface,
                            Addresses& addresses) {
  const auto form = std::get<TextureForm>(instruction.form);
  const std::array<S64, 3> lasts = {S64{surface.size.x} * surface.format.bytes() - instruction.size,
                                    S64{surface.size.y} - 1, S64{surface.size.z} - 1};
  Mask outside = 0;
  for (const unsigned lane : each(step.lanes)) {
    TexturePoint point = point_of(step, instruction, lane);
    if (form.has_layer()) point.at[2] = static_cast<double>(point.layer);
    std::array<U64, 3> at{};
    for (unsigned k = 0; k < at.size(); ++k) {
      const auto given = static_cast<S64>(point.at[k]);
      if (given < 0 || given > lasts[k]) outside |= bit(lane);
      at[k] = std::max<S64>(0, std::min(given, lasts[k]));
    }
    addresses[lane] = surface.base + (at[2] * surface.size.y + at[1]) * surface.pitch + at[0];
  }
  return outside;
}

void run_surface_access(Step& step, I instruction) {
  const auto form = std::get<TextureForm>(instruction.form);
  const std::span<const Operand> operands = instruction.operands;
  for_each_object(step, instruction, true, [&](Step& part, const TextureObject& object) {
    Addresses addresses{};
    const Mask all = part.lanes;
    const Mask outside = find_surface_addresses(part, instruction, object.texture, addresses);
    if (outside != 0 && form.edge == TextureForm::kTrap)
      abort_lanes(step, instruction, outside, Abort::kOutsideSurface);
    if (form.edge != TextureForm::kClamp) part.lanes &= ~outside;
    Payload values(instruction.size);
    if (instruction.opcode == Opcode::kSust) {
      values.gather(step.frame, operands.subspan(position_inputs(form)), part.lanes);
      return store(part, instruction, addresses, values);
    }
    values.bytes.fill(0);
    load(part, instruction, addresses, values);
    values.scatter(step.frame, operands.first(instruction.results), all);
  });
}

}  // namespace

Definitions texture_definitions() {
  using enum Opcode;
  return {{kTex, run_fetch},
          {kTld4, run_fetch},
          {kSuld, run_surface_access},
          {kSust, run_surface_access}};
}

}  // namespace warpschool::sim
