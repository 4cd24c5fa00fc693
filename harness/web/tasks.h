// The work that a page can ask for on an answer. Each kind builds and runs it, and so is queued.
#pragma once

#include <functional>
#include <memory>

#include "course/progress.h"
#include "web/debug_session.h"
#include "web/examiners.h"

namespace warpschool::web {

struct Product {
  Json data;         // a check's verdict, or a debugger's outline
  std::string page;  // of pictures, or of a profile
  std::shared_ptr<DebugSession> debugger;
};

// Throws an Error if the answer cannot be judged.
using Work = std::function<Product(Examiners&, const Offer&, const Source& answer)>;

// The verdict is recorded before anyone is told of it, so a pass that was seen is never lost.
Work checking(const Progress& progress);

// For "pictures", "profile" or "debugger". Throws a Refusal for another kind.
Work inspecting(const std::string& kind, const Json& options, const RoomPolicy& policy);

}  // namespace warpschool::web
