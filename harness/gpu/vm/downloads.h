// What has gone from the device to the host, so that it is known again when it turns up in an
// output or is sent back.
//
// The host's own moves are not seen. So bytes are looked for first at the address that they were
// copied to, and then by their content, which finds them after a pass through a staging buffer.
#pragma once

#include <algorithm>
#include <cstring>
#include <map>
#include <span>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "gpu/vm/dependence_graph.h"
#include "gpu/vm/memory.h"

namespace warpschool::sim {

struct Download {
  Address address = 0;  // on the host
  Bytes bytes;
  MemoryProducers producers;
  bool is_drivers = false;  // the test driver made it, or lent its memory
  std::size_t launches_before = 0;
  std::vector<bool> is_in_output;  // for each byte
};

// Some bytes of the host's, as far as they are known.
struct Recognised {
  enum Match : std::uint8_t { kNone, kByContent, kByAddress };

  std::vector<Match> words;
  MemoryProducers producers;
};

class Downloads {
 public:
  explicit Downloads(DependenceGraph& graph) : graph_(&graph) {}

  void add(Address to, const Allocation& from, std::uint64_t offset, std::uint64_t size,
           bool is_drivers);

  // If the bytes are an output, what they match is marked as being in one.
  Recognised recognise(Address address, std::span<const std::uint8_t> bytes, bool is_output);

  [[nodiscard]] const std::vector<Download>& all() const { return downloads_; }

 private:
  struct Position {
    std::uint32_t download;
    std::uint32_t offset;
  };
  using Index = std::unordered_map<std::uint64_t, std::vector<Position>>;

  bool match_address(Address address, std::span<const std::uint8_t> word, bool is_output,
                     std::uint64_t offset, MemoryProducers& producers);
  bool match_content(std::span<const std::uint8_t> bytes, bool is_output, std::uint64_t offset,
                     MemoryProducers& producers);
  void bring_indices_up_to_date();

  DependenceGraph* graph_;
  std::vector<Download> downloads_;
  std::map<Address, std::size_t> latest_at_;
  // Both hold only what kernels made, and are filled when first needed.
  Index words_;
  Index pairs_;
  std::size_t indexed_ = 0;
  std::unordered_set<std::uint32_t> uploaded_words_;
  std::size_t uploads_seen_ = 0;
};

// The first bytes of `bytes`, with zeros for those that it lacks.
template <class Word>
Word word_at(std::span<const std::uint8_t> bytes) {
  Word word = 0;
  std::memcpy(&word, bytes.data(), std::min(sizeof word, bytes.size()));
  return word;
}

}  // namespace warpschool::sim
