// Each instruction, with wrong types, modifiers and operands, is refused or runs without harm.
//
// A changed byte seldom leaves a statement that parses. So the input only chooses lines of
// statements.txt, and which of their words to swap for others.
#include "os/files.h"
#include "os/text.h"
#include "tests/arbitrary.h"
#include "tests/fuzz/run_module.h"

namespace warpschool::fuzz {
namespace {

constexpr const char* kOpening = R"(.version 8.0
.target sm_80
.address_size 64
.entry k(.param .u64 p) {
.reg .b32 %r<8>; .reg .b64 %rd<8>; .reg .f32 %f<8>; .reg .f64 %fd<8>; .reg .b16 %rs<8>;
.reg .pred %p<8>; .shared .align 16 .b8 tile[1024]; .local .align 16 .b8 own[32];
ld.param.u64 %rd1, [p]; ld.param.u64 %rd2, [p]; ld.param.u64 %rd4, [p]; ld.param.u64 %rd5, [p];
mov.u32 %r1, 32; mov.u32 %r2, %tid.x; mov.u32 %r3, -1; mov.u32 %r4, tile; mov.u32 %r5, tile;
)";

const Strings kModifiers = split(
    "b1 b8 b16 b32 b64 b128 u4 u8 u16 u32 u64 s8 s16 s32 s64 f16 f16x2 bf16 bf16x2 tf32 f32 f64 "
    "pred "
    "v2 v4 x4 shared local const param sat rn wide hi m8n8k4 m16n8k256",
    ' ');
const Strings kOperands = split(
    "%r1 %rd1 %f1 %fd1 %rs1 %p1 !%p1 %r1|%p1 0 -1 64 0x8000000000000000 0f7F800000 _ tile own k "
    "%tid.x [%rd1] [%rd1+4095] [%r7] [tile] [own+999] [p+64] [0] {} {1,2} {%rs1} {%p1,%p2} "
    "{%rd1,%rd2,%rd3,%rd4} {%r0,%r1,%r2,%r3,%r4,%r5,%r6,%r7}",
    ' ');

// Replaces, inserts or removes one word, but never the first.
void disturb(Strings& words, const Strings& others, testing::Arbitrary& source) {
  const auto at = words.begin() + 1 + source.below(words.size());
  const std::size_t how = source.below(4);
  const auto rest = how > 0 && at != words.end() ? words.erase(at) : at;
  if (how < 3) words.insert(rest, others[source.below(others.size())]);
}

}  // namespace

void try_input(std::string_view bytes) {
  // A line is a spelling and its operands, with spaces between.
  static const Strings kStatements = split(trim(read_file(WARPSCHOOL_TEST_STATEMENTS)), '\n');
  for (testing::Arbitrary source(bytes); !source.is_used_up();) {
    Strings words = split(kStatements[source.below(kStatements.size())], ' ');
    Strings spelling = split(words[0], '.');
    for (std::size_t left = source.below(3) + 1; left > 0; --left) {
      const bool in_spelling = source.make<bool>();
      disturb(in_spelling ? spelling : words, in_spelling ? kModifiers : kOperands, source);
    }
    words.erase(words.begin());
    run_module(kOpening + join(spelling, ".") + " " + join(words, ", ") + ";\nret;\n}");
  }
}

}  // namespace warpschool::fuzz
