// Each calls what the command of the same purpose calls.
#include "web/tasks.h"

#include "cli/page.h"
#include "cli/study.h"
#include "judge/profile.h"
#include "judge/speed.h"
#include "report/report.h"
#include "web/verdict_data.h"

namespace warpschool::web {
namespace {

Verdict judged(Examiners& examiners, const Offer& offer, const Source& answer, bool with_trace) {
  Verdict verdict;
  examiners.lend(offer, [&](Examiner& examiner) {
    examiner.ask_for_traces(with_trace);
    verdict = examiner.judge(answer);
  });
  return verdict;
}

Product draw_pictures(Examiners& examiners, const Offer& offer, const Source& answer) {
  return {.page =
              to_html(judged(examiners, offer, answer, true), page_parts(examiners.toolchain()))};
}

Product make_profile(Examiners& examiners, const Offer& offer, const Source& answer) {
  const Verdict verdict =
      profile_lesson(examiners.toolchain(), offer->lesson, answer,
                     {.card = usual_card(), .device = examiners.device(), .wants_listing = true});
  return {.page = to_profile_html(verdict, page_parts(examiners.toolchain()))};
}

Work recording(const SoughtFinding& sought, std::uint64_t mebibytes) {
  return [sought, mebibytes](Examiners& examiners, const Offer& offer, const Source& answer) {
    std::shared_ptr<DebugSession> session;
    examiners.lend(offer, [&](Examiner& examiner) {
      session = std::make_shared<DebugSession>(examiner, answer, sought, mebibytes);
    });
    return Product{.data = session->outline(), .debugger = session};
  };
}

}  // namespace

Work checking(const Progress& progress) {
  return [progress](Examiners& examiners, const Offer& offer, const Source& answer) {
    const Verdict verdict = judged(examiners, offer, answer, false);
    record_verdict(progress, offer->lesson, answer, verdict);
    return Product{.data = verdict_data(verdict, answer)};
  };
}

Work inspecting(const std::string& kind, const Json& options, const RoomPolicy& policy) {
  if (kind == "pictures") return draw_pictures;
  if (kind == "profile") return make_profile;
  if (kind != "debugger") throw Refusal(Status::kNotFound, "there is no such kind of task");
  return recording({options.value("id", ""), options.value("line", 0), options.value("case", ""),
                    options.value("side", 0U), options.value("needs_another_order", false)},
                   policy.recording_mebibytes);
}

}  // namespace warpschool::web
