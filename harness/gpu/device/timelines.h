// The order among streams, events and the host, as vector clocks.
//
// A timeline is a sequence of operations, each of which follows the one before. A clock says how
// many of each timeline's operations come first. The scheduler starts an operation when all those
// have ended, and the stream checker judges by the same clocks.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "gpu/vm/events.h"

namespace warpschool::sim {

struct Capture;

struct Stream {
  std::size_t timeline = 0;
  StreamClock clock;
  bool is_blocking = true;
  int priority = 0;
  std::uint64_t events_in_a_row = 0;  // recorded since its last work
  std::shared_ptr<Capture> capture;
  std::vector<Handle> captured_tail;  // the nodes that the next captured work depends on
  bool is_threads_own = false;
};

struct Event {
  bool is_timed = true;
  std::optional<std::uint64_t> recorded_at;  // by the host's clock
  std::uint64_t delay = 0;  // after the work before it, since recording takes time too
  StreamClock clock;
  std::shared_ptr<Capture> capture;
  std::vector<Handle> captured_tail;
};

class Timelines {
 public:
  Timelines() { create_stream(kDefaultStream, true, 0); }

  Stream& legacy() { return streams_.begin()->second; }
  std::map<Handle, Stream>& streams() { return streams_; }
  void create_stream(Handle handle, bool is_blocking, int priority);
  void destroy_stream(Handle handle);

  // What the stream's next work follows: its own, what the host has waited for, and by the default
  // stream's rules that of other streams.
  StreamClock next_start(const Stream& stream);
  // The clock of one more operation on `timeline`, after all that `clock` has seen.
  StreamClock tick(std::size_t timeline, StreamClock clock);

  std::size_t take_timeline();
  void give_back(std::size_t timeline) { spare_.push_back(timeline); }

  [[nodiscard]] const StreamClock& everything() const { return issued_; }
  // What any of the host's threads has waited for; what the calling one knows of; what all do.
  [[nodiscard]] const StreamClock& host() const { return host_; }
  [[nodiscard]] const StreamClock& caller() const { return threads_ ? threads_->callers : host_; }
  [[nodiscard]] const StreamClock& all_threads() const {
    return threads_ ? threads_->common : host_;
  }
  void begin_call(const std::optional<ThreadClocks>& threads);
  void host_waited_for(const StreamClock& clock);
  [[nodiscard]] bool is_idle() const { return is_within(issued_, all_threads()); }

 private:
  std::map<Handle, Stream> streams_;
  StreamClock issued_;
  StreamClock host_;
  std::optional<ThreadClocks> threads_;
  StreamClock destroyed_blocking_;
  std::vector<std::size_t> spare_;
};

}  // namespace warpschool::sim
