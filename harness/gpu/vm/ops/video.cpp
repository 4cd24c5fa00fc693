// The PTX ISA manual's "Video Instructions", which are behind __vadd4 and its kin: one operation on
// each byte or half of a word, or on the word.
#include <algorithm>

#include "gpu/vm/ops/ops.h"

namespace warpschool::sim {
namespace {

S64 video_operation(Opcode opcode, const VideoForm& form, S64 a, S64 b) {
  const S64 shift = form.wraps ? b & 31 : std::min<S64>(b & UINT32_MAX, 32);
  switch (opcode) {
    case Opcode::kVadd:
      return a + b;
    case Opcode::kVsub:
      return a - b;
    case Opcode::kVavrg:
      return (a + b + (a + b >= 0 ? 1 : 0)) >> 1;
    case Opcode::kVabsdiff:
      return std::abs(a - b);
    case Opcode::kVmin:
      return std::min(a, b);
    case Opcode::kVmax:
      return std::max(a, b);
    case Opcode::kVshl:
      return a << shift;
    case Opcode::kVshr:
      return a >> shift;
    default:
      const auto outcome = a == b ? ComparisonForm::kEqual
                                  : (a < b ? ComparisonForm::kLess : ComparisonForm::kGreater);
      return (form.outcomes & outcome) != 0 ? 1 : 0;
  }
}

std::uint64_t video(I i, In in) {
  const auto form = std::get<VideoForm>(i.form);
  const auto highest = static_cast<S64>(low_bits(form.bits - (i.type.is_signed() ? 1 : 0)));
  S64 result = form.merge == VideoForm::kSideBySide ? 0 : static_cast<S64>(in[2]);
  for (unsigned shift = 0; shift < 32; shift += form.bits) {
    const auto part = [&](unsigned k) {
      return static_cast<S64>(Type{i.input(k).type.kind, form.bits}.extend(in[k] >> shift));
    };
    S64 value = video_operation(i.opcode, form, part(0), part(1));
    if (i.saturate) value = std::clamp(value, i.type.is_signed() ? -highest - 1 : 0, highest);
    if (form.merge == VideoForm::kSideBySide)
      result |= static_cast<S64>((value & low_bits(form.bits)) << shift);
    // Only the low word is kept, and a value shifted left may fill all 64 bits.
    if (form.merge == VideoForm::kSum) result += value & UINT32_MAX;
    if (form.merge == VideoForm::kLeast) result = std::min(result, value);
    if (form.merge == VideoForm::kGreatest) result = std::max(result, value);
  }
  return result;
}

}  // namespace

Definitions video_definitions() {
  using enum Opcode;
  return {{kVadd, video}, {kVsub, video}, {kVavrg, video}, {kVabsdiff, video}, {kVmin, video},
          {kVmax, video}, {kVset, video}, {kVshl, video},  {kVshr, video}};
}

}  // namespace warpschool::sim
