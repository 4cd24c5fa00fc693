// Writing to the table of a piece of memory's producers.
#include "gpu/vm/producers.h"

#include <algorithm>

namespace warpschool::sim {

void MemoryProducers::split_into_bytes() {
  std::vector<ValueId> bytes(cells_.size() * kWordBytes);
  for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = cells_[i / kWordBytes];
  cells_ = std::move(bytes);
  shift_ = 0;
}

void MemoryProducers::set(std::uint64_t offset, std::uint64_t size, ValueId value) {
  if (((offset | size) & (granule() - 1)) != 0) split_into_bytes();
  std::uint64_t end = (offset + size) >> shift_;
  if (value == 0) end = std::min<std::uint64_t>(end, cells_.size());
  if (end > cells_.size()) cells_.resize(end);
  for (std::uint64_t cell = offset >> shift_; cell < end; ++cell) cells_[cell] = value;
}

void MemoryProducers::copy(std::uint64_t offset, const MemoryProducers& from,
                           std::uint64_t from_offset, std::uint64_t size) {
  const unsigned piece = (from_offset | size) % kWordBytes == 0 ? from.granule() : 1;
  for (std::uint64_t done = 0; done < size; done += piece)
    set(offset + done, piece, from.at(from_offset + done));
}

}  // namespace warpschool::sim
