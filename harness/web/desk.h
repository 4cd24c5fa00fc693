// One person's place at the server: their answers, their progress, and the tasks on them.
//
// Their folder is laid out as a course is, with lessons/NN-name/exercise.cu and .warpschool/.
// Without a class it is the course itself. Any thread may call any function.
#pragma once

#include <condition_variable>
#include <ctime>
#include <map>
#include <mutex>

#include "cli/saves.h"
#include "web/answer_file.h"
#include "web/fair_queue.h"
#include "web/tasks.h"

namespace warpschool::web {

// What all desks share.
struct Workshop {
  const RoomPolicy& policy;
  Catalogue& catalogue;
  Examiners& examiners;
  FairQueue& queue;
};

struct Task {
  std::string id;
  int lesson = 0;
  std::string revision;
  FairQueue::Cancel cancel;
  bool has_started = false;
  std::shared_ptr<const Product> product;  // one of these two is set at its end
  std::string error;
};

// What the instructor sees of a person.
struct Activity {
  std::optional<int> lesson;
  std::time_t on_lesson_since = 0;
  std::time_t last_seen = 0;
  std::string verdict;  // the last on that lesson
  std::string finding;  // the id of its first error
  std::string message;
  std::time_t finding_since = 0;
  bool is_busy = false;
};

class Desk {
 public:
  Desk(const Workshop& workshop, fs::path folder);

  [[nodiscard]] const fs::path& folder() const { return folder_; }
  [[nodiscard]] const Progress& progress() const { return progress_; }
  [[nodiscard]] AnswerFile file(int lesson) const;

  // Makes it the person's present lesson. Its answer is checked, unless it has been.
  Source open(int lesson);

  // As AnswerFile::save(), and then checks the answer, even if it is unchanged.
  [[nodiscard]] bool save(int lesson, const std::string& text,
                          const std::optional<std::string>& base);

  // Takes the place of the person's last task of that kind. Returns its id.
  std::string inspect(int lesson, const std::string& kind, const Json& options);

  // The revision of the answer, how its tasks stand, and a `stamp` of all that. It waits some
  // seconds for the stamp to differ from `seen`, and meanwhile looks out for an editor's saves.
  // `outside` gives more to be stamped and sent.
  Json watch(int lesson, const std::string& seen, const std::function<Json()>& outside);

  // Throws a Refusal unless the task is this person's, and has ended well.
  std::shared_ptr<const Product> product(const std::string& task) const;
  // Null if there is none of the present text.
  Json verdict(int lesson) const;

  Activity activity() const;

 private:
  struct OpenLesson {
    Saves saves;
    std::optional<Source> answer;
    std::shared_ptr<Task> check;
  };

  // These need the lock.
  OpenLesson& read_again(int lesson);
  std::shared_ptr<Task> start(int lesson, const Source& answer, Work work);
  void check(int lesson);
  void note_verdict(const Task& task);
  Json state_of(int lesson) const;

  void run(Task& task, const std::function<Product()>& work);

  Workshop workshop_;
  fs::path folder_;
  Progress progress_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::map<int, OpenLesson> lessons_;
  std::map<std::string, std::shared_ptr<Task>> inspections_;  // by kind
  Activity activity_;
  std::uint64_t watches_begun_ = 0;
  // Apart, as Progress warns while it holds the lock on the folder, which a save waits for.
  mutable std::mutex warning_mutex_;
  std::string warning_;
};

}  // namespace warpschool::web
