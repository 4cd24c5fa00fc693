// A person's own course: the lessons, their answers, and the tasks on those.
#include "cli/study.h"
#include "os/encoding.h"
#include "os/error.h"
#include "os/hash.h"
#include "web/markdown.h"
#include "web/routes.h"

namespace warpschool::web {
namespace {

constexpr std::size_t kCopiesListed = 30;

Json answer_data(const Source& answer) {
  return {{"text", answer.text}, {"revision", revision_of(answer)}};
}

Json listed_lesson(const Call& call, int number, const LessonRecords& records) try {
  constexpr std::array kStandings = {"new", "started", "passed", "edited"};
  const Offer offer = call.room.catalogue().at(number);
  const Manifest& manifest = offer->lesson.manifest;
  const auto record = records.find(offer->lesson.topic());
  const Standing standing = standing_of(call.desk().file(number).lesson(), records, offer->starter);
  return {{"title", manifest.title},
          {"standing", kStandings.at(static_cast<std::size_t>(standing))},
          {"stars", record == records.end() ? 0 : record->second.stars},
          {"most_stars", manifest.stars ? manifest.stars->within.size() : 0}};
} catch (const Error&) {
  return {{"title", "(broken)"}, {"standing", "new"}, {"stars", 0}, {"most_stars", 0}};
}

Response course(const Call& call) {
  const LessonRecords records = call.desk().progress().read();
  Json lessons = Json::array();
  for (const auto& [number, name] : call.room.catalogue().names()) {
    lessons.push_back(listed_lesson(call, number, records));
    lessons.back()["number"] = number;
  }
  const Person& person = call.person;
  const std::optional<int> present = call.desk().activity().lesson;
  return json_response({{"lessons", lessons},
                        {"parts", list_parts(call.room.catalogue().course())},
                        {"present", present ? Json(*present) : Json()},
                        {"is_class", call.room.is_class()},
                        {"workspace", content_hash(real_path(call.desk().folder()).string())},
                        {"person",
                         {{"id", person.id},
                          {"name", person.name},
                          {"key", person.is_host() ? "" : person.key},
                          {"is_host", person.is_host()}}},
                        {"most_bytes", kMostBodyBytes}});
}

Json hints_data(const Call& call, const Lesson& lesson) {
  const Strings& hints = lesson.manifest.hints;
  const LessonRecord record = call.desk().progress().read()[lesson.topic()];
  Json seen = Json::array();
  for (const std::size_t number : record.hints_seen) {
    if (number <= hints.size()) seen.push_back({{"number", number}, {"text", hints[number - 1]}});
  }
  return {{"count", hints.size()}, {"seen", seen}};
}

Response open_lesson(const Call& call) {
  const Offer offer = call.room.catalogue().at(call.lesson());
  return json_response({{"answer", answer_data(call.desk().open(call.lesson()))},
                        {"html", markdown_file_as_html(offer->lesson.folder / "README.md")},
                        {"starter", offer->starter},
                        {"draft", call.desk().file(call.lesson()).draft()},
                        {"hints", hints_data(call, offer->lesson)}});
}

Response lesson_state(const Call& call) {
  return json_response(call.desk().watch(call.lesson(), call.request.query.get("seen"), [&] {
    return Json{{"solutions", call.room.people().settings().solutions}};
  }));
}

Response read_answer(const Call& call) {
  return json_response(answer_data(call.desk().file(call.lesson()).read()));
}

// It takes `text`, and either `base` or `"overwrite": true`.
Response save_answer(const Call& call) {
  const Json body = json_body(call.request);
  const Source answer{{}, decode_text(body.at("text"))};
  const std::optional<std::string> base =
      body.value("overwrite", false) ? std::nullopt : std::optional<std::string>(body.at("base"));
  if (call.desk().save(call.lesson(), answer.text, base)) return json_response(answer_data(answer));
  const AnswerFile file = call.desk().file(call.lesson());
  file.set_aside(answer.text);
  Json conflict = answer_data(file.read());
  conflict["error"] = "the file has changed since this text was read from it";
  return json_response(conflict, Status::kConflict);
}

// It takes `text`, the `base` that was edited, and the `time`; or a `text` of null, for no edits.
Response keep_draft(const Call& call) {
  const Json body = json_body(call.request);
  Json draft;
  if (!body.at("text").is_null()) {
    draft = {{"text", body.at("text").get<std::string>()},
             {"base", body.at("base").get<std::string>()},
             {"time", body.at("time").get<double>()}};
  }
  call.desk().file(call.lesson()).keep_draft(draft);
  return json_response(Json::object());
}

Response keep_copy(const Call& call) {
  call.desk().file(call.lesson()).set_aside(json_body(call.request).at("text"));
  return json_response(Json::object());
}

Response list_copies(const Call& call) {
  Json copies = Json::array();
  for (const fs::path& copy : call.desk().file(call.lesson()).copies()) {
    if (copies.size() == kCopiesListed) break;
    copies.push_back({{"name", copy.filename().string()}, {"text", read_source(copy).text}});
  }
  return json_response(copies);
}

Response next_hint(const Call& call) {
  const Offer offer = call.room.catalogue().at(call.lesson());
  take_next_hint(call.desk().progress(), offer->lesson);
  return json_response(hints_data(call, offer->lesson));
}

Response solution(const Call& call) {
  const Offer offer = call.room.catalogue().at(call.lesson());
  const Lesson& lesson = offer->lesson;
  if (lesson.is_handed_out())
    throw Refusal(Status::kForbidden, "this lesson was handed out without its solution");
  if (!call.room.shows_solution(call.person, lesson))
    throw Refusal(Status::kForbidden, call.room.people().settings().solutions == "hidden"
                                          ? "your instructor keeps the solutions hidden for now"
                                          : "it is shown once you have passed, with every star");
  return json_response({{"text", read_source(lesson.solution()).text},
                        {"html", markdown_file_as_html(lesson.walk_through())},
                        {"left_to_earn", left_to_earn(call.desk().progress(), lesson)}});
}

Response start_task(const Call& call) {
  return json_response(
      {{"id", call.desk().inspect(call.lesson(), call.parts[1], json_body(call.request))}});
}

Response task_result(const Call& call) {
  return json_response(call.desk().product(call.parts[0])->data);
}

Response task_page(const Call& call) {
  std::string page = call.desk().product(call.parts[0])->page;
  const fs::path keys = call.room.toolchain().checkout / "harness/web/page/frame-keys.js";
  // A page that is told its frame's theme follows it, and leaves out what the frame shows.
  constexpr std::string_view kRoot = "<html";
  const char* theme = call.request.query.get("theme") == "dark" ? "dark" : "light";
  if (const std::size_t root = page.find(kRoot); root != std::string::npos) {
    // It comes before the page's own policy, by which a profile allows no script after that.
    page.insert(page.find('>', root) + 1, "<script>" + read_file(keys) + "</script>");
    page.insert(root + kRoot.size(), fmt::format(" data-framed=\"{}\"", theme));
  }
  return isolated({Status::kOk, "text/html; charset=utf-8", std::move(page)});
}

Response debug_move(const Call& call) {
  const std::shared_ptr<DebugSession> debugger = call.desk().product(call.parts[0])->debugger;
  if (!debugger) throw Refusal(Status::kNotFound, "that task is no debugger");
  return json_response(debugger->answer(json_body(call.request)));
}

}  // namespace

std::vector<Route> learner_routes() {
  return {{"GET", "/api/course", course},
          {"POST", R"(/api/lessons/(\d+)/open)", open_lesson},
          {"GET", R"(/api/lessons/(\d+)/state)", lesson_state},
          {"GET", R"(/api/lessons/(\d+)/answer)", read_answer},
          {"POST", R"(/api/lessons/(\d+)/answer)", save_answer},
          {"POST", R"(/api/lessons/(\d+)/draft)", keep_draft},
          {"GET", R"(/api/lessons/(\d+)/copies)", list_copies},
          {"POST", R"(/api/lessons/(\d+)/copies)", keep_copy},
          {"POST", R"(/api/lessons/(\d+)/hint)", next_hint},
          {"GET", R"(/api/lessons/(\d+)/solution)", solution},
          {"POST", R"(/api/lessons/(\d+)/tasks/([a-z]+))", start_task},
          {"GET", R"(/api/tasks/(\w+))", task_result},
          {"GET", R"(/api/tasks/(\w+)/page)", task_page},
          {"POST", R"(/api/tasks/(\w+)/move)", debug_move}};
}

}  // namespace warpschool::web
