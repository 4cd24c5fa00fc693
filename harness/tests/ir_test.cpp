// From PTX text to instructions and their meanings, with no nvcc and no launch.
#include <map>
#include <random>
#include <sstream>

#include "gpu/ir/decoder.h"
#include "gpu/vm/ops/ops.h"
#include "gpu/vm/step.h"
#include "schema/card.h"
#include "tests/catch.h"
#include "tests/test_host.h"

namespace warpschool::sim {
namespace {

using enum Opcode;

// A module with nothing in it but the function.
class EmptyLinkage : public Linkage {
  const ptx::Variable* find_shared_variable(std::string_view /*name*/) override { return nullptr; }
  Function* find_function(std::string_view /*name*/) override { return nullptr; }
  std::optional<U64> find_address(std::string_view /*name*/) override { return std::nullopt; }
  U32 shared_variable_number(const ptx::Variable& /*variable*/) override { return 1; }
  U32 builtin(std::string_view name) override { return find_builtin(name); }
  SpecialRegisterId special_register(std::string_view name) override {
    return find_special_register(name);
  }
  SourceKind source_kind(const ptx::Location& /*location*/) override { return SourceKind::kUser; }
  SiteId site_of(const ptx::Location& location) override { return location.line; }
};

std::string kernel_around(const std::string& statements) {
  return ".version 8.0 .target sm_80 .address_size 64 .entry kernel() {"
         ".reg .pred %p<9>; .reg .b16 %h<9>; .reg .b32 %r<9>; .reg .b64 %d<9>;" +
         statements + "}";
}

Code decoded(const std::string& statements) {
  const std::string text = kernel_around(statements);
  EmptyLinkage linkage;
  Code code = decode(linkage, ptx::parse_module(text).functions.at(0), false);
  bind_semantics(code);
  return code;
}

// Without the `ret` that ends every function.
std::vector<Opcode> opcodes_of(const std::string& statements) {
  std::vector<Opcode> opcodes;
  for (const Instruction& instruction : decoded(statements).instructions)
    opcodes.push_back(instruction.opcode);
  opcodes.pop_back();
  return opcodes;
}

struct TableRow {
  Opcode opcode;
  const char* names;
};

constexpr std::array kTableRows = {
#define OPCODE(enumerator, names, ...) TableRow{enumerator, names},
#include "gpu/ir/opcodes.def"
#undef OPCODE
};

TEST_CASE("each opcode that has a handler is defined once, and by lane if it computes") {
  std::multimap<Opcode, Definition> definitions;
  for (const auto family : kFamilies) {
    for (const Definition& definition : family())
      definitions.emplace(definition.opcode, definition);
  }
  for (const auto& [opcode, names] : kTableRows) {
    INFO(names);
    const Flow flow = properties(opcode).flow;
    const bool has_handler = flow != Flow::kLowered && flow != Flow::kBranch;
    REQUIRE(definitions.count(opcode) == (has_handler ? 1 : 0));
    if (!has_handler) continue;
    const Definition& definition = definitions.find(opcode)->second;
    if (definition.choose != nullptr) continue;
    CHECK((definition.fixed.evaluate != nullptr) == (flow == Flow::kCompute));
  }
}

TEST_CASE("each name of an opcode chooses that opcode") {
  const std::string text = kernel_around("");
  const ptx::Function kernel = ptx::parse_module(text).functions.at(0);
  const ptx::Body body = ptx::parse_body(kernel.body);
  for (const auto& [opcode, names] : kTableRows) {
    std::istringstream words(names);
    for (std::string name; words >> name;) {
      INFO(name);
      EmptyLinkage linkage;
      Code code;
      Decoder decoder(linkage, kernel, body, false, code);
      const std::string spelling = name + (has_trait(opcode, kFloats) ? ".f32" : ".s32");
      decoder.decode({.spelling = spelling});
      CHECK(decoder.opcode() == opcode);
    }
  }
}

TEST_CASE("types and modifiers choose the opcode, in any order") {
  const std::pair<const char*, std::vector<Opcode>> examples[] = {
      {"add.s32 %r0, %r1, 1;", {kAdd}},
      {"add.f32 %r0, %r1, %r2;", {kAddFloat}},
      {"mul.s32.hi %r0, %r1, %r2;", {kMulHi}},
      {"div.approx.ftz.f32 %r0, %r1, %r2;", {kDivApprox}},
      {"bar.sync 0;", {kBarSync}},
      {"bar.warp.sync -1;", {kBarWarpSync}},
      {"mov.b64 {%r0, %r1}, %d0;", {kUnpack, kUnpack}},
      {"setp.lt.or.s32 %p0, %r0, %r1, %p1;", {kSetp, kOr}},
      {"add.u32 %r0, %tid.x, 1;", {kReadSpecial, kAdd}},
      {"prefetch.global.L2 [%d0];", {}}};
  for (const auto& [statement, expected] : examples) {
    INFO(statement);
    CHECK(opcodes_of(statement) == expected);
  }
}

TEST_CASE("a statement that is not wholly understood is unsupported, by its spelling") {
  for (const std::string spelling :
       {"add.wobble.s32", "wobble.s32", "add.NaN.f32", "rem.f32", "mul.s32", "mul.wide.sat.s32",
        "index.s32", "tensormap.replace"}) {
    INFO(spelling);
    const Code code = decoded(spelling + " %r0, %r1, %r2;");
    CHECK(code.instructions.at(0).opcode == kUnsupported);
    CHECK(code.unsupported == std::vector{"the PTX instruction `" + spelling + "`"});
  }
}

TEST_CASE("operands and types that no such instruction has are unsupported") {
  for (const std::string statement :
       {"setp.lt.s32 {}, %r1, %r2;", "mov.pred %r0, {%r1, %r2};",
        "atom.or.b32 {%r0, %r1}, [%r2], 1;", "cvt.pack.sat.b64.s32 %r0, %r1, %r2;",
        "movmatrix.sync.aligned.m8n8.trans.b16 1, %r1;",
        "ldmatrix.sync.aligned.m8n8.x1.b16 {%r0, %r1}, [%r2];",
        "wmma.load.a.sync.aligned.row.m16n16k16.b1 {%r0, %r1}, [%r2];",
        ("mma.sync.aligned.m16n8k8.row.col.s32.f16.f16.f16 {%r0, %r0, %r0, %r0}, {%r1, %r1}, "
         "{%r2}, {%r2, %r2};")}) {
    INFO(statement);
    CHECK(decoded(statement).unsupported.size() == 1);
  }
}

TEST_CASE("a fence keeps its scope") {
  const Code code = decoded("membar.cta; membar.gl; fence.acq_rel.gpu; fence.sc.sys;");
  CHECK(code.instructions[0].ordering.scope == Scope::kBlock);
  CHECK(code.instructions[1].ordering.scope == Scope::kDevice);
  CHECK(code.instructions[2].ordering.scope == Scope::kDevice);
  CHECK(code.instructions[3].ordering.scope == Scope::kSystem);
}

// Runs the statement on a warp, and compares each lane with the function for one lane.
void check_warp_against_lanes(const std::string& statement) {
  INFO(statement);
  const Code code = decoded(statement);
  const Instruction& instruction = code.instructions.at(0);
  REQUIRE(instruction.flow() == Flow::kCompute);
  CHECK(instruction.run != run_by_lane);
  Frame frame;
  frame.start(code);
  testing::TestHost host;
  Platform platform;
  Machine machine({}, {.checks = false}, host, platform);
  Grid grid{&machine};
  Block block;
  block.grid = &grid;
  Warp warp;
  warp.start(block, 0, kAllLanes);
  WarpSplit split;
  std::mt19937_64 random(7);  // NOLINT: repeatable on purpose
  constexpr std::array<U64, 9> kEdges = {0,           1,           32,         64,        ~0ULL,
                                         1ULL << 31U, 1ULL << 63U, 0x7f800000, 0x3f800000};
  for (int round = 0; round < 40; ++round) {
    Step step{warp, frame, split, round % 2 == 0 ? kAllLanes : static_cast<Mask>(random())};
    PerLane<U64> expected;
    const Operand& result = instruction.operands[0];
    for (const unsigned lane : each(kAllLanes)) {
      for (const Operand& operand : instruction.operands) {
        frame.set(operand, lane, random() % 4 == 0 ? random() : kEdges[random() % kEdges.size()]);
      }
      std::array<U64, 4> in{};
      for (std::size_t i = 0; i < instruction.inputs(); ++i)
        in[i] = frame.get(instruction.input(i), lane);
      expected[lane] = has(step.lanes, lane)
                           ? result.type.extend(instruction.evaluate(instruction, in.data()))
                           : frame.get(result, lane);
    }
    instruction.run(step, instruction);
    for (const unsigned lane : each(kAllLanes)) REQUIRE(frame.get(result, lane) == expected[lane]);
  }
}

TEST_CASE("common instructions are vectorised, and agree with their function for one lane") {
  for (const std::string name : {"add", "sub", "mul.lo", "div", "rem", "min", "max"}) {
    for (const char* type : {".s32", ".u32"})
      check_warp_against_lanes(name + type + " %r0, %r1, %r2;");
    for (const char* type : {".s64", ".u64"})
      check_warp_against_lanes(name + type + " %d0, %d1, %d2;");
  }
  for (const std::string name : {"setp.lt", "setp.ge", "setp.ne"}) {
    for (const char* type : {".s32", ".u32", ".f32"})
      check_warp_against_lanes(name + type + " %p0, %r1, %r2;");
    for (const char* type : {".s64", ".u64", ".f64"})
      check_warp_against_lanes(name + type + " %p0, %d1, %d2;");
  }
  for (const char* statement :
       {"mad.wide.s32 %d0, %r1, %r2, %d1;", "shr.s32 %r0, %r1, %r2;", "shl.b64 %d0, %d1, %r2;",
        "selp.f64 %d0, %d1, %d2, !%p0;", "xor.pred %p0, %p1, !%p2;", "not.pred %p0, %p1;",
        "cvt.s64.s32 %d0, %r1;", "cvt.u64.u32 %d0, %r1;", "cvt.u32.u64 %r0, %d1;",
        "fma.rn.f32 %r0, %r1, %r2, %r3;", "sqrt.rn.f32 %r0, %r1;", "cvt.rzi.s32.f32 %r0, %r1;",
        "cvt.rn.f32.f64 %r0, %d1;"}) {
    check_warp_against_lanes(statement);
  }
}

TEST_CASE("an operand that does not fill its register is not taken for a row") {
  for (const char* statement : {"add.s16 %h0, %h1, %h2;", "cvt.s32.s8 %r0, %r1;",
                                "cvt.u32.u64 %d0, %d1;", "setp.lt.s16 %p0, %h1, %h2;"}) {
    INFO(statement);
    CHECK(decoded(statement).instructions.at(0).run == run_by_lane);
  }
}

TEST_CASE("a debug build's copies and indexing are shortened") {
  CHECK(opcodes_of("mov.u32 %r0, %tid.x; mov.b32 %r1, %r0; cvt.s64.s32 %d0, %r1;"
                   "shl.b64 %d1, %d0, 2; add.s64 %d2, %d3, %d1; bra $next;"
                   "$next: st.global.u32 [%d2], %r1;") == std::vector{kReadSpecial, kIndex, kSt});
}

TEST_CASE("a loop's body has priority over what follows the loop, wherever it lies") {
  const Code code = decoded("$top: @%p0 bra $body; exit; $body: add.s32 %r0, %r0, 1; bra $top;");
  const Instruction& after = code.instructions[1];
  const Instruction& body = code.instructions[2];
  REQUIRE(after.opcode == kExit);
  CHECK(body.priority < after.priority);
}

TEST_CASE("a card's limits decide how many blocks are resident") {
  const Card usual;
  CHECK(usual.resident_blocks(32, 0) == 32);
  CHECK(usual.resident_blocks(1000, 0) == 2);
  CHECK(usual.resident_blocks(1025, 0) == 0);
  CHECK(usual.resident_blocks(32, 49'152) == 4);
  CHECK(Card{.threads_per_multiprocessor = 1536}.resident_blocks(1000, 0) == 1);
}

}  // namespace
}  // namespace warpschool::sim
