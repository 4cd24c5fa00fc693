// The host's own loads and stores, held against the device's work.
//
// Undefined bytes may be copied to the host, as the unused end of a buffer often is. They keep
// their poison there, and become a mistake only when the host reads one as a value.
#pragma once

#include <map>
#include <optional>

#include "gpu/vm/events.h"

namespace warpschool::sim {

struct DeviceState;

// A copy to the host that carried bytes which nothing had written.
struct UndefinedDownload {
  std::uint64_t size = 0;
  const Allocation* source = nullptr;
  std::uint64_t source_offset = 0;
  Call call;
  SiteId read_at = 0;  // where a kernel read them, if it copied them there
};

// What the device knows of the host's side.
struct HostView {
  struct Read {
    Transfer bytes;
    Call place;
  };

  std::map<Address, UndefinedDownload> undefined_downloads;
  bool has_used_undefined = false;
  Call last_launch;                            // that has started
  std::pair<StreamClock, Call> newest_launch;  // that has been issued
  std::optional<Read> stale_read;              // that was let go ahead of the queued work
  std::optional<Transfer> last_poll;           // the last read while work was waiting
};

// Whether the host can reach bytes that nothing has written, and its use of them would be news.
bool host_has_undefined(const DeviceState& device);

// Must come before the host's next command.
void check_stale_read(DeviceState& device);

}  // namespace warpschool::sim
