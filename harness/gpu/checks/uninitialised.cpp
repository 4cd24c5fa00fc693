// Records the use of a value that the program never gave: where it was read, where it was first
// computed with, and where it came to matter.
#include "gpu/checks/checkers.h"

namespace warpschool::sim {
namespace {

const Allocation* memory_of(const Place& place, const Origin& origin) {
  const auto& shared = place.block().shared;
  return origin.shared_variable != 0 && origin.shared_variable < shared.size()
             ? shared[origin.shared_variable].get()
             : origin.allocation;
}

Evidence undefined_value(FindingBuilder& builder, const Place& place, Use use,
                         const Origin& origin) {
  builder.at(origin.computed_at != 0 ? origin.computed_at : place.site(), "use");
  builder.is_used_as_address = use == Use::kAddress && origin.kind != Origin::kAbsentLane;
  evidence::UndefinedValue found{.read_at = origin.upload ? builder.at(*origin.upload, "copy")
                                                          : builder.at(origin.read_at, "read"),
                                 .position = origin.offset,
                                 .use = use};
  if (origin.upload) found.source = evidence::UndefinedValue::kUpload;
  if (origin.kind == Origin::kAbsentLane) {
    found.source = evidence::UndefinedValue::kAbsentLane;
  } else if (origin.kind == Origin::kPendingProduct) {
    found.source = evidence::UndefinedValue::kPendingProduct;
  } else if (origin.kind == Origin::kPendingCopy) {
    found.source = evidence::UndefinedValue::kPendingCopy;
  } else if (const Allocation* memory = memory_of(place, origin)) {
    found.memory = builder.about(*memory);
  }
  found.effect_at = builder.at(place.site(), "effect");
  return found;
}

class UninitialisedChecker : public Recorder {
 public:
  using Recorder::Recorder;

  void on_undefined_use(const Place& place, Use use, const Origin& origin) override {
    if (origin.kind < Origin::kDivisionByZero) report(place, use, origin, false);
  }

  void on_undefined_store(const Place& place, const Origin& origin) override {
    report(place, Use::kResult, origin, true);
  }

 private:
  void report(const Place& place, Use use, const Origin& origin, bool is_held) {
    // After a fault, threads read what the ones that were stopped would have written.
    if (origin.excused || place.grid().error != DeviceError::kNone) return;
    if (place.trusted() && origin.kind == Origin::kVariable) return;
    FindingId id = FindingId::kUninitialisedRead;
    if (origin.kind == Origin::kAbsentLane) id = FindingId::kAbsentLane;
    if (origin.kind == Origin::kPendingProduct) id = FindingId::kAsyncRace;
    findings_.add(id, place, subject_of(memory_of(place, origin)), [&](FindingBuilder& builder) {
      if (is_held) builder.held_for = origin;
      return undefined_value(builder, place, use, origin);
    });
  }
};

}  // namespace

Checker make_uninitialised_checker(Findings& findings) {
  return std::make_unique<UninitialisedChecker>(findings);
}

}  // namespace warpschool::sim
