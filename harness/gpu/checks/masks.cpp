// Records a warp collective whose mask does not name the lanes that really take part.
#include "gpu/checks/checkers.h"

namespace warpschool::sim {
namespace {

class MaskChecker : public Recorder {
 public:
  using Recorder::Recorder;

  void on_mask_mistake(const MaskMistake& mistake) override {
    if (mistake.place.grid().error != DeviceError::kNone) return;
    findings_.add(FindingId::kWarpMask, mistake.place, 0, [&](FindingBuilder& builder) {
      builder.at(mistake.place.site(), "call");
      return evidence::WrongMask{mistake.reason, mistake.mask, mistake.culprits,
                                 mistake.other_mask};
    });
  }
};

}  // namespace

Checker make_mask_checker(Findings& findings) { return std::make_unique<MaskChecker>(findings); }

}  // namespace warpschool::sim
