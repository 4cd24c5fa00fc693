// A digest is a sum of hashes, so it depends on which thread got which value, and not on when.
#include "gpu/checks/order_digests.h"

#include <utility>

#include "gpu/checks/diagrams.h"
#include "gpu/vm/access.h"

namespace warpschool::sim {

void OrderDigester::on_access(const Access& access) {
  if (!access.is_strong()) return;
  OrderDigest& digest = digest_at(access);
  const unsigned size = std::min<unsigned>(access.size, sizeof(std::uint64_t));
  for (const unsigned lane : each(access.place.lanes)) {
    std::uint64_t found = has(access.changing, lane) ? 1 : 0;
    if (access.kind == AccessKind::kUpdate)
      copy_small(&found, access.old_values + std::size_t{lane} * access.size, size);
    if (access.kind == AccessKind::kLoad)
      copy_small(&found, access.allocation->bytes + access.offset(lane), size);
    // An overwrite wipes out the updates before it, even where they left the value as it was.
    const std::uint64_t writes_before = access.writes() ? writes_[(*access.addresses)[lane]]++ : 0;
    if (digest.action == evidence::OrderDependent::kOverwrites) found += mix_bits(writes_before);
    const std::uint64_t thread =
        std::uint64_t{access.place.block().serial} << 32U | access.place.warp->thread(lane);
    digest.hash += mix_bits(mix_bits(thread + 1) + found);
  }
}

OrderDigest& OrderDigester::digest_at(const Access& access) {
  using enum evidence::OrderDependent::Action;
  auto action = access.kind == AccessKind::kLoad ? kReads : kOverwrites;
  if (access.kind == AccessKind::kUpdate) {
    const bool exchanges = access.place.instruction->opcode == Opcode::kAtomExch;
    if (access.place.is_result_used()) {
      action = kUsesOldValue;
    } else if (!exchanges) {
      action = kUpdates;
    }
  }
  const SiteId site = access.place.site();
  const auto [entry, is_new] = positions_.try_emplace({site, action}, digests_.size());
  if (is_new) digests_.push_back({site_of(access.place.grid().machine->program, site), action});
  return digests_[entry->second];
}

std::vector<OrderDigest> OrderDigester::take() {
  positions_.clear();
  writes_.clear();
  return std::exchange(digests_, {});
}

}  // namespace warpschool::sim
