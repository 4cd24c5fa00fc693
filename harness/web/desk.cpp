// A page learns of everything by a request that waits for a change. So it needs no more than plain
// HTTP from a proxy, and after any interruption it has only to ask again.
#include "web/desk.h"

#include "os/error.h"
#include "os/hash.h"
#include "os/interrupt.h"
#include "web/secrets.h"

namespace warpschool::web {
namespace {

using namespace std::chrono_literals;

// Under the time for which a proxy waits.
constexpr std::chrono::seconds kLongestWatch = 15s;
constexpr std::uint64_t kMostWatches = 12;

fs::path whereabouts_file(const fs::path& folder) { return state_folder(folder) / "whereabouts"; }

// The file has a person's Activity, for the server's next start. It is only a convenience, so
// faults are passed over.
Activity stored_activity(const fs::path& folder) {
  if (!fs::exists(whereabouts_file(folder))) return {};
  const Json stored = Json::parse(read_file(whereabouts_file(folder)), nullptr, false);
  if (!stored.is_object()) return {};
  return {.lesson = stored.value("lesson", 0),
          .on_lesson_since = stored.value("since", std::time_t{0}),
          .verdict = stored.value("verdict", ""),
          .finding = stored.value("finding", ""),
          .message = stored.value("message", ""),
          .finding_since = stored.value("finding_since", std::time_t{0})};
}

void store_activity(const fs::path& folder, const Activity& activity) try {
  const Json stored = {{"lesson", *activity.lesson},  {"since", activity.on_lesson_since},
                       {"verdict", activity.verdict}, {"finding", activity.finding},
                       {"message", activity.message}, {"finding_since", activity.finding_since}};
  fs::create_directories(state_folder(folder));
  StagedFile(whereabouts_file(folder), json_text(stored), state_folder(folder)).commit();
} catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): a lesson can still be read
}

Json task_data(const Task& task) {
  const char* state = task.product          ? "done"
                      : !task.error.empty() ? "failed"
                      : task.has_started    ? "running"
                                            : "waiting";
  return {{"id", task.id}, {"revision", task.revision}, {"state", state}, {"error", task.error}};
}

bool has_ended(const Task& task) { return task.product || !task.error.empty(); }

}  // namespace

Desk::Desk(const Workshop& workshop, fs::path folder)
    : workshop_(workshop),
      folder_(std::move(folder)),
      progress_(folder_,
                [this](const std::string& message) {
                  const std::scoped_lock lock(warning_mutex_);
                  warning_ = message;
                }),
      activity_(stored_activity(folder_)) {}

AnswerFile Desk::file(int lesson) const {
  const Offer offer = workshop_.catalogue.at(lesson);
  Lesson own = offer->lesson;
  own.folder = folder_ / "lessons" / own.folder.filename();
  return {std::move(own), offer->starter};
}

Desk::OpenLesson& Desk::read_again(int lesson) {
  const AnswerFile own = file(lesson);
  OpenLesson& open = lessons_[lesson];
  open.saves = Saves(own.lesson().exercise());
  Source answer = own.read();
  if (open.answer && open.answer->text == answer.text) return open;
  own.keep_overwritten_save();
  // It was deleted, and what the page had shown is about to give way to the starter.
  if (open.answer && !fs::exists(answer.path)) own.set_aside(open.answer->text);
  open.answer = std::move(answer);
  for (auto& [kind, task] : inspections_) {
    if (task->lesson != lesson || has_ended(*task)) continue;
    *task->cancel = true;
    task->error = "the file changed before this had ended";
  }
  check(lesson);
  return open;
}

std::shared_ptr<Task> Desk::start(int lesson, const Source& answer, Work work) {
  auto task = std::make_shared<Task>(Task{new_secret(), lesson, revision_of(answer)});
  const Offer offer = workshop_.catalogue.at(lesson);
  task->cancel = workshop_.queue.add(folder_, [this, task, offer, answer, work = std::move(work)] {
    run(*task, [&] { return work(workshop_.examiners, offer, answer); });
  });
  changed_.notify_all();
  return task;
}

void Desk::run(Task& task, const std::function<Product()>& work) {
  std::unique_lock lock(mutex_);
  task.has_started = true;
  changed_.notify_all();
  lock.unlock();
  try {
    auto product = std::make_shared<const Product>(work());
    lock.lock();
    task.product = std::move(product);
    note_verdict(task);
  } catch (const std::exception& error) {
    if (!lock) lock.lock();
    task.error = error.what();
  }
  changed_.notify_all();
}

