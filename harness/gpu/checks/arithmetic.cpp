// Records a result that arithmetic could not give, once it has had an effect: see
// gpu/vm/bad_arithmetic.h.
#include "gpu/checks/checkers.h"

namespace warpschool::sim {
namespace {

class ArithmeticChecker : public Recorder {
 public:
  using Recorder::Recorder;

  void on_undefined_use(const Place& place, Use use, const Origin& origin) override {
    using evidence::BadArithmetic;
    if (origin.kind < Origin::kDivisionByZero || origin.excused) return;
    const bool divides = origin.kind == Origin::kDivisionByZero;
    if (!divides && use != Use::kResult && use != Use::kPrinted) return;
    const FindingId id = divides ? FindingId::kDivisionByZero : FindingId::kNotFinite;
    findings_.add(id, place, origin.computed_at, [&](FindingBuilder& builder) {
      builder.finding.severity = divides ? Severity::kError : Severity::kWarning;
      builder.at(origin.computed_at, "arithmetic");
      auto kind = origin.kind == Origin::kNan ? BadArithmetic::kNan : BadArithmetic::kInfinity;
      if (divides) kind = BadArithmetic::kDivisionByZero;
      return BadArithmetic{kind, origin.is_half, use, builder.at(place.site(), "effect")};
    });
  }
};

}  // namespace

Checker make_arithmetic_checker(Findings& findings) {
  return std::make_unique<ArithmeticChecker>(findings);
}

}  // namespace warpschool::sim
