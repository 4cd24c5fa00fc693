// The pages hang on their allocation, so a process may make only one Coverage.
#include "server/coverage.h"

namespace warpschool::sim {

bool Coverage::Page::join(const Page& other) {
  std::uint64_t clash = 0;
  for (std::size_t i = 0; i < read.size(); ++i) {
    clash |= (written[i] & (other.read[i] | other.written[i])) | (read[i] & other.written[i]);
    read[i] |= other.read[i];
    written[i] |= other.written[i];
  }
  return clash == 0;
}

void Coverage::mark(Pages& pages, const Access& access, std::uint64_t offset, std::uint64_t size) {
  for (const std::uint64_t end = offset + size; offset < end; offset += 64 - offset % 64) {
    std::unique_ptr<Page>& page = pages[offset / kPageBytes];
    if (!page) {
      page = std::make_unique<Page>(Page{access.allocation, offset - offset % kPageBytes});
      pages_.push_back(page.get());
    }
    (access.writes() ? page->written : page->read)[offset % kPageBytes / 64] |=
        low_bits(end - offset) << offset % 64;
  }
}

void Coverage::on_access(const Access& access) {
  if (access.ordering.atomic || access.ordering.is_volatile) on_synchronise_();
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
