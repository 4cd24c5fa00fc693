// Marks on their way back into Moodle, Canvas and Blackboard: whose they are, which column they go
// in, and what they are out of. A right answer gets 10 of 10 points, and one with a blank gets 0.
#include "grade/csv.h"
#include "os/encoding.h"
#include "os/error.h"
#include "tests/catch.h"
#include "tests/classroom.h"

namespace warpschool::testing {
namespace {

// A download with these files, and lesson 1 as the assignment "Lab 1".
class Lab {
 public:
  Lab(const Strings& right, const Strings& wrong = {}) {
    for (const std::string& name : right) room.add("class/" + name, right_answer());
    for (const std::string& name : wrong) room.add("class/" + name, unfinished(1, "blank"));
    room.add("lab.toml", "title = 'Lab 1'\n[points]\n1 = 10\n");
  }

  Reply grade(const std::string& roster, Strings more = {}) const {
    append(more, {"--assignment", room.path("lab.toml")});
    if (!roster.empty()) append(more, {"--roster", room.add("roster.csv", roster)});
    return room.grade(more);
  }

  // "name=total" for each student in grades.csv, with a space between.
  std::string totals() const {
    Strings totals;
    for (const CsvRow& row : parse_csv(room.result("grades.csv"), ',')) {
      totals.push_back(row.cells[0] + "=" + row.cells[2]);
    }
    totals.erase(totals.begin());
    std::ranges::sort(totals);
    return join(totals, " ");
  }

  std::string worksheet() const { return room.result("moodle-worksheet.csv"); }

  // Without the five headings that are always the same.
  std::string canvas() const {
    return replace_all(room.result("canvas.csv"), "Student,ID,SIS User ID,SIS Login ID,Section,",
                       "");
  }

