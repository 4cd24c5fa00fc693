// Everything that reads text: sources, manifests, options, compiler logs and result records.
#include <algorithm>
#include <random>

#include "course/blanks.h"
#include "course/lexer.h"
#include "judge/source_checks.h"
#include "os/encoding.h"
#include "runner/bounds.h"
#include "runner/sites.h"
#include "tests/catch.h"
#include "tests/support.h"
#include "toolchain/diagnostics.h"
#include "toolchain/flags.h"

namespace warpschool::testing {
namespace {

std::string jumble(std::mt19937& random, const Strings& pieces) {
  std::string text;
  for (std::size_t count = random() % 30; count > 0; --count)
    text += pieces[random() % pieces.size()];
  return text;
}

UserFiles one_file() {
  UserFiles files("/nowhere");
  files.add("exercise.cu", {"mine.cu", ""});
  return files;
}

std::string manifest_error(const std::string& text) {
  const Scratch scratch;
  write_file(scratch.path() / "lesson.toml", text);
  return error_from([&] { read_manifest(scratch.path() / "lesson.toml"); });
}

TEST_CASE("only code can hold a blank") {
  for (const char* text : {"// BLANK", "/* \n BLANK */", "// a \\\n BLANK", R"("a \" BLANK")",
                           "R\"x( )\" \n BLANK )x\"", "BLANKET NO_BLANK", "'\"'; // \" BLANK"}) {
    INFO(text);
    CHECK(find_blanks(text).empty());
  }
  for (const char* text : {"BLANK", "1'000 + BLANK", "\"//\" BLANK", "BLA\\\nNK", "'\\\\' BLANK",
                           "#if 0\ndon't\n#endif\nBLANK", "#define TILE BLANK"}) {
    INFO(text);
    REQUIRE(find_blanks(text).size() == 1);
    CHECK(find_blanks(text)[0].certain);
  }
  CHECK_FALSE(find_blanks("# ifdef X\nBLANK\n#endif").at(0).certain);
  CHECK_FALSE(find_blanks("#define  BLANK 1\nBLANK").at(1).certain);
}

TEST_CASE("a blank has its place and the TODO of its own paragraph") {
  const auto blanks = find_blanks("// TODO: Add\n// them.\nf(a,\n  BLANK);\n\nBLANK;");
  REQUIRE(blanks.size() == 2);
  CHECK(blanks[0].line == 4);
  CHECK(blanks[0].column == 3);
  CHECK(blanks[0].todo == "Add them.");
  CHECK(blanks[1].todo.empty());
}

TEST_CASE("the lexer takes any text, and every character keeps its origin") {
  std::mt19937 random(1);
  for (int round = 0; round < 3000; ++round) {
    const std::string text =
        jumble(random, {"BLANK", "\"", "'", "\\", "\n", "//", "/*", "*/", "R\"", "(", ")", "#if",
                        "#endif", " ", "1", "\xff", "TODO"});
    const Code code = strip_to_code(text);
    REQUIRE(code.origins.size() == code.text.size());
    REQUIRE(std::is_sorted(code.origins.begin(), code.origins.end()));
    for (const Blank& blank : find_blanks(text)) {
      REQUIRE(line_of(text, blank.line).at(static_cast<std::size_t>(blank.column - 1)) == 'B');
    }
  }
}

TEST_CASE("UTF-16 that cannot be decoded is named as the cause") {
  const std::string unmarked("i\0n\0t\0", 6);
  const std::string cut_short = "\xff\xfe" + unmarked + ";";
  for (const std::string& bytes : {unmarked, cut_short}) {
    const auto findings = check_before_compiling({"a.cu", decode_text(bytes)});
    CHECK(contains(message_of(findings.at(0)), "UTF-16"));
  }
}

TEST_CASE("a faulty manifest is refused with its line") {
  CHECK(manifest_error("\xef\xbb\xbftitle = 'a'\r\n").empty());
  CHECK(contains(manifest_error("title = 'a'\nhint = []"), ":2: unknown key `hint`"));
  CHECK(contains(manifest_error("title = 3"), ":1: `title` must be a string"));
  CHECK(contains(manifest_error("points = 3"), "`title` is missing"));
  CHECK(contains(manifest_error("title = 'a'\n\ntitle"), "lesson.toml:3"));
  CHECK(contains(manifest_error("title='a'\n[[rule]]\nname='r'\nmessage='m'\nmeasures=['votes']"),
                 ":2: a rule needs `at_least`"));
  CHECK(contains(manifest_error("title='a'\n[[note]]\nname='n'\nmessage='m'\npattern='('"),
                 "not a regular expression"));
}

TEST_CASE("an edit must match exactly once") {
  CHECK(apply_edits("a b", {{"a", "c"}, {"c b", "d"}}) == "d");
  CHECK(contains(error_from([] { apply_edits("a a", {{"a", ""}}); }), "more than once"));
  CHECK(contains(error_from([] { apply_edits("a", {{"b", ""}}); }), "not in the source"));
}

TEST_CASE("nvcc options go to the step that needs them") {
  const Flags flags = sort_flags(split_words(
      "-O3 -arch sm_90 -gencode=arch=compute_70,code=sm_70 -lineinfo -o a.out -std=c++20 "
      "'-DNAME=\"a b\"' -I in\\ c -Xcompiler -O2,-fopenmp -lm -lcublas -lcudart -L/x -dc"));
  CHECK(flags.compile == Strings{"-DNAME=\"a b\"", "-I", "in c", "-rdc=true"});
  CHECK(flags.standard == "c++20");
  CHECK(flags.host == Strings{"-fopenmp"});
  CHECK(flags.link == Strings{"-lm", "-L/x"});
  CHECK(flags.nvidia_libraries == Strings{"-lcublas"});
  CHECK(contains(error_from([] { split_words("-D'a"); }), "not closed"));
  CHECK(contains(error_from([] { sort_flags({"-std"}); }), "needs a value"));
}

TEST_CASE("an error in a header is traced to the user's line") {
  UserFiles files = one_file();
  const Finding device = compile_failure(
      "exercise.cu(2): warning #177-D: unused\n\n/usr/include/a.h(45): error: no operator\n"
      "          detected during:\n            instantiation of \"f\" at line 9 of exercise.cu\n",
      files);
  CHECK(message_of(device) == "no operator");
  CHECK(device.sites.at(0).file == "mine.cu");
  CHECK(device.sites.at(0).line == 9);
  const Finding host = compile_failure(
      "exercise.cu:7:3:   required from here\n/usr/include/a.h:4:1: error: no match\n", files);
  CHECK(host.sites.at(0).line == 7);
}

TEST_CASE("a fault of the machine is not the learner's compile error") {
  UserFiles files = one_file();
  for (const char* log : {"nvcc fatal   : Unknown option '-z'",
                          "crt/host_config.h:143:2: error: #error -- unsupported GNU version!"}) {
    CHECK_FALSE(error_from([&] { compile_failure(log, files); }).empty());
  }
  const char* missing = "exercise.cu:1:10: fatal error: cufft.h: No such file or directory";
  CHECK(compile_failure(missing, files).id == FindingId::kUnsupported);
}

TEST_CASE("only NVIDIA's own undefined symbols are unsupported") {
  UserFiles files = one_file();
  const auto failure = [&](const std::string& symbol) {
    return link_failure("ld: /nowhere/exercise.cu:5: undefined reference to `" + symbol + "'",
                        files, {});
  };
  CHECK(failure("cuInit").id == FindingId::kUnsupported);
  CHECK(failure("cudaCreateTextureObject").sites.at(0).line == 5);
  CHECK(failure("cudaHelper(int)").id == FindingId::kCompileError);
  CHECK(failure("cube").id == FindingId::kCompileError);
}

TEST_CASE("any log gives a finding") {
  std::mt19937 random(2);
  UserFiles files = one_file();
  const Strings pieces = {"exercise.cu",
                          "(3)",
                          ":99999999999",
                          ":4",
                          ": ",
                          "error: ",
                          "\n",
                          "  ",
                          " at line 1 of ",
                          "undefined reference to `",
                          "'",
                          "^",
                          "\xff"};
  for (int round = 0; round < 500; ++round) {
    const std::string log = jumble(random, pieces);
    REQUIRE(compile_failure(log, files).id == FindingId::kCompileError);
    REQUIRE(link_failure(log, files, {}).id == FindingId::kCompileError);
  }
}

TEST_CASE("an allocation is named only when its line is plain") {
  CHECK(allocated_name("CHECK(cudaMalloc((void **) &d_a, n));").value_or("") == "d_a");
  CHECK(allocated_name("cudaMalloc(reinterpret_cast<void**>(&m->x), n);").value_or("") == "m->x");
  CHECK(allocated_name("cudaMallocPitch(&rows[i], &pitch, w, h);").value_or("") == "rows[i]");
  CHECK(allocated_name("float* h = (float*)malloc(n);").value_or("") == "h");
  CHECK_FALSE(allocated_name("cudaMalloc(out, n);"));
  CHECK_FALSE(allocated_name("cudaMalloc(&a, n); cudaMalloc(&b, n);"));
}

TEST_CASE("a damaged output record is refused or still fits together") {
  const Output output{"a", {2, 3}, 2, {{"x", 1, 1}}, std::string(12, 'b')};
  std::mt19937 random(3);
  int accepted = 0;
  for (int round = 0; round < 3000; ++round) {
    std::string bytes = encode(output);
    bytes[random() % bytes.size()] = static_cast<char>(random() % 16);
    std::optional<Output> read = decode<Output>(bytes);
    if (!read || !bound(*read)) continue;
    REQUIRE(read->fields.at(0).offset + read->fields.at(0).size <= read->element_size);
    REQUIRE(read->count() * read->element_size == read->bytes.size());
    ++accepted;
  }
  CHECK(accepted > 100);
}

}  // namespace
}  // namespace warpschool::testing
