// With both --assignment and --lessons, the file gives the points and the option the lessons.
#include <algorithm>

#include "course/assignment.h"
#include "grade/commands.h"
#include "os/error.h"

namespace warpschool {
namespace {

// "1-5,7,pitched-arrays". Numbers that a course skips may lie inside a range.
std::vector<int> numbers_in(const std::string& list, const fs::path& course) {
  const Pattern range(R"(^(\d{1,6}) *- *(\d{1,6})$)");
  std::vector<int> numbers;
  for (const std::string& item : split(list, ',')) {
    const std::optional<Match> ends = range.search(trim(item));
    const int first = find_lesson(course, ends ? ends->groups[1] : trim(item)).number;
    const int last = ends ? find_lesson(course, ends->groups[2]).number : first;
    if (last < first) throw Error("the range {} runs backwards", item);
    for (const auto& [number, folder] : list_lessons(course)) {
      if (number >= first && number <= last) numbers.push_back(number);
    }
  }
  if (numbers.empty()) throw Error("--lessons needs a list, such as 1-5,7");
  return numbers;
}

}  // namespace

Syllabus::Syllabus(const Arguments& arguments, const fs::path& course) {
  for (const auto& [number, folder] : list_lessons(course)) {
    lessons.push_back(find_lesson(course, std::to_string(number)));
  }
  const Assignment assignment =
      arguments.has("--assignment") ? read_assignment(arguments.get("--assignment")) : Assignment{};
  title = assignment.title.empty() ? "Warpschool" : assignment.title;
  partial_credit = assignment.partial_credit || arguments.has("--partial-credit");
  late = assignment.late;
  for (const auto& [name, worth] : assignment.points) {
    const int number = find_lesson(course, name).number;
    if (!points.emplace(number, worth).second) {
      throw Error("{} names lesson {} twice", arguments.get("--assignment"), number);
    }
  }
  if (!arguments.has("--lessons")) return;
  const std::map<int, double> listed = std::exchange(points, {});
  for (const int number : numbers_in(arguments.get("--lessons"), course)) {
    const Lesson& lesson = *std::ranges::find(lessons, number, &Lesson::number);
    points[number] = listed.contains(number) ? listed.at(number) : lesson.manifest.points;
  }
}

}  // namespace warpschool
