// Which bytes hold a value that the program never gave them, and where each came from.
//
// Such bytes may be copied freely, as a struct's padding is. They are followed through registers
// and memory, and matter only where they are used.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "gpu/ir/instruction.h"

namespace warpschool::sim {

struct Allocation;
struct Call;

// An index into Origins. 0 marks memory that nothing has written at all.
using OriginId = std::uint16_t;

struct Origin {
  enum Kind : std::uint8_t {
    kMemory,
    kUpload,   // of host memory that was never written
    kLibrary,  // a result of cuBLAS, made from memory that was never written
    kVariable,
    kAbsentLane,
    kPendingCopy,
    kPendingProduct,  // an accumulator of wgmma, until its group has been waited for
    // See bad_arithmetic.h.
    kDivisionByZero,
    kOverflow,
    kInfinity,
    kNan,
  };

  Kind kind = kVariable;
  const Allocation* allocation = nullptr;  // outside shared and local memory
  std::uint32_t shared_variable = 0;
  SiteId read_at = 0;
  SiteId computed_at = 0;  // the first arithmetic on it; 0 while it has only been copied
  bool excused = false;    // CUB and Thrust compute on their own spare slots by design
  std::uint8_t group = 0;  // the low bits of a pending product's
  // The rest are those of the first such value, and no part of an origin's identity.
  std::uint64_t offset = 0;
  bool is_half = false;
  std::shared_ptr<const Call> upload;

  [[nodiscard]] bool is_not_finite() const { return kind >= kOverflow; }
  [[nodiscard]] bool is_only_pending() const { return kind == kPendingProduct && computed_at == 0; }
  // Whether a finding about it may be waiting for it to be read: see Observer::on_undefined_store.
  [[nodiscard]] bool is_held() const {
    return allocation != nullptr && (computed_at != 0 || kind == kLibrary);
  }
};

class Origins {
 public:
  OriginId intern(const Origin& origin);
  OriginId computed(OriginId id, SiteId site);
  const Origin& operator[](OriginId id) const { return origins_[id]; }

 private:
  using Key = std::tuple<Origin::Kind, const Allocation*, std::uint32_t, SiteId, SiteId, bool,
                         std::uint8_t>;

  std::vector<Origin> origins_{1};
  std::map<Key, OriginId> ids_;
};

// The undefined part of one lane's value.
struct Taint {
  std::uint16_t bytes = 0;  // a bit for each
  OriginId origin = 0;
};

// One bit for each byte of a piece of memory, and origins only where tainted values were stored.
class Definedness {
 public:
  void reset(std::size_t size, bool defined);
  [[nodiscard]] bool all_defined() const { return undefined_.empty(); }

  // These three take a naturally aligned access of at most 16 bytes.
  [[nodiscard]] std::uint16_t undefined_bytes(std::size_t offset, unsigned size) const {
    return all_defined() ? 0 : undefined_[offset / 64] >> offset % 64 & ((1U << size) - 1);
  }
  [[nodiscard]] Taint read(std::size_t offset, unsigned size) const {
    const std::uint16_t bytes = undefined_bytes(offset, size);
    return {bytes, bytes == 0 ? OriginId{0} : origin_at(offset + first_lane(bytes))};
  }
  void write(std::size_t offset, unsigned size, Taint taint) {
    if (!all_defined()) undefined_[offset / 64] &= ~(low_bits(size) << offset % 64);
    if (taint.bytes != 0) mark(offset, taint);
  }

  void define(std::size_t offset, std::size_t size);
  // Defines the bytes whose origin passes the test.
  void define_if(const std::function<bool(OriginId)>& test);
  void copy(std::size_t offset, const Definedness& from, std::size_t from_offset, std::size_t size);

  // The first undefined byte in [offset, end), or `end`.
  [[nodiscard]] std::size_t find_undefined(std::size_t offset, std::size_t end) const;
  // Those of the undefined bytes in [offset, end) that have one.
  [[nodiscard]] std::set<OriginId> origins_in(std::size_t offset, std::size_t end) const;

 private:
  static constexpr std::size_t kPage = 256;

  [[nodiscard]] OriginId origin_at(std::size_t offset) const;
  void mark(std::size_t offset, Taint taint);

  std::size_t size_ = 0;
  std::vector<std::uint64_t> undefined_;
  std::unordered_map<std::size_t, std::array<OriginId, kPage>> origins_;
};

}  // namespace warpschool::sim
