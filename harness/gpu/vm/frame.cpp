// Setting up a frame, at as little cost as a call can have.
#include "gpu/vm/frame.h"

#include <utility>

#include "schema/config.h"

namespace warpschool::sim {

void Frame::start(const Code& function) {
  if (std::exchange(code, &function) != &function) prologue_for = 0;
  stack_bytes = 0;
  caller = nullptr;
  depth = 0;
  live = 0;
  caller_site = 0;
  trusted = false;
  tainted = false;
  has_producers = false;
  callees.clear();
  allocas.clear();
  if (registers.size() < function.register_rows) registers.resize(function.register_rows);
  // Nothing writes to a constant: the decoder refuses one as a result.
  banks = {registers.data(), const_cast<Row*>(function.constants.data())};
  if (function.local_size == 0) return;
  local.assign(local_offset(kWarpSize, 0), kPoisonByte);
  local_definedness.reset(local.size(), false);
}

void Frame::set_taint(const Operand& reg, unsigned lane, Taint taint) {
  if (taint.bytes == 0) {
    define(reg, bit(lane));
    return;
  }
  if (!tainted) {
    tainted = true;
    tainted_lanes.assign(code->register_rows, 0);
    if (taints.size() < code->register_rows) taints.resize(code->register_rows);
  }
  tainted_lanes[reg.row] |= bit(lane);
  taints[reg.row][lane] = taint;
}

void Frame::define_if(const std::function<bool(OriginId)>& test) {
  if (code->local_size != 0) local_definedness.define_if(test);
  if (!tainted) return;
  OriginId last = 0;
  bool passes = false;
  tainted = false;
  for (std::uint32_t row = 0; row < code->register_rows; ++row) {
    for (const unsigned lane : each(tainted_lanes[row])) {
      if (taints[row][lane].origin != last) passes = test(last = taints[row][lane].origin);
      if (passes) tainted_lanes[row] &= ~bit(lane);
    }
    tainted |= tainted_lanes[row] != 0;
  }
}

void Frame::replace_producer(std::size_t index, Mask lanes, Producer made_by) {
  if (!std::exchange(has_producers, true))
    producers.assign(code->register_rows + code->local_size / kWordBytes + 1, {});
  producers[index] = graph->merge(producers[index].in(live & ~lanes), made_by.in(lanes));
}

Frame& FramePool::take(const Code& code) {
  if (free_.empty()) free_.push_back(frames_.emplace_back(std::make_unique<Frame>()).get());
  Frame& frame = *free_.back();
  free_.pop_back();
  frame.start(code);
  frame.graph = graph_;
  return frame;
}

void FramePool::give_back_all() {
  free_.clear();
  for (const auto& frame : frames_) free_.push_back(frame.get());
}

}  // namespace warpschool::sim
