// From what an answer earned to the mark that counts: partial credit, lateness and overrides, in
// every file that carries a mark.
#include <nlohmann/json.hpp>

#include "grade/moment.h"
#include "os/encoding.h"
#include "os/error.h"
#include "tests/catch.h"
#include "tests/classroom.h"

namespace warpschool::testing {
namespace {

using Json = nlohmann::json;

constexpr const char* kPerDay = "due = 2026-03-01 23:59:00\npercent_per_day = 10\n";

// Lesson 1 as "Lab 1", for 10 points, with these lines under [late].
std::string lab(const Classroom& room, const std::string& late) {
  return room.add("lab.toml", "title = 'Lab 1'\n[points]\n1 = 10\n[late]\n" + late);
}

TEST_CASE("a time means the same however it is written, or is refused") {
  const Moment due = read_moment("2026-03-13", DateAlone::kMeansItsEnd);
  for (const char* text :
       {"2026-03-14 00:05", "2026-03-14T00:05:59", "Saturday, 14 March 2026, 12:05 AM",
        "March 14, 2026 0:05", "Samstag, 14. Marz 2026, 00:05", "14.3.2026 00:05",
        "3/14/26 12:05 am", "14/03/2026 00:05"}) {
    INFO(text);
    CHECK(minutes_after(read_moment(text, DateAlone::kIsRefused), due) == 6);
  }
  const auto exactly = [](const char* text) { return read_moment(text, DateAlone::kIsRefused); };
  CHECK(minutes_after(exactly("2026-03-01 09:00:00 -0800"), exactly("2026-03-01T17:00+01:00")) ==
        60);
  CHECK(contains(error_from([&] { minutes_after(exactly("2026-03-01 09:00Z"), due); }), "offset"));
  const std::map<std::string, std::string> refused = {
      {"1/3/2026 09:00", "the day or the month first"},
      {"2026-02-30 09:00", "no day"},
      {"2026-03-01 25:00", "no such time"},
      {"2026-03-01", "no time of day"},
      {"2026-03-01 09:00 EST", "`EST`"},
      {"yesterday", "not a date"}};
  for (const auto& pair : refused) {
    CHECK(contains(error_from([&] { exactly(pair.first.c_str()); }), pair.second));
  }
}

TEST_CASE("the judge's share becomes the points, and only a pass earns them all") {
  const Classroom room;
  room.hand_in("ada", unfinished(1, "a"));
  REQUIRE(room.grade().status == 0);
  const fs::path stored = fs::directory_iterator(room.path("out/.state/marks"))->path();
  const auto points_for = [&](const char* verdict, double credit, const Strings& options) {
    Json mark = Json::parse(read_file(stored));
    mark.update({{"verdict", verdict}, {"credit", credit}});
    write_file(stored, mark.dump());
    room.grade(options);
    return room.mark("ada")[kPoints];
  };
  CHECK(points_for("fail", 0.65, {}) == "0");
  CHECK(points_for("unsupported", 0.65, {"--partial-credit"}) == "0");
  CHECK(points_for("fail", 1, {"--partial-credit"}) == "9.9");
  CHECK(points_for("fail", 0.65, {"--partial-credit"}) == "6.5");
  CHECK(contains(room.feedback("ada"), "Partial credit: 65%"));
  const Json result = Json::parse(room.grade({"--partial-credit", "--format", "gradescope"}).out);
  CHECK(result["score"] == 6.5);
  CHECK(contains(result["tests"][0]["output"].get<std::string>(), "Partial credit: 65%"));
}

TEST_CASE("overrides reach every import file, and outlast their option and their file") {
  const Classroom room;
  for (const char* name : {"al", "Red"}) room.hand_in(name, unfinished(1, "a"));
  const fs::path roster = room.add("roster.csv",
                                   "Name,Username,Student ID,Team\nAl Ma,al,s1,\nBo Ek,bo,s2,Red\n"
                                   "Cy Oz,cy,s3,Red\nDi Wu,di,s4,\n");
  const std::string plain =
      "student,lesson,points,comment,reason\ns1,brighten,7.5,<b>good</b>,was "
      "ill\nRed,1,50%,\ncy,01,6,\nWu "
      "Di,,3,\n";
  const auto all_have_them = [&] {
    CHECK(room.result("grades.csv") ==
          "student,01-brighten,total,id,username\nBo Ek,5,5,s2,bo\nCy Oz,6,6,s3,cy\n"
          "al,7.5,7.5,s1,al\nDi Wu,,3,s4,di\n");
    CHECK(
        room.result("blackboard.csv") ==
        "\"Username\",\"Warpschool\"\n\"bo\",\"5\"\n\"cy\",\"6\"\n\"al\",\"7.5\"\n\"di\",\"3\"\n");
    CHECK(room.result("canvas.csv").ends_with("Al Ma,,,,,7.5\nDi Wu,,,,,3\n"));
    CHECK(room.result("moodle.csv").ends_with("Al Ma,,s1,al,7.5\nDi Wu,,s4,di,3\n"));
  };
  const std::string german = replace_all(replace_all(plain, ",", ";"), "7.5", "7,5");
  for (const std::string& saved :
       {plain,
        "\ufeffLab 1\r\n\r\n" + replace_all(replace_all(german, "\n", "\r\n"), "points", "POINTS"),
        convert_encoding("\ufeff" + replace_all(plain, ",", "\t"), "UTF-8", "UTF-16LE").value()}) {
    CHECK(room.grade({"--roster", roster, "--overrides", room.add("mine.csv", saved)}).status == 0);
    all_have_them();
  }
  CHECK(contains(room.feedback("al"), "comment: &lt;b&gt;good"));
  CHECK(!contains(room.feedback("al"), "was ill"));
  CHECK(contains(room.grade().err, "As in the last run: --overrides"));
  all_have_them();
  for (const char* name : {"mine.csv", "roster.csv"}) fs::remove(room.path(name));
  CHECK(contains(room.grade().err, "mine.csv, which is gone"));
  all_have_them();

  room.add("mine.csv", "student,points\nal,1\n");
  CHECK(room.grade().status == 0);
  CHECK(contains(room.result("grades.csv"), "\nal,0,1,"));
  CHECK(contains(room.grade({"--overrides="}).err, "no longer apply"));
  CHECK(contains(room.result("grades.csv"), "\nal,0,0,"));
}

TEST_CASE("an override that is in doubt is refused by its line, and changes nothing") {
  const Classroom room;
  room.hand_in("wl1", unfinished(1, "a"));
  const Strings options = {"--roster", room.add("r.csv", "Name,Login\nWei Li,wl1\nLi Wei,wl2\n")};
  REQUIRE(room.grade(options).status == 0);
  const std::string grades = room.result("grades.csv");
  const std::string header = room.result("overrides.csv");
  const std::map<std::string, std::string> refused = {
      {header + "wei li,1,5", ":2: `wei li` fits wl1 and Li Wei"},
      {header + "wl3,1,5", ":2: nobody in the class is `wl3`"},
      {header + "wl1,1,5\nWL1,brighten,6", ":3: it contradicts"},
      {header + "wl1,1,11", ":2: it gives 11 points, and lesson 1 has 10"},
      {header + "wl1,1,+2", ":2: the points are `+2`"},
      {header + "wl1,9,2", ":2: there is no lesson `9`"},
      {header + "wl1,,,3/4/2026", ":2: `3/4/2026` may have the day or the month first"},
      {"student,points\nwl1,7,5", ":2: `5` is under no heading"},
      {"student,pionts\nwl1,7", ":1: unknown heading `pionts`; the nearest is `points`"}};
  for (const auto& [text, message] : refused) {
    room.add("out/overrides.csv", text);
    const Reply reply = room.grade(options);
    INFO(reply.err);
    CHECK(reply.status == 2);
    CHECK(contains(reply.err, "overrides.csv" + message));
    CHECK(room.result("overrides.csv") == text);
    CHECK(room.result("grades.csv") == grades);
  }
}

TEST_CASE("Blackboard's attempts are late by their names, and its gradebook gets the marks") {
  const Classroom room;
  const std::map<std::string, std::string> times = {
      {"al", "03-01-23-59-40"}, {"bo", "03-02-00-10-00"}, {"cy", "03-02-00-20-00"},
      {"di", "03-03-00-00-00"}, {"ed", "04-01-00-00-00"}, {"flo", "03-03-00-00-00"}};
  for (const auto& [user, time] : times) {
    room.add(fmt::format("class/Lab1_{}_attempt_2026-{}_a.cu", user, time), right_answer());
  }
  const std::string heading = "Lab 1 [Total Pts: 50 Score] |123";
  const fs::path roster = room.add("gc.csv", "Username,Lab 10 [Total Pts: 5 Score] |9," + heading +
                                                 "\nal,,\nbo,,\ncy,,\ndi,,\ned,,\nflo,,\n");
  const std::string expected = "\"Username\",\"" + heading +
                               "\"\n\"al\",\"50\"\n\"bo\",\"50\"\n\"cy\",\"45\"\n\"di\",\"40\"\n"
                               "\"ed\",\"20\"\n\"flo\",\"50\"\n";
  const std::string policy = std::string(kPerDay) + "grace_minutes = 15\nmost_percent = 60\n";
  CHECK(room.grade({"--roster", roster, "--assignment", lab(room, policy), "--overrides",
                    room.add("o.csv", "student,due\nflo,2026-03-03\n")})
            .status == 0);
  CHECK(room.result("blackboard.csv") == expected);
  CHECK(contains(room.feedback("di"), "Late by 1 day 1 minute: 20% is taken"));
  CHECK(room.mark("di")[kLate] == "late");
  CHECK(room.mark("flo")[kLate].empty());
  CHECK(room.grade().status == 0);
  CHECK(room.result("blackboard.csv") == expected);

  const fs::path lenient = room.add("lab.toml", "title = 'Lab 1'\n[points]\n1 = 10\n");
  CHECK(contains(room.grade({"--assignment", lenient}).err, "policy for late work has ended"));
  CHECK(room.mark("ed")[kPoints] == "10");
}

TEST_CASE("Canvas says only that work is late, which does for a flat penalty alone") {
  const Classroom room;
  for (const char* name : {"al_1_7_a.cu", "bo_LATE_2_8_a.cu"}) {
    room.add(std::string("class/") + name, right_answer());
  }
  const std::string flat = "due = '2026-03-01'\npercent = 25\n";
  CHECK(room.grade({"--assignment", lab(room, flat)}).status == 0);
  CHECK(room.result("canvas.csv").ends_with("al,1,,,,10\nbo,2,,,,7.5\n"));

  const Reply reply = room.grade({"--assignment", lab(room, kPerDay)});
  CHECK(reply.status == 2);
  CHECK(contains(reply.out, "bo: Canvas marks it as late, but does not say by how much"));
  CHECK(room.result("canvas.csv").ends_with("al,1,,,,10\n"));
  for (const auto& [line, points] : std::map<std::string, std::string>{
           {"2,,,,2026-03-04 12:00", "7"}, {"2,,,any", "10"}, {"2,1,9", "9"}}) {
    room.add("out/overrides.csv", "student,lesson,points,due,submitted\n" + line);
    CHECK(room.grade().status == 0);
    CHECK(room.result("canvas.csv").ends_with("bo,2,,,," + points + "\n"));
  }

  INFO("a service's score has the penalty too");
  room.add("out/overrides.csv", "student,submitted\nsubmission,2026-03-02 12:00\n");
  for (const char* format : {"gradescope", "classroom50"}) {
    CHECK(Json::parse(room.grade({"--format", format}, "class/al_1_7_a.cu").out)["score"] == 9);
  }
}

TEST_CASE("Moodle's worksheet gives times and extensions, and takes feedback") {
  const Classroom room;
  for (const char* owner : {"Al_1", "Bo_2", "Cy_3"}) {
    room.add(fmt::format("class/{}_assignsubmission_file/a.cu", owner), right_answer());
  }
  const std::string monday = "\"Monday, 2 March 2026, 9:05 AM\"";
  const auto sheet = [&](const Strings& grades, const Strings& comments) {
    return fmt::format(
        "Identifier,Full name,Status,Grade,Last modified (submission),Feedback comments\n"
        "Participant 1,Al,Submitted,{1},{0},{4}\n"
        "Participant 2,Bo,\"Submitted - Extension granted until: Tuesday, 3 March 2026, 9:00 PM - "
        "Graded\",{2},{0},{5}\nParticipant 3,Cy,Submitted,{3},{0},{6}\n",
        monday, grades[0], grades[1], grades[2], comments[0], comments[1], comments[2]);
  };
  const auto grade = [&](const std::string& roster, const std::string& policy) {
    return room.grade({"--roster", room.add("w.csv", roster), "--assignment", lab(room, policy)});
  };
  const std::string full = "\"Lesson 1 (Brighten): pass, 10 of 10 points.\"";
  const std::string late =
      "\"Lesson 1 (Brighten): pass, 9 of 10 points. Late by 9 hours 6 minutes: 10% is taken from "
      "its 10 points.\"";
  CHECK(contains(grade(sheet({"", "", ""}, {"", "", "See me"}), kPerDay).out, "you wrote for Cy"));
  CHECK(room.result("moodle-worksheet.csv") == sheet({"9", "10", "9"}, {late, full, "See me"}));

  INFO("the grader's own comments are renewed, unless they have been edited");
  const std::string edited = replace_all(full, "points.", "points. Neat!");
  grade(sheet({"9", "10", "9"}, {late, edited, ""}), "due = 2026-03-05\npercent = 10\n");
  CHECK(room.result("moodle-worksheet.csv") == sheet({"10", "10", "10"}, {full, edited, full}));
}

TEST_CASE("a policy for late work that cannot be followed is named") {
  const Classroom room;
  room.hand_in("ada", right_answer());
  const std::map<std::string, std::string> refused = {
      {"percent = 5\n", "needs a deadline"},
      {"due = 2026-03-01\n", "needs `percent` or `percent_per_day`"},
      {"due = 2026-03-01\npercent = 120\n", "`percent` must be from 0 to 100"},
      {"due = 'Friday'\npercent = 5\n", "`Friday` is not a date"},
      {kPerDay, "ada: neither the download nor the roster says when"}};
  for (const auto& [policy, message] : refused) {
    const Reply reply = room.grade({"--assignment", lab(room, policy)});
    CHECK(reply.status == 2);
    CHECK(contains(reply.err + reply.out, message));
  }
  CHECK(room.result("grades.csv") == "student,01-brighten,total\nada,,\n");
}

}  // namespace
}  // namespace warpschool::testing
