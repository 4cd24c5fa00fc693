// Both tools take a folder for each student, and a folder of base code that they disregard. JPlag
// picks files by their endings and knows no CUDA, so each is called exercise.cpp.
#include <set>

#include "grade/review/review.h"

namespace warpschool {
namespace {

// The files of the last export, one a line. No others are ever removed.
constexpr const char* kListName = "similarity";

void keep_current(const Store& store, const fs::path& name, const std::string& text) {
  const fs::path file = store.folder() / name;
  if (fs::exists(file) && read_file(file) == text) return;
  fs::create_directories(file.parent_path());
  store.publish(name, text);
}

}  // namespace

void export_answers(const Gradebook& book) {
  const Store& store = *book.store;
  std::set<std::string> current;
  const auto add = [&](const fs::path& folder, const std::string& text) {
    keep_current(store, *current.insert(folder / "exercise.cpp").first, text);
  };
  for (std::size_t i = 0; i < book.columns.size(); ++i) {
    const fs::path lesson = fs::path("similarity") / book.columns[i].folder;
    add(lesson / "base", book.exam->lesson(book.columns[i].number).starter());
    std::set<std::string> groups;
    for (const Gradebook::Row& row : book.rows) {
      const HandIn* answer = row.cells[i].answer;
      const std::string& group = row.student->group;
      // A group's work is there once, or it would be found to be a copy of itself.
      if (answer == nullptr || (!group.empty() && !groups.insert(group).second)) continue;
      add(lesson / "students" / fs::path(row.page).stem(), read_file(store.answer(answer->id)));
    }
  }
  for (const std::string& name : split(store.recall(kListName).value_or(""), '\n')) {
    const fs::path file = real_path(store.folder() / name);
    if (current.contains(name) || !is_inside(file, store.folder() / "similarity")) continue;
    std::error_code not_empty;
    fs::remove(file, not_empty);
    fs::remove(file.parent_path(), not_empty);
  }
  store.remember(kListName, join({current.begin(), current.end()}, "\n"));
}

}  // namespace warpschool
