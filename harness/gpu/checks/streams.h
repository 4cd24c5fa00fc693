// Finds missing order between streams, and between the host and the device.
//
// An operation's footprint, the bytes that it touched, is kept until the host has waited for it.
// Whatever touches the same bytes without being ordered after it is reported, whichever ran first.
//
// Operations may also be ordered by a flag in memory, as in the PTX manual's "Memory Consistency
// Model". Whoever sees a flag that was released has acquired all that came before it. The checker
// then forgets those footprints for everyone, which may hide a race but never invents one.
#pragma once

#include <functional>
#include <set>

#include "gpu/checks/checkers.h"

namespace warpschool::sim {

class StreamChecker : public Recorder {
 public:
  using Recorder::Recorder;

  // Holds an access of the host's own code against the work that its thread has not `known` to end.
  void check_host(const Transfer& transfer, const StreamClock& known,
                  const std::function<Call()>& place);
  // The part of that which orders the host after work that has released these bytes.
  void acquire_on_host(const Transfer& read, const StreamClock& known);
  // Whether check_host would do nothing for these bytes.
  [[nodiscard]] bool is_quiet(const Transfer& transfer, const StreamClock& known) const;
  // The host, or another stream, may have learnt that all up to `clock` has happened.
  void forget(const StreamClock& clock);

  void on_operation_start(const Operation& operation) override { on_operation_resume(operation); }
  void on_operation_resume(const Operation& operation) override;
  void on_host_sync(const StreamClock& finished, bool is_idle) override;
  [[nodiscard]] bool watches(Allocation::Kind kind) const override {
    return kind < Allocation::kStaticShared;
  }
  void on_access(const Access& access) override;
  void on_agent_access(const AgentAccess& access) override;
  void on_fence(const Place& place, Scope scope) override;
  void on_transfer(const Transfer& transfer) override;

 private:
  struct InFlight;

  InFlight& enter(const Allocation& allocation);
  void check_lane(const Access& access, unsigned lane, InFlight& in_flight);

  std::shared_ptr<const Operation> running_;
  std::uint64_t turn_ = 0;   // counts starts and resumptions
  bool has_fenced_ = false;  // of the running operation
  std::shared_ptr<const Operation> reported_;
  std::set<const Allocation*> busy_;
};

}  // namespace warpschool::sim
