// A scene is bounded: a page of each of a few arrays, and the first few parts of each variable.
#include "web/scene.h"

#include <algorithm>
#include <numeric>

#include "debug/console.h"
#include "debug/value_text.h"
#include "gpu/ir/lanes.h"
#include "os/error.h"

namespace warpschool::web {
namespace {

using debug::NamedValue;
using debug::Replay;
using debug::Value;
using debug::View;

constexpr std::size_t kMostArrays = 12;
constexpr std::size_t kMostDimensions = 8;
constexpr std::uint64_t kMostElements = std::uint64_t{1} << 40U;
constexpr std::uint64_t kCellsInPage = 256;
// A padded tile of 32 rows fits whole.
constexpr std::uint64_t kCellsInTile = std::uint64_t{32} * 34;
constexpr std::uint64_t kMostParts = 64;
constexpr std::size_t kMostOpened = 32;

Json triple(Dim dim) { return {dim.x, dim.y, dim.z}; }

Json variable_of(const View& view, const NamedValue& variable, const std::string& path,
                 const Strings& opened) {
  const Value& value = variable.value;
  const std::uint64_t count = std::min(view.element_count(value), kMostParts);
  const std::vector<NamedValue> members = view.members(value);
  Json made = {{"name", variable.name},
               {"path", path},
               {"type", view.type_of(value).name},
               {"value", value_text(view, value)},
               {"has_parts", count != 0 || !members.empty()}};
  if (!is_one_of(path, opened)) return made;
  Json& parts = made["parts"] = Json::array();
  for (std::uint64_t i = 0; i < count; ++i) {
    const NamedValue element{fmt::format("[{}]", i), view.element(value, static_cast<int>(i))};
    parts.push_back(variable_of(view, element, path + element.name, opened));
  }
  for (const NamedValue& member : members)
    parts.push_back(variable_of(view, member, path + "." + member.name, opened));
  return made;
}

// The length of each dimension; none for a single value.
std::vector<std::uint64_t> shape_of(const View& view, Value value) {
  std::vector<std::uint64_t> shape;
  std::uint64_t count = 1;
  while (view.element_count(value) != 0 &&
         (shape.empty() || view.type_of(value).kind == recording::Type::kArray)) {
    if (shape.size() == kMostDimensions || view.element_count(value) > kMostElements / count) break;
    count *= shape.emplace_back(view.element_count(value));
    value = view.element(value, 0);
  }
  return shape;
}

std::uint64_t count_in(const std::vector<std::uint64_t>& shape) {
  return std::reduce(shape.begin(), shape.end(), std::uint64_t{1}, std::multiplies{});
}

// 't' this thread, 'o' another, 'h' the host, or '-' nobody.
char writer_of(const View& view, const Value& cell) try {
  const std::optional<debug::Writer> writer = view.read(cell).writer;
  if (!writer) return '-';
  const std::optional<debug::Thread> thread = debug::thread_of(*writer);
  return !thread ? 'h' : *thread == view.thread() ? 't' : 'o';
} catch (const Error&) {
  return '-';
}

std::uint64_t index_in_grid(const View& view) {
  const Replay& replay = view.replay();
  const recording::Launch& launch = replay.launch_of(view.thread());
  const Dim block = replay.block_of(view.thread()).position;
  return ((std::uint64_t{block.z} * launch.blocks.y + block.y) * launch.blocks.x + block.x) *
             launch.threads.count() +
         replay.index_in_block(view.thread());
}

// Counting through all dimensions.
Value cell_at(const View& view, Value array, const std::vector<std::uint64_t>& shape,
              std::uint64_t index) {
  std::uint64_t stride = count_in(shape);
  for (const std::uint64_t length : shape) {
    stride /= length;
    array = view.element(array, static_cast<std::int64_t>(index / stride % length));
  }
  return array;
}

// Which cell `value` is, if it is one of them.
std::optional<std::uint64_t> index_of(const View& view, const Value& value, Value array,
                                      const std::vector<std::uint64_t>& shape) {
  const Value first = cell_at(view, array, shape, 0);
  if (!value.location || !first.location || value.location->memory != first.location->memory ||
      view.type_of(value).size != view.type_of(first).size)
    return std::nullopt;
  std::uint64_t distance = value.location->address - first.location->address;
  std::uint64_t index = 0;
  // By each dimension's own step, as rows may be padded.
  for (const std::uint64_t length : shape) {
    array = view.element(array, 0);
    const std::uint64_t step = view.type_of(array).size;
    if (step == 0 || distance / step >= length) return std::nullopt;
    index = index * length + distance / step;
    distance %= step;
  }
  return distance < view.type_of(first).size ? std::optional(index) : std::nullopt;
}

Json array_of(const View& view, const NamedValue& array, const char* space, const Json& offsets,
              const Value& selected) {
  const std::optional<Value> rows = view.pitched_rows(array.value);
  const Value whole = rows.value_or(array.value);
  const std::vector<std::uint64_t> shape = shape_of(view, whole);
  const std::uint64_t count = count_in(shape);
  const bool has_rows = shape.size() > 1 && shape.back() <= kCellsInTile;
  const std::uint64_t page = has_rows ? kCellsInTile / shape.back() * shape.back() : kCellsInPage;
  const std::optional<std::uint64_t> picked = index_of(view, selected, whole, shape);
  // A thread most often works on the element of its own number.
  const std::uint64_t usual =
      picked.value_or(index_in_grid(view) < count ? index_in_grid(view) : 0);
  const std::uint64_t offset = std::min(offsets.value(array.name, usual), count - 1) / page * page;
  Strings cells;
  std::string writers;
  for (std::uint64_t index = offset; index < std::min(count, offset + page); ++index) {
    const Value cell = cell_at(view, whole, shape, index);
    cells.push_back(value_text(view, cell));
    writers += writer_of(view, cell);
  }
  return {{"name", array.name},
          {"path", array.name + (rows ? ".$rows" : "")},
          {"space", space},
          {"type", view.type_of(array.value).name},
          {"shape", shape},
          {"count", count},
          {"page", page},
          {"offset", offset},
          {"cells", cells},
          {"writers", writers},
          {"picked", picked ? Json(*picked) : Json()}};
}

Json arrays_of(const View& view, const Json& offsets, const Value& selected) {
  Json arrays = Json::array();
  const auto add = [&](const char* space, const std::vector<NamedValue>& variables) {
    for (const NamedValue& variable : variables) {
      if (arrays.size() < kMostArrays)
        arrays.push_back(array_of(view, variable, space, offsets, selected));
    }
  };
  add("shared", view.shared_variables());
  add("global", view.global_variables());
  return arrays;
}

Json warps_of(const debug::Debugger& debugger) {
  constexpr std::array kKinds = {"active", "ready",  "barrier", "collective",
                                 "stuck",  "exited", "unknown", "unknown"};
  const Replay& replay = debugger.replay();
  const debug::Position& now = debugger.position();
  Json warps = Json::array();
  for (const auto& [index, warp] : replay.block_of(now.thread).warps) {
    Json groups = Json::array();
    for (const debug::LaneGroup& group : lane_groups(replay, warp, now)) {
      const debug::ThreadState state = state_of(replay, {warp, sim::first_lane(group.lanes)}, now);
      const bool has_line = state.kind < debug::ThreadState::kExited;
      groups.push_back({{"lanes", group.lanes},
                        {"text", debug::lanes_text(group.lanes)},
                        {"state", group.state},
                        {"kind", kKinds.at(state.kind)},
                        {"line", has_line ? replay.line_of(state.position.step).number : 0}});
    }
    warps.push_back({{"index", index}, {"groups", groups}});
  }
  return warps;
}

// It also gives the expression's value, if it has one.
Json selection_of(const debug::Debugger& debugger, const View& view, const std::string& text,
                  Value& value) try {
  const debug::Expression expression = debug::parse_expression(text);
  value = evaluate(expression, view);
  Strings lanes;
  for (const debug::Thread thread : threads_of_warp(view.replay(), view.thread().warp))
    lanes.push_back(text_in_lane(debugger, view, expression, thread.lane));
  Json made = {
      {"value", value_text(view, value)}, {"type", view.type_of(value).name}, {"lanes", lanes}};
  if (!value.location || !value.lack.empty()) return made;
  made["writer"] = writer_text(view, value);
  made["has_writer"] = contains("to", std::string(1, writer_of(view, value)));
  return made;
} catch (const Error& error) {
  return {{"error", error.what()}};
}

}  // namespace

Json scene_of(const debug::Debugger& debugger, const View& view, const Json& wishes) {
  const Replay& replay = debugger.replay();
  const debug::Thread thread = view.thread();
  Strings opened = wishes.value("opened", Strings{});
  opened.resize(std::min(opened.size(), kMostOpened));
  Json variables = Json::array();
  for (const NamedValue& local : view.locals())
    variables.push_back(variable_of(view, local, local.name, opened));
  const recording::Launch& launch = replay.launch_of(thread);
  Json scene = {{"line", view.frame().line.number},
                {"launch", replay.block_of(thread).launch + 1},
                {"launch_text", launch_text(debugger, replay.block_of(thread).launch)},
                {"blocks", triple(launch.blocks)},
                {"block", triple(replay.block_of(thread).position)},
                {"threads", triple(launch.threads)},
                {"thread", triple(replay.position_in_block(thread))},
                {"warp", replay.warps[thread.warp].index},
                {"lane", thread.lane},
                {"variables", std::move(variables)},
                {"warps", warps_of(debugger)}};
  Value selected;
  if (const std::string text = wishes.value("selected", ""); !text.empty())
    scene["selection"] = selection_of(debugger, view, text, selected);
  scene["arrays"] = arrays_of(view, wishes.value("offsets", Json::object()), selected);
  return scene;
}

}  // namespace warpschool::web
