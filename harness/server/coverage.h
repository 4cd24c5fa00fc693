// The bytes of global memory that some blocks have read and written, a bit for each.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "gpu/vm/events.h"

namespace warpschool::sim {

class Coverage : public Observer {
 public:
  static constexpr std::uint64_t kPageBytes = 4096;
  using Bits = std::array<std::uint64_t, kPageBytes / 64>;

  struct Page {
    const Allocation* allocation = nullptr;
    std::uint64_t offset = 0;
    Bits read{};
    Bits written{};
    // By atomics that only accumulate, which must all be of one kind.
    Bits updated{};
    Opcode opcode{};
    Type type;

    [[nodiscard]] bool has_changed() const { return written != Bits{} || updated != Bits{}; }
    // Adds another's bytes. Returns false if the order of the two could matter.
    bool join(const Page& other);
  };

  // `on_synchronise` is called at any other atomic or volatile access.
  explicit Coverage(std::function<void()> on_synchronise)
      : on_synchronise_(std::move(on_synchronise)) {}

  [[nodiscard]] bool watches(Allocation::Kind kind) const override {
    return kind < Allocation::kStaticShared;
  }
  void on_access(const Access& access) override;
  [[nodiscard]] const std::vector<const Page*>& pages() const { return pages_; }

  static void for_each_run(
      const Bits& bits, const std::function<void(std::uint64_t start, std::uint64_t size)>& visit);

 private:
  using Pages = std::vector<std::unique_ptr<Page>>;

  void note_update(Page& page, const Instruction& atomic);
  void mark(Pages& pages, const Access& access, std::uint64_t offset, std::uint64_t size);

  std::function<void()> on_synchronise_;
  std::vector<const Page*> pages_;
};

}  // namespace warpschool::sim
