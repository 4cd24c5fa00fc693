// Warns of a fetch that is clamped to a texture's edge, where the texture was asked to repeat.
//
// Wrapping is also what a descriptor of zeros asks for, so only a fetch past the edge tells that it
// mattered.
#include "gpu/checks/checkers.h"

namespace warpschool::sim {
namespace {

class TextureChecker : public Recorder {
 public:
  using Recorder::Recorder;

  void on_wrap_ignored(const Place& place, const Call& made_by, bool mirrors) override {
    findings_.add(FindingId::kTextureAddressing, place, 0, [&](FindingBuilder& builder) {
      builder.finding.severity = Severity::kWarning;
      builder.at(place.site(), "access");
      return evidence::WrapIgnored{builder.at(made_by, "allocation"), mirrors};
    });
  }
};

}  // namespace

Checker make_texture_checker(Findings& findings) {
  return std::make_unique<TextureChecker>(findings);
}

}  // namespace warpschool::sim
