// docs/limits.md, row by row. Each trial runs in a process of its own, whose memory and processor
// time are capped, and returns all that the product said.
#include <dlfcn.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "course/blanks.h"
#include "gpu/ptx/syntax.h"
#include "os/descriptor.h"
#include "os/error.h"
#include "report/report.h"
#include "runner/results.h"
#include "runner/sites.h"
#include "schema/codec.h"
#include "schema/result_stream.h"
#include "tests/catch.h"
#include "tests/classroom.h"
#include "tests/learner.h"
#include "toolchain/diagnostics.h"

namespace warpschool::testing {
namespace {

using Size = std::size_t;
constexpr Size kMiB = Size{1} << 20U;

struct Trial {
  std::string row;
  std::string stated;  // how the row's value begins
  Size limit;
  std::string refusal;
  std::function<std::string(Size)> attempt;
};

struct Caps {
  rlim_t bytes;
  rlim_t seconds;
};
constexpr Caps kForReading{600 * kMiB, 20};
// The limits of the compiler and of the program must be reached first.
constexpr Caps kForCompiling{6000 * kMiB, 100};

void impose(Caps caps) {
  const rlimit seconds{caps.seconds, caps.seconds};
  setrlimit(RLIMIT_CPU, &seconds);
  // A sanitizer's shadow memory would count.
  if (dlsym(RTLD_DEFAULT, "__sanitizer_print_stack_trace") != nullptr) return;
  const rlimit bytes{caps.bytes, caps.bytes};
  setrlimit(RLIMIT_DATA, &bytes);
}

std::string capped(Caps caps, const std::function<std::string()>& attempt) {
  const Scratch scratch;
  const pid_t child = fork();
  REQUIRE(child >= 0);
  if (child == 0) {
    impose(caps);
    for (const int signal : {SIGSEGV, SIGABRT}) std::signal(signal, SIG_DFL);
    try {
      write_file(scratch.path() / "said", attempt());
    } catch (const std::runtime_error& error) {
      write_file(scratch.path() / "said", error.what());
    } catch (...) {
      _exit(1);
    }
    _exit(0);
  }
  int status = 0;
  waitpid(child, &status, 0);
  CHECK(status == 0);
  return status == 0 ? read_file(scratch.path() / "said") : "";
}

// `{}` in a piece stands for its number.
std::string repeated(const std::string& piece, Size count) {
  std::string text;
  const bool numbered = contains(piece, "{}");
  for (Size i = 0; i < count; ++i)
    text += numbered ? replace_all(piece, "{}", std::to_string(i)) : piece;
  return text;
}

std::string padded(std::string text, Size size, char filler = ' ') {
  text.resize(size, filler);
  return text;
}

std::string said(const Reply& reply) {
  return fmt::format("{}{}status {}", reply.out, reply.err, reply.status);
}

std::string of_manifest(const std::string& text) {
  const LearnersCourse course;
  write_file(course.lesson().folder / "lesson.toml", "title = 'a'\n" + text);
  return said(course.call({"starter", "1"}));
}

std::string of_check(const std::string& answer, const Strings& more = {}) {
  const LearnersCourse course;
  write_file(course.exercise(), answer);
  Strings arguments = {"check", "1", "--device", "sim"};
  append(arguments, more);
  return said(course.call(arguments));
}

// `statement` runs in the first case alone.
std::string doing_once(const std::string& statement) {
  return "#include <unistd.h>\n" +
         right_answer({{"scale<<<", "if (width == 3) {" + statement + "}\nscale<<<"}});
}

std::string of_program(const std::string& device, const std::string& host,
                       const Strings& more = {}) {
  const Scratch scratch;
  write_file(scratch.path() / "a.cu",
             fmt::format("#include <cstdio>\n{}\nint main() {{ {} cudaDeviceSynchronize(); }}\n",
                         device, host));
  Strings arguments = {"run", "--device", "sim", scratch.path() / "a.cu"};
  append(arguments, more);
  return said(warpschool(arguments));
}

std::string of_kernel(const std::string& body) {
  return of_program("__global__ void k() {" + body + "}", "k<<<1, 1>>>();");
}

std::string of_ptx(const std::string& body) {
  return std::to_string(sim::ptx::parse_body(body).statements.size());
}

std::string record_of(const Finding& finding) {
  return with_length(encode(Record(record::Found{finding})));
}

Run run_of(const std::string& stream) {
  Run run;
  add_results(run, stream, StreamWriter::kDevice);
  return run;
}

std::string cut_if(bool is_cut) { return is_cut ? "cut" : "whole"; }

std::string of_class(const Classroom& room, const Strings& more = {},
                     const std::string& input = "class") {
  Strings arguments = {"--lessons", "1"};
  append(arguments, more);
  const Reply reply = room.grade(arguments, input);
  return room.result("unplaced.csv") + said(reply);
}

std::string of_upload(const std::string& name, const std::string& content) {
  const Classroom room;
  room.add("class/ada/" + name, content);
  return of_class(room);
}

std::string of_roster(const std::string& text) {
  const Classroom room;
  room.hand_in("ada", unfinished(1, "a"));
  return of_class(room, {"--roster", room.add("roster.csv", text)});
}

std::string archive_of_files(Size count) { return tar_gz_of(std::vector<Packed>(count, {"a.md"})); }

// Its one file is all hole, so the archive is small however large that is.
std::string of_sparse_archive(const std::string& name, const std::string& input, Size bytes) {
  const Classroom room;
  fs::resize_file(room.add("hole.md", ""), bytes);
  run_process({{"tar", "--sparse", "-cf", room.add(name, ""), "-C", room.path(""), "hole.md"}});
  return of_class(room, {}, input);
}

// Each is tried at its limit too, where it must not be refused.
std::vector<Trial> trials_of_reading() {
  return {
      {"Size of an exercise or a manifest", "4 MiB", 4 * kMiB,
       "is larger than 4194304 bytes\nstatus 2",
       [](Size n) {
         const LearnersCourse course;
         write_file(course.exercise(), padded("", n));
         return said(course.call({"solution", "1"}));
       }},
      {"Line of a manifest", "10,000 bytes", 10'000, ":2: the line is longer than 10000 bytes",
       [](Size n) { return of_manifest(padded(repeated("a.", 4990) + "a = 1", n)); }},
      {"Regular expression in a manifest", "1,000 bytes", 1000,
       ":2: a regular expression is longer",
       [](Size n) {
         return of_manifest("[[note]]\nname = 'n'\nmessage = 'm'\npattern = '" +
                            padded(repeated("(", 490) + repeated(")", 490), n) + "'");
       }},
      {"Points of a lesson", "1,000,000", 1'000'000, ":2: points are a number from 0 to 1000000",
       [](Size n) { return of_manifest(fmt::format("points = {}", n)); }},
      {"Size of the progress file", "1 MiB", kMiB, "set aside",
       [](Size n) {
         const LearnersCourse course;
         course.pass("1");
         write_file(course.progress_file(), padded(read_file(course.progress_file()), n, '\n'));
         return said(course.call({"list"}));
       }},
      {"Blanks listed", "100", 100, "cut",
       [](Size n) { return cut_if(find_blanks(repeated("BLANK;", n)).size() < n); }},
      {"Elements of a variable", "2^40", Size{1} << 40U, "over 2^40 elements",
       [](Size n) { return of_ptx(fmt::format(".local .b8 a[{}];", n)); }},
      {"Brackets within an operand of PTX", "16 deep", 16, "fewer brackets",
       [](Size n) { return of_ptx("a " + repeated("(", n) + "1" + repeated(")", n) + ";"); }},
      {"Braces within a function of PTX", "1,000 deep", 1000, "over 1000 deep",
       [](Size n) { return of_ptx(repeated("{", n) + repeated("}", n)); }},
      {"Findings read from a program", "1,000", 1000, "cut",
       [](Size n) {
         const std::string error = record_of({});
         const Run run = run_of(repeated(record_of({.severity = Severity::kNote}), n) + error);
         return run.has_error() ? cut_if(run.findings.size() <= n) : "the error was lost";
       }},
      {"A name or a text in a finding", "4 KiB", 4096, "cut",
       [](Size n) {
         const Finding sent{.evidence = evidence::NotSimulated{padded("", n, 'x')}};
         const Run run = run_of(record_of(sent));
         return cut_if(!contains(message_of(run.findings.at(0)), padded("", n, 'x')));
       }},
      {"Locations of a finding", "4", 4, "cut",
       [](Size n) {
         Run run;
         std::vector<Diagnosis>& findings = run.findings;
         findings.emplace_back();
         for (Size i = 1; i <= n; ++i)
           findings[0].sites.push_back({"", "a.cu", static_cast<int>(i)});
         UserFiles files("/nowhere");
         files.add("a.cu", {"a.cu"});
         resolve_sites(toolchain(), run, "program", files);
         return cut_if(findings[0].sites.size() < n);
       }},
      {"Lines read of a compiler's messages", "200,000", 200'000, "the last",
       [](Size n) {
         UserFiles files("/nowhere");
         return message_of(compile_failure(
             padded("", n - 1, '\n') + "a.cu(1): error: first\nerror: the last\n", files));
       }},
      {"A student's archives, unpacked", "256 MiB", 256 * kMiB, "the limit is 256 MiB",
       [](Size n) { return of_sparse_archive("class/ada.tar", "class", n); }},
      {"Archives within archives", "3 deep", 3, "too many archives deep",
       [](Size n) {
         std::string archive = zip_of({{"a.cu", unfinished(1, "a")}});
         for (Size i = 1; i < n; ++i) archive = zip_of({{"a.zip", archive}});
         return of_upload("a.zip", archive);
       }},
      {"Folders within folders", "24 deep", 24, "too many folders deep",
       [](Size n) { return of_upload(repeated("a/", n) + "a.cu", unfinished(1, "a")); }},
      {"A name in an archive", "1,024 bytes", 1024, "longer than 1024 bytes",
       [](Size n) {
         return of_upload("a.zip", zip_of({{padded("", n - 3, 'a') + ".cu", unfinished(1, "a")}}));
       }},
      {"Unplaced files listed for a student", "20", 20, "cut",
       [](Size n) {
         std::vector<Packed> files(n);
         for (Size i = 0; i < n; ++i) files[i].name = fmt::format("x{}.rar", i);
         return cut_if(!contains(of_upload("a.zip", zip_of(files)), files.back().name));
       }},
      {"The class's archive, unpacked", "8 GiB", 8192 * kMiB, "the limit is 8192 MiB\nstatus 2",
       [](Size n) { return of_sparse_archive("all.tar", "all.tar", n); }},
      {"Row of a roster's header", "20", 20, "no row has a heading",
       [](Size n) { return of_roster(repeated("title\n\n", n - 1) + "Name\nada\n"); }},
  };
}

// These take seconds, and are tried past their limit only.
std::vector<Trial> trials_of_bulk() {
  return {
      {"Wait for another writer of progress", "10 seconds", 0, "does not let go",
       [](Size) {
         const LearnersCourse course;
         course.pass("1");
         const Descriptor lock(
             open((state_folder(course.path()) / "lock").c_str(), O_RDWR | O_CLOEXEC));
         flock(lock.get(), LOCK_EX);
         return said(course.call({"hint", "1"}));
       }},
      {"A student's source file", "4 MiB", 4 * kMiB, "larger than 4 MiB",
       [](Size n) { return of_upload("a.cu", padded("", n)); }},
      {"A student's sources together", "16 MiB", 16 * kMiB, "together are larger than 16 MiB",
       [](Size n) {
         std::vector<Packed> files(4, {"a.cu", padded("//", 4 * kMiB)});
         files.push_back({"b.cu", padded("", n - 16 * kMiB)});
         return of_upload("a.zip", zip_of(files));
       }},
      {"Files in the class's archive", "500,000", 500'000, "the limit is 500000\nstatus 2",
       [](Size n) {
         const Classroom room;
         room.add("all.tgz", archive_of_files(n));
         return of_class(room, {}, "all.tgz");
       }},
      {"Items of one list in a command or a record", "2,097,152", 2 * kMiB, "cut",
       [](Size n) { return cut_if(!decode<Strings>(encode(Strings(n)))); }},
      {"Files of a student", "20,000", 20'000, "too many files; the limit is 20000",
       [](Size n) { return of_upload("a.tgz", archive_of_files(n - 1)); }},
      {"Size of a roster", "16 MiB", 16 * kMiB, "is larger than 16777216 bytes\nstatus 2",
       [](Size n) { return of_roster(padded("Name\nada", n)); }},
      {"Cells of a roster, empty rows aside", "1,000,000", 1'000'000,
       "more than 1000000 cells\nstatus 2",
       [](Size n) { return of_roster("Name,ID\nada" + padded("", n - 3, ',')); }},
  };
}

// A loop's turn is several instructions, so these two are past their limits by a small factor.
std::string counting_to(Size turns) {
  return fmt::format("for (unsigned turn = 0; turn < {}; ++turn) asm volatile(\"\");", turns / 4);
}

std::vector<Trial> trials_of_compiling() {
  return {
      {"Time for all cases", "5 seconds", 5, "error[timeout]",
       [](Size n) { return of_check(doing_once(fmt::format("sleep({});", n))); }},
      {"Time for the reference", "60 seconds", 60, "own file fails with timeout",
       [](Size n) {
         const LearnersCourse course;
         write_file(course.lesson().solution(), doing_once(fmt::format("sleep({} + 1);", n)));
         write_file(course.exercise(), right_answer());
         return said(course.call({"check", "1", "--device", "sim"}));
       }},
      {"Warp instructions of a block in a check", "20 million", 20'000'000, "error[limit]",
       [](Size n) {
         return of_check(right_answer(
             {{"if (i < count)", "if (i == 0) " + counting_to(n) + "if (i < count)"}}));
       }},
      {"Device memory in a check", "256 MiB", 256 * kMiB, "error[limit]",
       [](Size n) {
         return of_check(doing_once(fmt::format("void* p; cudaMalloc(&p, {}); cudaFree(p);", n)));
       }},
      {"Host memory of the program, and of the simulator", "1 GiB", 1024 * kMiB,
       "error[huge-allocation]",
       [](Size n) { return of_check(doing_once(fmt::format("delete[] new char[{}];", n))); }},
      {"Printed bytes", "16 MiB", 16 * kMiB, "error[output-flood]",
       [](Size n) { return of_check(doing_once(fmt::format("printf(\"%{}d\", 0);", n))); }},
      {"Printed lines", "250,000", 250'000, "error[output-flood]",
       [](Size n) {
         return of_check(doing_once(fmt::format("for (int i = 0; i < {}; ++i) puts(\"\");", n)));
       }},
      {"Printed bytes that are kept", "16 KiB", 16384, " 1\"\n}",
       [](Size n) {
         return of_check(doing_once(fmt::format("printf(\"%{}d\", 12);", n)), {"--format", "json"});
       }},
      {"A file that the program writes", "64 MiB", 64 * kMiB, "File size limit exceeded",
       [](Size n) {
         return of_check(doing_once(fmt::format("ftruncate(fileno(fopen(\"f\", \"w\")), {});", n)));
       }},
      {"The compiler's time", "120 seconds", 0, "did not end within 120 seconds",
       [](Size) {
         const Scratch scratch;
         mkfifo((scratch.path() / "never").c_str(), 0600);
         return of_check(fmt::format("#include \"{}/never\"\n", scratch.path().string()));
       }},
      {"The compiler's memory", "4 GiB", 0, "its limit is 4 GiB",
       [](Size) { return of_program("__device__ char big[1 << 30] = {1};", ""); }},
      {"The preprocessor's memory", "1 GiB", 0, "1024 MiB of memory for preprocessing",
       [](Size) { return of_check("#include \"/dev/zero\"\n"); }},
      {"The preprocessor's time", "20 seconds", 0, "20 seconds of preprocessing",
       [](Size) {
         return of_check("#if __INCLUDE_LEVEL__ < 40\n" + repeated("#include __FILE__\n", 2) +
                         padded("//", 3 * kMiB, 'x') + "\n" + "#endif\n");
       }},
      {"A source with its headers", "64 MiB", 64, "64 MiB with its headers",
       [](Size n) {
         return of_check(fmt::format("{}\n#if __INCLUDE_LEVEL__ < {}\n#include __FILE__\n#endif\n",
                                     repeated(padded("", 1023, 'x') + "\n", 1024), n));
       }},
      {"Code made by macros", "2 MiB", 2, "2 MiB of code made by macros",
       [](Size n) {
         return of_check(fmt::format("#define WORD {}\n{}\n", padded("", 1024, 'x'),
                                     repeated("WORD ", 1024 * n + 64)));
       }},
      {"A file that the compiler writes", "512 MiB", 512 * kMiB, "ile size limit exceeded",
       [](Size n) { return of_check(right_answer() + fmt::format("char big[{}] = {{1}};\n", n)); }},
      {"The compiler's messages", "16 MiB", 16, "messages are longer than",
       [](Size n) {
         return of_check(
             fmt::format("#warning {}\n#if __INCLUDE_LEVEL__ < {}\n#include __FILE__\n#endif\n",
                         padded("", kMiB, 'x'), n));
       }},
      {"Extents of a case's array", "4", 4, "own file does not compile",
       [](Size n) {
         const LearnersCourse course;
         const fs::path cases = course.lesson().cases();
         write_file(cases, read_file(cases) + "warpschool::Shape shape{1" + repeated(", 1", n - 1) +
                               "};\n");
         return said(course.call({"check", "1", "--solution", "--device", "sim"}));
       }},
      {"Warp instructions of a block", "4,000 million", 4'000'000'000, "--max-instructions",
       [](Size n) { return of_kernel(counting_to(n)); }},
      {"Device memory", "4096 MiB", 4096 * kMiB, "--max-memory",
       [](Size n) { return of_program("", fmt::format("void* p; cudaMalloc(&p, {});", n)); }},
      {"Threads in one launch", "268,435,456", 1U << 28U, "--max-threads",
       [](Size n) {
         return of_program("__global__ void k() {}", fmt::format("k<<<{}, 1>>>();", n));
       }},
      {"Nested device calls or launches", "512", 512, "error[stack-overflow]",
       [](Size n) {
         return of_program(
             "__device__ int f(int n) { return n > 1 ? f(n - 1) + 1 : 0; }\n__global__ void k(int "
             "n) { f(n); }",
             fmt::format("k<<<1, 1>>>({});", n));
       }},
      {"Time", "None, or `--max-seconds`", 1, "error[timeout]",
       [](Size n) {
         return of_program("#include <unistd.h>", fmt::format("sleep({});", n),
                           {"--max-seconds", "1"});
       }},
      {"Local memory of a function", "512 KiB", kMiB / 2, "over 512 KiB",
       [](Size n) {
         return of_kernel(fmt::format("volatile char a[{}]; a[threadIdx.x] = 1;", n));
       }},
      {"Local variables of a function", "4,096", 4096, "over 4096 local",
       [](Size n) {
         return of_kernel(repeated("volatile char a{}[2]; a{}[threadIdx.x] = 1;\n", n));
       }},
      {"`__shared__` variables", "4,000", 4000, "over 4000 __shared__",
       [](Size n) { return of_kernel(repeated("__shared__ char a{}; a{} = 1;\n", n)); }},
      {"A string that a kernel prints", "1 MiB", kMiB, "aaaa|",
       [](Size n) {
         return of_program("__global__ void k(char* s) { printf(\"%s|\", s); }",
                           fmt::format("char* s; cudaMallocManaged(&s, {0} + 1); memset(s, 'a', "
                                       "{0}); s[{0} - 1] = 'b'; s[{0}] = 0; k<<<1, 1>>>(s);",
                                       n));
       }},
      {"Findings that it sends", "200", 200, "197 more findings",
       [](Size n) {
         return of_program("", repeated("void* p{}; cudaMalloc(&p{}, 1 + {});\n", n));
       }},
  };
}

void try_past(const Trial& trial, Caps caps) {
  const std::string reply = capped(caps, [&] { return trial.attempt(trial.limit + 1); });
  INFO(trial.row << ", past its limit:\n"
                 << reply.substr(reply.size() - std::min<Size>(reply.size(), 1500)));
  CHECK(contains(reply, trial.refusal));
}

TEST_CASE("the table of limits has the values that are tried, and no row claims a missing trial") {
  std::map<std::string, std::string> claimed;
  for (const std::string& line : split(read_file(tests_folder() / "../../docs/limits.md"), '\n')) {
    const Strings cells = split(line, '|');
    if (cells.size() != 6 || line.starts_with("| In |") || line.starts_with("|-")) continue;
    const std::string tried(trim(replace_all(cells[5], "`", "")));
    INFO(line);
    if (tried == "Here") {
      claimed[std::string(trim(cells[2]))] = trim(cells[3]);
    } else {
      CHECK((tried.starts_with("No: ") || fs::is_regular_file(tests_folder() / tried)));
    }
  }
  for (const auto& trials : {trials_of_reading(), trials_of_bulk(), trials_of_compiling()}) {
    for (const Trial& trial : trials) {
      INFO(trial.row);
      CHECK(claimed[trial.row].starts_with(trial.stated));
      claimed.erase(trial.row);
    }
  }
  for (const auto& [row, value] : claimed) FAIL_CHECK("no trial for: " << row);
}

TEST_CASE("what is read is taken at each limit, and refused just past it") {
  for (const Trial& trial : trials_of_reading()) {
    try_past(trial, kForReading);
    INFO(trial.row << ", at its limit");
    CHECK(
        !contains(capped(kForReading, [&] { return trial.attempt(trial.limit); }), trial.refusal));
  }
}

TEST_CASE("bulk just past a limit is refused", "[slow]") {
  for (const Trial& trial : trials_of_bulk()) try_past(trial, kForReading);
}

TEST_CASE("code just past a limit is stopped and named", "[slow]") {
  for (const Trial& trial : trials_of_compiling()) try_past(trial, kForCompiling);
}

// At these sizes, time that grows as the square of the input is far past the cap.
TEST_CASE("input within the limits neither stalls nor overflows the stack") {
  const auto says = [](const std::string& wanted, const std::function<std::string()>& attempt) {
    const std::string reply = capped(kForReading, attempt);
    INFO(reply.substr(0, 1000));
    CHECK(contains(reply, wanted));
  };
  const auto of_log = [](const std::string& log) {
    UserFiles files("/nowhere");
    return fmt::format("{} {}", name_of(compile_failure(log, files).id),
                       name_of(link_failure(log, files, {}).id));
  };
  says("100 blanks",
       [] { return of_check(repeated("// a\n", 50'000) + repeated("BLANK;\n", 50'000)); });
  says("cut", [] {
    return cut_if(!Pattern(R"(cudaMalloc\s*\()").search("cudaMalloc" + padded("", 200'000, '\n')));
  });
  says("the nearest is", [] { return said(warpschool({"hint", padded("", 100'000, 'x')})); });
  says("compile-error compile-error",
       [&] { return of_log(repeated("undefined reference to `f{}'\n", 50'000)); });
  says("compile-error", [&] {
    return of_log(repeated(repeated("a from ", 140) + "\n", 5000) + "a.h:1: error: x\n");
  });
  says("error[leak]", [] {
    Finding finding{FindingId::kLeak, evidence::Leak{}};
    finding.sites.resize(20'000);
    Run run = run_of(record_of(finding));
    UserFiles files("/nowhere");
    resolve_sites(toolchain(), run, "program", files);
    return to_text({.findings = run.findings}, false);
  });
  says("status 0", [] {
    return of_roster("Name,ID\n" + repeated("a ", 100'000) + ",1\n" + padded("", 100'000) + "b" +
                     padded("", 100'000, '"'));
  });
}

}  // namespace
}  // namespace warpschool::testing
