// docs/pictures.md gives the limits.
#include "gpu/checks/tile_log.h"

#include <algorithm>

#include "gpu/vm/threads.h"

namespace warpschool::sim {
namespace {

constexpr std::size_t kMostUses = 400;
constexpr std::size_t kMostLayouts = 8;
constexpr std::uint64_t kKibibyte = 1024;

// PTX is usually wrapped in a small function, whose caller says more.
trace::Number line_of_use(const Place& place) {
  return place.frame->caller_site != 0 ? place.frame->caller_site : place.site();
}

trace::Number offset_in_window(const Allocation& allocation, std::uint64_t offset) {
  return static_cast<trace::Number>(allocation.base % kKibibyte + offset);
}

}  // namespace

bool TileLog::wants_layout(const Place& place) {
  return layouts.size() < kMostLayouts &&
         drawn_.emplace(place.instruction, place.frame->caller_site).second;
}

void TileLog::add_use(const Place& place, const Allocation& allocation, bool fills, ByteRun run) {
  if (uses.size() == kMostUses) return;
  const auto [open, is_new] =
      open_uses_[place.warp->index].try_emplace({allocation.base, fills}, uses.size());
  if (is_new)
    uses.push_back({fills, place.warp->index, line_of_use(place), std::string(allocation.name)});
  std::vector<trace::Number>& known = uses[open->second].kibibytes;
  for (std::uint64_t at = run.offset / kKibibyte; at * kKibibyte < run.offset + run.size; ++at) {
    const auto number = static_cast<trace::Number>(at);
    const auto place_in_order = std::ranges::lower_bound(known, number);
    if (place_in_order == known.end() || *place_in_order != number)
      known.insert(place_in_order, number);
  }
}

void TileLog::note(const Access& access) {
  const Instruction& step = *access.place.instruction;
  // A copy stores again when it arrives, as an instruction with no operands.
  const bool fills = step.is_async_copy() && !step.operands.empty();
  if (!access.allocation->is_shared() || (!fills && step.opcode != Opcode::kLdmatrix)) return;
  for (const unsigned lane : each(access.place.lanes))
    add_use(access.place, *access.allocation, fills, {access.offset(lane), access.size});
  if (fills || !wants_layout(access.place)) return;
  const bool transposes = std::get<MatrixForm>(step.form).by_columns;
  layouts.push_back(
      {transposes ? trace::TileLayout::kTransposedMatrices : trace::TileLayout::kMatrices,
       line_of_use(access.place)});
  for (const unsigned lane : each(access.place.lanes))
    layouts.back().offsets.push_back(offset_in_window(*access.allocation, access.offset(lane)));
}

void TileLog::note(const AgentAccess& access) {
  if (!access.allocation->is_shared() || access.runs.empty()) return;
  for (const ByteRun& run : access.runs)
    add_use(access.place, *access.allocation, access.writes(), run);
  if (!access.swizzle || !wants_layout(access.place)) return;
  const auto* product = std::get_if<WarpgroupForm>(&access.place.instruction->form);
  layouts.push_back({product != nullptr ? trace::TileLayout::kProduct : trace::TileLayout::kCopy,
                     line_of_use(access.place),
                     *access.swizzle,
                     product != nullptr ? product->n : 0,
                     {offset_in_window(*access.allocation, access.runs.front().offset)}});
}

}  // namespace warpschool::sim
