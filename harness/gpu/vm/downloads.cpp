// By content, a word matches together with a neighbour. It matches alone only in an output, and
// only if it is no input's value: otherwise a host could sort what a kernel had merely copied.
#include "gpu/vm/downloads.h"

namespace warpschool::sim {

void Downloads::add(Address to, const Allocation& from, std::uint64_t offset, std::uint64_t size,
                    bool is_drivers) {
  graph_->charge(sizeof(Download) + size + size * sizeof(ValueId) / from.producers.granule());
  if (graph_->is_full()) return;
  latest_at_.erase(latest_at_.lower_bound(to), latest_at_.lower_bound(to + size));
  latest_at_[to] = downloads_.size();
  Download& download =
      downloads_.emplace_back(Download{to,
                                       {from.bytes + offset, from.bytes + offset + size},
                                       {},
                                       is_drivers,
                                       graph_->launches.size(),
                                       std::vector<bool>(size)});
  download.producers.copy(0, from.producers, offset, size);
}

void Downloads::bring_indices_up_to_date() {
  constexpr std::uint64_t kBytesPerEntry = 160;
  for (; indexed_ < downloads_.size(); ++indexed_) {
    const Download& download = downloads_[indexed_];
    const std::span<const std::uint8_t> bytes = download.bytes;
    for (std::uint32_t at = 0; at + kWordBytes <= bytes.size() && !graph_->is_full();
         at += download.producers.granule()) {
      if (!graph_->is_kernels(download.producers.at(at))) continue;
      const Position position{static_cast<std::uint32_t>(indexed_), at};
      words_[word_at<std::uint32_t>(bytes.subspan(at))].push_back(position);
      if (at + sizeof(std::uint64_t) <= bytes.size())
        pairs_[word_at<std::uint64_t>(bytes.subspan(at))].push_back(position);
      graph_->charge(kBytesPerEntry);
    }
  }
}

bool Downloads::match_address(Address address, std::span<const std::uint8_t> word, bool is_output,
                              std::uint64_t offset, MemoryProducers& producers) {
  // A word of the host's may lie across rows that were copied one by one.
  struct Piece {
    Download* download;
    std::uint64_t start;
    std::uint64_t size;
  };
  std::array<Piece, kWordBytes> pieces;
  std::size_t count = 0;
  for (std::uint64_t done = 0; done < word.size(); done += pieces[count++].size) {
    const auto after = latest_at_.upper_bound(address + done);
    if (after == latest_at_.begin()) return false;
    Download& download = downloads_[std::prev(after)->second];
    const std::uint64_t start = address + done - download.address;
    if (start >= download.bytes.size()) return false;
    const std::uint64_t size = std::min(word.size() - done, download.bytes.size() - start);
    if (std::memcmp(&word[done], &download.bytes[start], size) != 0) return false;
    pieces[count] = {&download, start, size};
  }
  for (const auto& [download, start, size] : std::span(pieces).first(count)) {
    producers.copy(offset, download->producers, start, size);
    for (std::uint64_t i = 0; is_output && i < size; ++i) download->is_in_output[start + i] = true;
    offset += size;
  }
  return true;
}

bool Downloads::match_content(std::span<const std::uint8_t> bytes, bool is_output,
                              std::uint64_t offset, MemoryProducers& producers) {
  if (offset + kWordBytes > bytes.size()) return false;
  const auto take = [&](Index& index, std::uint64_t key, unsigned skipped, unsigned size) {
    const auto found = index.find(key);
    if (found == index.end()) return false;
    std::vector<Position>& positions = found->second;
    const Position latest = positions.back();
    producers.copy(offset, downloads_[latest.download].producers, latest.offset + skipped,
                   kWordBytes);
    if (!is_output) return true;
    // Equal values cannot be told apart, so all of them count. Once is enough for that.
    for (const auto& [download, at] : positions) {
      for (unsigned i = 0; i < size; ++i) downloads_[download].is_in_output[at + i] = true;
    }
    positions = {latest};
    return true;
  };
  constexpr unsigned kPair = 2 * kWordBytes;
  const auto pair_at = [&](std::uint64_t at) { return word_at<std::uint64_t>(bytes.subspan(at)); };
  if (offset + kPair <= bytes.size() && take(pairs_, pair_at(offset), 0, kPair)) return true;
  if (offset > 0 && take(pairs_, pair_at(offset - kWordBytes), kWordBytes, kPair)) return true;
  if (!is_output) return false;

  for (; uploads_seen_ < graph_->uploads().size(); ++uploads_seen_)
    uploaded_words_.insert(graph_->uploads()[uploads_seen_].word);
  const auto word = word_at<std::uint32_t>(bytes.subspan(offset));
  const bool has_no_order = is_summary(bytes.size() / kWordBytes, 0);
  return (has_no_order || !uploaded_words_.contains(word)) && take(words_, word, 0, kWordBytes);
}

Recognised Downloads::recognise(Address address, std::span<const std::uint8_t> bytes,
                                bool is_output) {
  Recognised known{std::vector<Recognised::Match>((bytes.size() + kWordBytes - 1) / kWordBytes)};
  for (std::uint64_t at = 0; at < bytes.size() && !downloads_.empty(); at += kWordBytes) {
    const auto word = bytes.subspan(at, std::min<std::uint64_t>(kWordBytes, bytes.size() - at));
    if (match_address(address + at, word, is_output, at, known.producers)) {
      known.words[at / kWordBytes] = Recognised::kByAddress;
      continue;
    }
    bring_indices_up_to_date();
    if (match_content(bytes, is_output, at, known.producers))
      known.words[at / kWordBytes] = Recognised::kByContent;
  }
  return known;
}

}  // namespace warpschool::sim