void Desk::check(int lesson) {
  OpenLesson& open = lessons_.at(lesson);
  if (open.check && !has_ended(*open.check)) {
    if (open.check->revision == revision_of(*open.answer)) return;
    *open.check->cancel = true;
  }
  open.check = start(lesson, *open.answer, checking(progress_));
}

void Desk::note_verdict(const Task& task) {
  if (activity_.lesson != task.lesson || lessons_.at(task.lesson).check.get() != &task) return;
  const Json& verdict = task.product->data;
  activity_.verdict = verdict.at("verdict");
  const Json first = activity_.verdict == "pass" ? Json::object() : verdict.at("findings").at(0);
  if (std::exchange(activity_.finding, first.value("id", "")) != first.value("id", ""))
    activity_.finding_since = std::time(nullptr);
  activity_.message = first.value("message", "");
  store_activity(folder_, activity_);
}

Source Desk::open(int lesson) {
  const std::scoped_lock lock(mutex_);
  const OpenLesson& open = read_again(lesson);
  if (!open.check->error.empty()) check(lesson);
  if (activity_.lesson != lesson) {
    activity_ = {lesson, std::time(nullptr), std::time(nullptr)};
    if (open.check->product) note_verdict(*open.check);
    store_activity(folder_, activity_);
  }
  return *open.answer;
}

bool Desk::save(int lesson, const std::string& text, const std::optional<std::string>& base) {
  const std::scoped_lock lock(mutex_);
  const bool is_saved = file(lesson).save(text, base);
  if (is_saved) file(lesson).keep_draft(nullptr);
  read_again(lesson);
  if (is_saved) check(lesson);
  return is_saved;
}

std::string Desk::inspect(int lesson, const std::string& kind, const Json& options) {
  Work work = inspecting(kind, options, workshop_.policy);
  const std::scoped_lock lock(mutex_);
  const Source& answer = *read_again(lesson).answer;
  if (inspections_.contains(kind)) *inspections_.at(kind)->cancel = true;
  return inspections_.insert_or_assign(kind, start(lesson, answer, std::move(work)))
      .first->second->id;
}

Json Desk::state_of(int lesson) const {
  const OpenLesson& open = lessons_.at(lesson);
  const std::scoped_lock lock(warning_mutex_);
  Json state = {{"revision", open.check->revision},
                {"tasks", {{"check", task_data(*open.check)}}},
                {"progress", content_hash(fingerprint_of_file(state_folder(folder_) / "progress"))},
                {"warning", warning_}};
  for (const auto& [kind, task] : inspections_) {
    if (task->lesson == lesson) state["tasks"][kind] = task_data(*task);
  }
  return state;
}

Json Desk::watch(int lesson, const std::string& seen, const std::function<Json()>& outside) {
  const auto deadline = FairQueue::Clock::now() + kLongestWatch;
  std::unique_lock lock(mutex_);
  // A tab that has gone away is not noticed, so the oldest wait ends to make room for a new one.
  const std::uint64_t own = ++watches_begun_;
  changed_.notify_all();
  if (!lessons_.contains(lesson) || !lessons_.at(lesson).check) read_again(lesson);
  OpenLesson& open = lessons_.at(lesson);
  while (true) {
    activity_.last_seen = std::time(nullptr);
    if (open.saves.has_ended(open.answer)) read_again(lesson);
    Json state = state_of(lesson);
    state.update(outside());
    state["stamp"] = content_hash(json_text(state));
    if (state["stamp"] != seen || FairQueue::Clock::now() > deadline ||
        watches_begun_ - own >= kMostWatches)
      return state;
    changed_.wait_for(lock, open.saves.is_under_way() ? 10ms : workshop_.policy.between_looks);
    throw_if_interrupted();
  }
}

std::shared_ptr<const Product> Desk::product(const std::string& task) const {
  const std::scoped_lock lock(mutex_);
  for (const auto& [number, open] : lessons_) {
    if (open.check && open.check->id == task && open.check->product) return open.check->product;
  }
  for (const auto& [kind, each] : inspections_) {
    if (each->id == task && each->product) return each->product;
  }
  throw Refusal(Status::kNotFound, "that result is gone: a newer one has taken its place");
}

Json Desk::verdict(int lesson) const {
  const std::scoped_lock lock(mutex_);
  const auto open = lessons_.find(lesson);
  if (open == lessons_.end() || !open->second.check || !open->second.check->product) return nullptr;
  return open->second.check->product->data;
}

Activity Desk::activity() const {
  const std::scoped_lock lock(mutex_);
  Activity activity = activity_;
  for (const auto& [number, open] : lessons_)
    activity.is_busy |= open.check && !has_ended(*open.check);
  return activity;
}

}  // namespace warpschool::web
