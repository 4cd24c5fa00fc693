// An Examiner waits for its threads as it goes, so none is destroyed under the lock.
#include "web/examiners.h"

#include <algorithm>

namespace warpschool::web {

Examiners::Kept Examiners::take(const Offer& offer) {
  {
    const std::scoped_lock lock(mutex_);
    if (const auto found = std::ranges::find(idle_, offer, &Kept::offer); found != idle_.end()) {
      Kept kept = std::move(*found);
      idle_.erase(found);
      return kept;
    }
  }
  Kept kept{offer, std::make_unique<Examiner>(toolchain_, offer->lesson, device_, seed_)};
  kept.examiner->predict_times();
  // This goes on after a job that does not need it.
  if (policy_.prepares_references) kept.examiner->prepare();
  return kept;
}

void Examiners::put_back(Kept kept) {
  std::list<Kept> dropped;
  const std::scoped_lock lock(mutex_);
  idle_.push_front(std::move(kept));
  if (idle_.size() > policy_.examiners_kept)
    dropped.splice(dropped.end(), idle_, std::prev(idle_.end()));
}

// After an Error it is not kept: the fault may pass, as a full disk does, and it would remember.
void Examiners::lend(const Offer& offer, const std::function<void(Examiner&)>& use) {
  Kept kept = take(offer);
  try {
    use(*kept.examiner);
  } catch (const Interrupted&) {
    put_back(std::move(kept));
    throw;
  }
  put_back(std::move(kept));
}

}  // namespace warpschool::web
