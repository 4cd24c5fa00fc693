// The pages hang on their allocation, so a process may make only one Coverage.
#include "server/coverage.h"

namespace warpschool::sim {
namespace {

// An atomic whose result nobody reads, and which gives the same total in any order. Floats do not,
// and are added again in the right one.
bool only_accumulates(const Access& access) {
  using enum Opcode;
  constexpr std::array kCommuting = {kAtomAdd, kAtomMin, kAtomMax, kAtomAnd, kAtomOr, kAtomXor};
  const Ordering& ordering = access.ordering;
  return std::ranges::count(kCommuting, access.place.instruction->opcode) > 0 &&
         ordering.scope == Scope::kDevice && !ordering.releases && !ordering.acquires &&
         !access.place.grid().facts().orders_finely && !access.place.is_result_used();
}

}  // namespace

bool Coverage::Page::join(const Page& other) {
  const bool are_updates_alike = updated == Bits{} || other.updated == Bits{} ||
                                 (opcode == other.opcode && type == other.type);
  if (other.updated != Bits{}) std::tie(opcode, type) = std::pair(other.opcode, other.type);
  std::uint64_t clash = 0;
  for (std::size_t i = 0; i < read.size(); ++i) {
    clash |= (written[i] & (other.read[i] | other.written[i])) | (read[i] & other.written[i]);
    read[i] |= other.read[i];
    written[i] |= other.written[i];
    updated[i] |= other.updated[i];
    clash |= updated[i] & (read[i] | written[i]);
  }
  return clash == 0 && are_updates_alike;
}

void Coverage::note_update(Page& page, const Instruction& atomic) {
  if (page.opcode == atomic.opcode && page.type == atomic.type) return;
  if (page.updated != Bits{}) on_synchronise_();
  page.opcode = atomic.opcode;
  page.type = atomic.type;
}

void Coverage::mark(Pages& pages, const Access& access, std::uint64_t offset, std::uint64_t size) {
  for (const std::uint64_t end = offset + size; offset < end; offset += 64 - offset % 64) {
    std::unique_ptr<Page>& page = pages[offset / kPageBytes];
    if (!page) {
      page = std::make_unique<Page>(Page{access.allocation, offset - offset % kPageBytes});
      pages_.push_back(page.get());
    }
    Bits* bits = access.writes() ? &page->written : &page->read;
    if (access.kind == AccessKind::kUpdate) {
      note_update(*page, *access.place.instruction);
      bits = &page->updated;
    }
    (*bits)[offset % kPageBytes / 64] |= low_bits(end - offset) << offset % 64;
  }
}

void Coverage::on_access(const Access& access) {
  if (access.is_strong() && !only_accumulates(access)) on_synchronise_();
  auto& pages = access.allocation->attachments.get<Pages>();
  if (pages.empty()) pages.resize(access.allocation->size / kPageBytes + 1);
  access.for_each_run(
      [&](std::uint64_t offset, std::uint64_t size) { mark(pages, access, offset, size); });
}

void Coverage::for_each_run(const Bits& bits,
                            const std::function<void(std::uint64_t, std::uint64_t)>& visit) {
  // The first bit from `at` on that has this value.
  const auto next = [&](std::uint64_t at, bool set) {
    for (; at < kPageBytes; at += 64 - at % 64) {
      const std::uint64_t word = (set ? bits[at / 64] : ~bits[at / 64]) >> at % 64;
      if (word != 0) return at + std::countr_zero(word);
    }
    return kPageBytes;
  };
  for (std::uint64_t start = next(0, true); start < kPageBytes;) {
    const std::uint64_t end = next(start, false);
    visit(start, end - start);
    start = next(end, true);
  }
}

}  // namespace warpschool::sim