  Classroom room;
};

std::string moodle(const std::string& owner) { return owner + "_assignsubmission_file/a.cu"; }

std::string blackboard(const std::string& owner, const std::string& rest = "_a.cu") {
  return owner + "_attempt_2026-03-01-09-00-00" + rest;
}

// A worksheet before and after grading, from one text with each new grade in <>.
std::string before(std::string sheet) {
  for (auto at = sheet.find('<'); at != std::string::npos; at = sheet.find('<')) {
    sheet.erase(at, sheet.find('>', at) + 1 - at);
  }
  return sheet;
}

std::string after(const std::string& sheet) {
  return replace_all(replace_all(sheet, "<", ""), ">", "");
}

TEST_CASE("a Moodle group's marks reach its members, whoever else has its number") {
  const Lab lab({moodle("Team Red_7"), moodle("Ramp;D 11_1"), moodle("Default group")},
                {moodle("Team Blue_8"), moodle("Ramp;D 1-1_2")});
  const std::string sheet =
      "Identifier,Full name,Status,Group,Grade,Maximum Grade\n"
      "Participant 7,Ann Red,in,Team Blue,<0>,100.00\n"
      "Participant 8,Bo Ek,in,Team_Red,<100>,100.00\n"
      "Participant 9,Cy Oz,in,Team_Red,<100>,100.00\n"
      "Participant 1,Di Wu,in,R&D 1-1,<0>,100.00\n"
      "Participant 2,Ed Ma,in,R&D 1:1,<100>,100.00\n"
      "Participant 3,Flo Ng,in,Default group,<100>,100.00\n"
      "Participant 4,Gil Ho,out,Team Green,55.00,100.00\n";
  const Reply reply = lab.grade(before(sheet));
  CHECK(reply.status == 0);
  CHECK(lab.worksheet() == after(sheet));
  CHECK(lab.totals() == "Ann Red=0 Bo Ek=10 Cy Oz=10 Di Wu=0 Ed Ma=10 Flo Ng=10 Gil Ho=");
  CHECK(contains(reply.out, "Gil Ho: no submission is linked to the group `Team Green`"));
  CHECK(contains(lab.room.feedback("cy-oz"), "10 of 10"));

  INFO("in another language, with a column of markers");
  const std::string german =
      "ID,Vollständiger Name,Status,Gruppe,Bewerter/in,Bewertung,Bestwertung\n"
      "Teilnehmer/in7,Ann Red,da,Team Blue,Zoe,<0>,\"12,50\"\n"
      "Teilnehmer/in8,Bo Ek,da,Team Red,Zoe,<\"12,5\">,\"12,50\"\n";
  CHECK(lab.grade(before(german), {"--grade-column", "Bewertung"}).status == 0);
  CHECK(lab.worksheet() == after(german));

  INFO("under blind marking");
  const std::string blind =
      "Identifier,Status,Group,Grade,Maximum Grade\n"
      "Participant 7,in,Team Blue,<0>,20\nParticipant 8,in,Team Red,<20>,20\n";
  CHECK(lab.grade(before(blind)).status == 0);
  CHECK(lab.worksheet() == after(blind));

  INFO("with a worksheet that lacks the group");
  for (const std::string lacking :
       {"Identifier,Full name,Grade\nParticipant 7,Al Red,\n",
        "Identifier,Status,Grade\nParticipant 7,in,\n",
        "Identifier,Full name,Group,Grade\nParticipant 7,Al Red,Renamed,\n"}) {
    CHECK(
        contains(lab.grade(lacking).out, "Team Red: is no group on the roster, and its number 7"));
    CHECK(lab.worksheet() == lacking);
    CHECK(!contains(lab.room.result("moodle.csv"), "Team Red"));
  }

  INFO("with no roster");
  CHECK(lab.grade("").status == 0);
  CHECK(contains(lab.totals(), "Team Blue=0 Team Red=10"));
}

TEST_CASE("a Moodle participant is found by number, however the folder spells the name") {
  const Lab lab({}, {moodle("Team Red-Ada Lee_1"), moodle("Participant_2"), moodle("Ek Bo_3"),
                     moodle("Cy Married_4")});
  const std::string sheet =
      "Identifier,Full name,Grade\nParticipant 1,Ada Lee,<0>\nParticipant 2,Al Ma,<0>\n"
      "Participant 3,Bo Ek,<0>\nParticipant 4,Cy Oz,<0>\n";
  CHECK(lab.grade(before(sheet)).status == 0);
  CHECK(lab.worksheet() == after(sheet));
}

TEST_CASE("somebody with two submissions gets neither, and the rest of each group gets its own") {
  const Lab lab({},
                {"lab1-red/a.cu", "Blue/a.cu", "lab1-ed/a.cu", "lab1-joe-2/a.cu", "joe-blue/a.cu"});
  const std::string others = "Name,Username,Team\nAl,al,Red\nBo,bo,Blue\nEd,ed,Red\nFlo,flo,2\n";
  for (const char* in_two : {"Cy,cy,Red\nCy,cy,Blue\n", "Cy,cy,\"Red, Blue\"\n"}) {
    const Reply reply = lab.grade(others + in_two + "Di,di,Blue\nDi,di,2\n");
    CHECK(reply.status == 0);
    CHECK(contains(reply.out, "Cy: is in Blue and lab1-red, and nothing says whose marks count"));
    CHECK(contains(reply.out, "lab1-ed: is one of 2 submissions that fit Ed"));
    CHECK(lab.room.mark("Cy")[kStatus] == "unplaced");
    CHECK(lab.room.mark("Flo")[kStatus] == "absent");
    CHECK(lab.room.result("moodle.csv") ==
          "Full name,Email address,ID number,Username,Lab 1\n"
          "Bo,,,bo,0\nDi,,,di,0\njoe-blue,,,joe-blue,0\nlab1-joe-2,,,lab1-joe-2,0\nAl,,,al,0\n");
  }
  CHECK(contains(lab.grade("Name,Team\nAl,BLUE\nBo,blue\n").out, "fits the groups BLUE and blue"));
  CHECK(contains(lab.grade("Name,Login,Team\nAl,al,Red\nEd,red,\n").out,
                 "fits both Ed and the group Red"));
}

TEST_CASE("a Canvas group's marks reach more than the member whose id its file has") {
  const Lab lab({"teamred_LATE_11_900_a.cu"}, {"teamblue_13_901_a.cu", "wudi_14_902_a.cu"});
  const std::string gradebook =
      "Student,ID,SIS Login ID,Section,Lab 1 (901)\n    Points Possible,,,,50.00\n"
      "\"Lee, Ada\",11,al,A,\n\"Ek, Bo\",12,be,A,\n\"Oz, Cy\",13,co,A,\n\"Wu, Di\",14,dw,A,\n"
      "\"Ma, Ed\",15,em,A,\n";
  const std::string groups =
      "name,canvas_user_id,user_id,login_id,sections,group_name,canvas_group_id,group_id\n"
      "Ada Lee,11,,al,A,Team Red,1,\nBo Ek,12,,be,A,Team Red,1,\nCy Oz,13,,co,A,Team Blue,2,\n"
      "Di Wu,14,,dw,A,Study,3,\nEd Ma,15,,em,A,Study,3,\n";
  CHECK(lab.grade(groups).status == 0);
  // Di's file has her own name, so it is not her group's.
  CHECK(lab.totals() == "Ada Lee=10 Bo Ek=10 Cy Oz=0 Di Wu=0 Ed Ma=");
  CHECK(lab.room.mark("Bo Ek")[kLate] == "late");
  CHECK(contains(lab.canvas(), "Ada Lee,11,,,,10\nBo Ek,12,,,,10\n"));

  INFO("the gradebook does not say who is in a group");
  const Reply reply = lab.grade(gradebook);
  CHECK(contains(reply.out, "Lee, Ada: handed in as teamred, a group"));
  CHECK(contains(reply.out, "Ek, Bo: may be in a group"));
  CHECK(!contains(reply.out, "Missing"));

  INFO("with both files");
  CHECK(lab.grade(gradebook, {"--roster", lab.room.add("groups.csv", groups)}).status == 0);
  CHECK(lab.canvas() ==
        "Lab 1 (901)\nPoints Possible,,,,,50\n\"Oz, Cy\",13,,co,A,0\n\"Lee, Ada\",11,,al,A,50\n"
        "\"Ek, Bo\",12,,be,A,50\n\"Wu, Di\",14,,dw,A,0\n");
}

TEST_CASE("a number that ends a Canvas group's name is nobody's id") {
  const Lab lab({}, {"team_1_12_900_a.cu", "team_14_13_901_a.cu", "ekbo_15_902_2026_a.cu"});
  CHECK(lab.grade("Name,canvas_user_id,Group\nAl,1,Idle\nCy,12,Team_1\nDi,13,Team_14\n"
                  "Ed,14,Team_1\nBo Ek,15,\nFlo,902,\n")
            .status == 0);
  CHECK(lab.totals() == "Al= Bo Ek=0 Cy=0 Di=0 Ed=0 Flo=");
  CHECK(lab.grade("").status == 0);
  CHECK(contains(lab.canvas(), "\nteam_1,12,"));
}

TEST_CASE("Canvas's column is the one with exactly the title, or there is no import file") {
  const Lab lab({}, {"leeada_11_900_a.cu"});
  const auto grade = [&](const std::string& headings, const Strings& more = {}) {
    return lab.grade("Student,ID,Section," + headings + "\nPoints Possible,,,5,6\nAda Lee,11\n",
                     more);
  };
  const std::map<std::string, std::string> chosen = {
      {"Lab 1 (written part) (900),Lab 1 (901)", "Lab 1 (901)\nPoints Possible,,,,,6\n"},
      {"Lab 1 (2025) (900),Lab 1 (901)", "Lab 1 (901)\nPoints Possible,,,,,6\n"},
      {"LAB 1 (900),Lab 1 (901)", "Lab 1 (901)\nPoints Possible,,,,,6\n"},
      {"Lab 1,Lab 10 (901)", "Lab 1\nPoints Possible,,,,,5\n"},
      {"Lab 1 (written part) (900),Lab 10 (901)", "Lab 1\nPoints Possible,,,,,10\n"}};
  for (const auto& [headings, start] : chosen) {
    CHECK(grade(headings).status == 0);
    CHECK(lab.canvas() == start + "Ada Lee,11,,,,0\n");
  }
  const std::map<std::string, std::string> refused = {
      {"Lab 1 (900),Lab 1 (901)", "`Lab 1 (900)` and `Lab 1 (901)`"},
      {"lab1 (900),Lab 1 (b) (901)", "but there is `lab1 (900)`"}};
  for (const auto& [headings, named] : refused) {
    const Reply reply = grade(headings);
    CHECK(reply.status == 2);
    CHECK(contains(reply.err, named));
    CHECK(!fs::exists(lab.room.path("out/canvas.csv")));
    CHECK(lab.totals() == "Ada Lee=0");
  }
  CHECK(grade("-a (9),-A (9)", {"--grade-column", "-A (9)"}).status == 0);
  CHECK(lab.canvas().starts_with("-A (9)\nPoints Possible,,,,,6\n"));

  lab.room.add("out/canvas.csv", "edited by hand");
  const auto kept = Pattern(R"(kept as (\S+))").search(grade("Lab 1 (1),Lab 1 (2)").err);
  REQUIRE(kept);
  CHECK(read_file(kept->groups[1]) == "edited by hand");
}

TEST_CASE("Canvas's gradebook with the names in two columns is a gradebook too") {
  const Lab lab({}, {"liwei_12_900_a.cu", "xx_13_901_a.cu"});
  CHECK(lab.grade("LastName,FirstName,ID,SIS User ID,SIS Login ID,Section,Lab 1 (901)\n"
                  ",,,,,,Manual Posting\n    Points Possible,,,,,,100.00\n"
                  "Li,Wei,11,s11,a,A,\nLi,Wei,12,s12,+b,- none,\n,=Xx,13,s13,c,A,\n"
                  "Student,Test,99,,t,A,\n")
            .status == 0);
  CHECK(lab.totals() == "'=Xx=0 Wei Li (12)=0 Wei Li=");
  CHECK(lab.canvas() ==
        "Lab 1 (901)\nPoints Possible,,,,,100\nWei Li,12,s12,+b,- none,0\n'=Xx,13,s13,c,A,0\n");

  INFO("so is one that a program has reordered, and saved with the ids as decimals");
  CHECK(lab.grade("Lab 1 (901),ID,Student\n8.0,,Points Possible\n,12.0,Wei Li\n").status == 0);
  CHECK(lab.canvas().starts_with("Lab 1 (901)\nPoints Possible,,,,,8\nWei Li,12,,,,0\n"));

  INFO("a typed list with the university's own numbers is not");
  CHECK(lab.grade("Last name,First name,ID,Section\nLi,Wei,2026001,A\n").status == 0);
  CHECK(contains(lab.canvas(), "\nWei Li,12,,,A,0\n"));
}

TEST_CASE("marks are scaled to the maximum however it is written, or it is refused by name") {
  const Lab lab({moodle("Ada Lee_1")});
  lab.room.add("lab.toml", "title = 'Lab 1'\n[points]\n1 = 10\n2 = 20\n");
  const auto sheet = [](const std::string& grade, const std::string& maximum) {
    return fmt::format(
        "Identifier,Full name,Grade,Maximum grade\nParticipant 1,Ada Lee,{},\"{}\"\n", grade,
        maximum);
  };
  const std::map<std::string, std::string> thirds = {
      {"100", "33.33"},    {"100.00", "33.33"},        {"7,50", "\"2,5\""}, {"30.000", "10"},
      {"1,500.00", "500"}, {"1.000,00", "\"333,33\""}, {"1 500,0", "500"},  {"", "10"}};
  for (const auto& [maximum, third] : thirds) {
    CHECK(lab.grade(sheet("", maximum)).status == 0);
    CHECK(lab.worksheet() == sheet(third, maximum));
  }
  CHECK(contains(lab.grade(sheet("", "60")).out, "which fills `Grade`, out of 60"));
  CHECK(lab.room.result("moodle.csv").ends_with(",20\n"));
  CHECK(lab.canvas() == "Lab 1\nPoints Possible,,,,,60\nAda Lee,,,,,20\n");
  CHECK(lab.room.result("grades.csv").ends_with("\nAda Lee,10,0,10,1\n"));

  CHECK(lab.grade("Student;ID;Section;Lab 1 (9)\nPoints Possible;;;7,50\nAda Lee;5;A;\n").status ==
        0);
  CHECK(lab.canvas() == "Lab 1 (9)\nPoints Possible,,,,,7.5\nAda Lee,5,,,A,2.5\n");

  for (const std::string maximum : {"1,000", "0.00", "-5", "many"}) {
    const Reply reply = lab.grade(sheet("", maximum));
    CHECK(reply.status == 2);
    CHECK(contains(reply.err, "`" + maximum + "`"));
    CHECK(!fs::exists(lab.room.path("out/moodle-worksheet.csv")));
  }
  CHECK(contains(lab.grade(sheet("", "10") + "Participant 2,Bo,,20\n").err, "both 10 and 20"));
  CHECK(contains(lab.grade("Identifier,Name,Grade,Scale\nParticipant 1,Ada Lee,,\"No\nYes\"\n").err,
                 "`No Yes`"));
}

TEST_CASE("a worksheet's other cells come back unchanged, however it was saved") {
  const Lab lab({}, {moodle("Zoë Ash_1")});
  const std::string sheet =
      "Identifier|\"Full name\"|grade|Grade|Feedback comments\n"
      "\"Participant 1\"|\"Zoë Ash\"|A|<0>|\"- see me\r\n\n\tsoon; =2, \"\"now\"\" \"\n"
      "Participant 2|@bo|B|-|  =1+1\u00a0\n"
      "Participant 2|@bo|B|-|  =1+1\u00a0\n";
  const auto with = [&](const char* separator) {
    return replace_all(before(sheet), "|", separator);
  };
  for (const std::string& saved :
       {with(","), "\ufeff" + with(";"), "Lab 1, spring\n,,,\n" + with(",") + ",,,,\n\n",
        convert_encoding("\ufeff" + with("\t"), "UTF-8", "UTF-16LE").value(),
        convert_encoding(with(";"), "UTF-8", "WINDOWS-1252").value(),
        replace_all(with(","), "\u00a0\n", "\u00a0\r\n")}) {
    INFO(saved);
    CHECK(lab.grade(saved, {"--grade-column", "Grade"}).status == 0);
    CHECK(lab.worksheet() == replace_all(after(sheet), "|", ","));
  }
  CHECK(contains(lab.grade(with(",")).err, "`grade` and `Grade`"));
}

TEST_CASE("Blackboard's user names stay whole") {
  for (const std::string title : {"Lab1", "Lab_1", "Lab 1", "Homework"}) {
    const Lab lab({}, {blackboard(title + "_s_1001"), blackboard(title + "_s_1002")});
    CHECK(lab.grade("").status == 0);
    CHECK(lab.totals() == "s_1001=0 s_1002=0");
  }

  INFO("where the names alone mislead, the roster or a receipt settles it");
  const Lab lab({}, {blackboard("Two_Parts_y26_al"), blackboard("Two_Parts_y26_bo")});
  CHECK(lab.grade("Name,Username\nAl,y26_al\nBo,y26_bo\nOther,al\n").status == 0);
  CHECK(lab.totals() == "Al=0 Bo=0 Other=");
  for (const char* receipt :
       {"Naam: Al (A.) Ma (y26_al)\r\n", "Name: Al\nAssignment: Two_Parts\n"}) {
    lab.room.add("class/" + blackboard("Two_Parts_y26_al", ".txt"), receipt);
    CHECK(lab.grade("").status == 0);
    CHECK(lab.totals() == "y26_al=0 y26_bo=0");
  }
}

TEST_CASE("a Blackboard group's marks reach its members") {
  const Lab lab({}, {blackboard("Lab 1_Team Red")});
  CHECK(
      lab.grade("Group Code,User Name\nTeam_gc_Red,al\nTeam_gc_Red,bo\nTeam_gc_Blue,cy\n").status ==
      0);
  CHECK(lab.totals() == "al=0 bo=0 cy=");
}

TEST_CASE("a file's own name cannot make it somebody else's") {
  const Lab lab({}, {"Al_1_assignsubmission_file_Bo_2_assignsubmission_file_a.cu",
                     blackboard("Lab1_cy", "_" + blackboard("di"))});
  CHECK(lab.grade("").status == 0);
  CHECK(lab.totals() == "Al=0 cy=0");
}

}  // namespace
}  // namespace warpschool::testing
