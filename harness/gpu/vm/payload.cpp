// Packing registers into the bytes of an access, and back.
#include <cstring>

#include "gpu/vm/access.h"

namespace warpschool::sim {
namespace {

// One element that fills its register is laid out just as the register is.
bool is_whole_row(std::span<const Operand> elements) {
  return elements.size() == 1 && elements[0].type.bytes() == elements[0].width;
}

WARPSCHOOL_WIDE void fill_row(Frame& frame, const Operand& reg, const std::uint8_t* bytes,
                              Mask lanes) {
  frame.define(reg, lanes);
  if (reg.width == Operand::kWide) {
    blend(frame.row<std::uint64_t>(reg), *reinterpret_cast<const Lanes<std::uint64_t>*>(bytes),
          lanes);
  } else {
    blend(frame.row<std::uint32_t>(reg), *reinterpret_cast<const Lanes<std::uint32_t>*>(bytes),
          lanes);
  }
}

}  // namespace

void Payload::add_taint(unsigned lane, Taint taint) {
  if (taint.bytes == 0) return;
  if (has(tainted, lane)) taint.bytes |= taints[lane].bytes;
  taints[lane] = taint;
  tainted |= bit(lane);
}

Producer Payload::producer(DependenceGraph& graph, unsigned start, unsigned count) const {
  Producer all;
  for (unsigned word = start / kWordBytes; word * kWordBytes < start + count; ++word)
    all = graph.merge(all, producers[word]);
  return all;
}

void Payload::add_producer(DependenceGraph& graph, unsigned start, unsigned count,
                           Producer producer) {
  for (unsigned word = start / kWordBytes; word * kWordBytes < start + count; ++word)
    producers[word] = graph.merge(producers[word], producer);
}

void Payload::take_producers(const Frame& frame, std::uint64_t offset, Mask lanes) {
  for (unsigned at = 0; frame.has_producers && at < size; at += kWordBytes)
    add_producer(*frame.graph, at, 1, frame.local_producer(offset + at).in(lanes));
}

void Payload::give_producers(Frame& frame, std::uint64_t offset, Mask lanes,
                             Producer address) const {
  for (unsigned at = 0; frame.graph != nullptr && at < size; at += kWordBytes) {
    Producer word = frame.graph->merge(producers[at / kWordBytes].in(lanes), address.in(lanes));
    // The rest of the word stays as it was.
    if (size < kWordBytes) word = frame.graph->merge(word, frame.local_producer(offset).in(lanes));
    frame.set_local_producer(offset + at, lanes, word);
  }
}

void Payload::gather(const Frame& frame, std::span<const Operand> elements, Mask lanes) {
  unsigned start = 0;
  for (const Operand& element : elements) {
    if (is_whole_row(elements)) {
      std::memcpy(bytes.data(), &frame.row<std::uint32_t>(element), std::size_t{kWarpSize} * size);
    } else {
      for (const unsigned lane : each(lanes)) {
        const std::uint64_t value = frame.get(element, lane);
        copy_small(of(lane) + start, &value, element.type.bytes());
      }
    }
    for (const unsigned lane : each(lanes & frame.undefined_lanes(element))) {
      const Taint taint = frame.taint(element, lane);
      add_taint(lane, {static_cast<std::uint16_t>(taint.bytes << start), taint.origin});
    }
    if (frame.has_producers)
      add_producer(*frame.graph, start, element.type.bytes(), frame.producer(element).in(lanes));
    start += element.type.bytes();
  }
}

void Payload::scatter(Frame& frame, std::span<const Operand> elements, Mask lanes) const {
  for (unsigned i = 0, at = 0; frame.graph != nullptr && i < elements.size(); ++i) {
    const unsigned width = elements[i].type.bytes();
    frame.set_producer(elements[i], lanes, producer(*frame.graph, at, width));
    at += width;
  }
  if (tainted == 0 && is_whole_row(elements))
    return fill_row(frame, elements[0], bytes.data(), lanes);
  unsigned start = 0;
  for (const Operand& element : elements) {
    const unsigned width = element.type.bytes();
    for (const unsigned lane : each(lanes)) {
      std::uint64_t value = 0;
      copy_small(&value, of(lane) + start, width);
      frame.set(element, lane, value);
    }
    frame.define(element, lanes);
    for (const unsigned lane : each(lanes & tainted)) {
      const auto part = static_cast<std::uint16_t>(taints[lane].bytes >> start & low_bits(width));
      frame.set_taint(element, lane, {part, taints[lane].origin});
    }
    start += width;
  }
}

}  // namespace warpschool::sim
