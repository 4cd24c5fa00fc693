// Records what a thread did that it cannot do: a failed assertion, a bad call, a bad free.
#include "gpu/checks/checkers.h"

namespace warpschool::sim {
namespace {

FindingId id_of(const Abort& abort) {
  switch (abort.reason) {
    case Abort::kAssert:
    case Abort::kTrap:
      return FindingId::kDeviceAssert;
    case Abort::kOutsideSurface:
    case Abort::kBoxBeforeStart:
      return FindingId::kOutOfBounds;
    case Abort::kStackOverflow:
    case Abort::kStackFull:
      return FindingId::kStackOverflow;
    case Abort::kBadCall:
    case Abort::kBadTexture:
    case Abort::kNoTensorMap:
    case Abort::kSharedForChild:
      return FindingId::kInvalidPointer;
    case Abort::kMisalignedBox:
    case Abort::kOddBulkSize:
      return FindingId::kMisalignedAccess;
    case Abort::kTooManyRegisters:
      return FindingId::kDeadlock;
    case Abort::kBadLaunch:
      return FindingId::kInvalidLaunch;
    case Abort::kBadFree:
      break;
  }
  return abort.allocation != nullptr && abort.allocation->freed ? FindingId::kDoubleFree
                                                                : FindingId::kInvalidPointer;
}

Evidence aborted_thread(FindingBuilder& builder, const Abort& abort) {
  builder.at(abort.place.site(), "call");
  evidence::ThreadAborted found{abort.reason, abort.assertion, abort.shape,
                                abort.place.frame->depth};
  found.stack_bytes = abort.place.grid().machine->stack_limit;
  if (abort.allocation == nullptr) return found;
  found.memory = builder.about(*abort.allocation);
  if (abort.allocation->freed) found.freed_at = builder.at(abort.allocation->freed_by, "free");
  return found;
}

class AbortChecker : public Recorder {
 public:
  using Recorder::Recorder;

  void on_abort(const Abort& abort) override {
    findings_.add(id_of(abort), abort.place, 0,
                  [&](FindingBuilder& builder) { return aborted_thread(builder, abort); });
  }
};

}  // namespace

Checker make_abort_checker(Findings& findings) { return std::make_unique<AbortChecker>(findings); }

}  // namespace warpschool::sim
