// The host's arithmetic is not seen. So besides what is found in an output, a download counts as
// used where the host has had a reason and a chance to work on it:
// - a summary, such as a count or a maximum, with a later launch that it may have steered;
// - anything, if most of some output is the host's own;
// - an array that the test driver lent, if the driver has rearranged some output.
#include "gpu/device/provenance.h"

#include <algorithm>

namespace warpschool::sim {

void OutputTracer::declare(Address address, std::span<const std::uint8_t> bytes) {
  flow_.graph.charge(sizeof(Recognised) + bytes.size());
  if (flow_.graph.is_full()) return;
  flow_.on_host_sync({}, true);
  outputs_.push_back(flow_.downloads.recognise(address, bytes, true));
  hashes_.push_back(hash_of_output({reinterpret_cast<const char*>(bytes.data()), bytes.size()}));
}

std::vector<ValueId> OutputTracer::values_in_use(Provenance& provenance) const {
  const DependenceGraph& graph = flow_.graph;
  bool host_finishes = false;
  bool is_rearranged = false;
  for (const Recognised& output : outputs_) {
    std::size_t hosts = 0;
    for (std::size_t i = 0; i < output.words.size(); ++i) {
      const FlowNode& maker = graph[node_of(output.producers.at(i * kWordBytes))];
      if (output.words[i] == Recognised::kNone || maker.kind == FlowNode::kUpload) ++hosts;
      is_rearranged |= output.words[i] != Recognised::kByAddress;
    }
    host_finishes |= 2 * hosts > output.words.size();
  }
  std::vector<ValueId> values;
  std::uint64_t partial_bytes = 0;
  std::uint64_t downloaded_bytes = 0;
  std::uint64_t fetched_bytes = 0;
  for (const Download& download : flow_.downloads.all()) {
    const std::uint64_t size = download.bytes.size();
    const bool is_early = download.launches_before < graph.launches.size() && !download.is_drivers;
    const bool may_steer = is_early && is_summary(size / kWordBytes, graph.uploads().size());
    const bool is_used = download.is_drivers ? is_rearranged : host_finishes || may_steer;
    for (std::uint64_t at = 0; at < size; at += download.producers.granule()) {
      const ValueId value = download.producers.at(at);
      if (is_early && graph[node_of(value)].kind == FlowNode::kGiven)
        fetched_bytes += download.producers.granule();
      if (!graph.is_kernels(value)) continue;
      if (is_used || download.is_in_output[at]) values.push_back(value);
      if (!download.is_drivers && !download.is_in_output[at])
        partial_bytes += download.producers.granule();
    }
    if (!download.is_drivers) downloaded_bytes += size;
  }
  provenance.given_and_fetched = fetched_bytes / kWordBytes;
  provenance.downloaded = downloaded_bytes / kWordBytes;
  provenance.partial_results = (partial_bytes + kWordBytes - 1) / kWordBytes;
  return values;
}

std::vector<WordOrigin> OutputTracer::origins_of(const Recognised& output,
                                                 const Slice& slice) const {
  std::vector<WordOrigin> origins(output.words.size(), WordOrigin::kHost);
  for (std::uint64_t at = 0; at < origins.size() * kWordBytes; at += output.producers.granule()) {
    const NodeId id = node_of(output.producers.at(at));
    const FlowNode& node = flow_.graph[id];
    if (output.words[at / kWordBytes] == Recognised::kNone || node.kind == FlowNode::kUpload)
      continue;
    WordOrigin& origin = origins[at / kWordBytes];
    origin =
        std::max(origin, node.is_instruction() ? slice.origins[id] : WordOrigin::kCopyOrMemset);
  }
  return origins;
}

std::pair<Provenance, Slice> OutputTracer::take() {
  Provenance provenance{flow_.graph.bytes()};
  Slice slice;
  if (!flow_.graph.is_full()) {
    slice = slice_from(flow_, values_in_use(provenance));
    for (std::size_t i = 0; i < outputs_.size(); ++i)
      provenance.outputs.push_back({hashes_[i], origins_of(outputs_[i], slice)});
    provenance.longest_launch = slice.longest_launch;
    for (const auto& [value, word, size] : flow_.graph.uploads()) {
      const bool is_used = has(slice.consulted[node_of(value)], lane_of(value));
      if (flow_.graph[node_of(value)].kind == FlowNode::kGiven) {
        ++provenance.given;
        provenance.given_and_used += is_used ? 1 : 0;
      } else if (is_used) {
        const auto* bytes = reinterpret_cast<const char*>(&word);
        provenance.uploaded_and_used.insert(provenance.uploaded_and_used.end(), bytes,
                                            bytes + size);
      }
    }
  }
  outputs_.clear();
  hashes_.clear();
  flow_.start_afresh();
  return {std::move(provenance), std::move(slice)};
}

}  // namespace warpschool::sim
