// Memory given to cudaHostRegister lies in the host's own pages, which the device cannot map. So it
// works on a copy, as a write-back cache does: a page is fetched when it is first touched, and the
// bytes that changed go back before the host runs again.
#pragma once

#include <map>
#include <utility>

#include "gpu/vm/machine.h"

namespace warpschool::sim {

class RegisteredMemory : public Pager {
 public:
  explicit RegisteredMemory(Machine& machine) : machine_(machine) {}

  // Until this is called, kernels pay nothing for it.
  void start_paging();
  void prepare(Allocation& allocation, std::uint64_t offset, std::uint64_t size,
               bool writes) override;
  // Also forgets all pages, since the host may now change them.
  void write_back();

 private:
  struct Page {
    const Allocation* allocation = nullptr;
    Bytes as_fetched;  // empty until it is written
  };

  Machine& machine_;
  std::map<Address, Page> pages_;
};

}  // namespace warpschool::sim
