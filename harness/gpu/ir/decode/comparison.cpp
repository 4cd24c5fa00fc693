// Decodes comparisons and selections. Every comparison becomes a kSetp with one result.
#include "gpu/ir/decode/decoders.h"

namespace warpschool::sim {
namespace {

struct ComparisonModifiers {
  Type type;
  std::uint8_t outcomes;
  bool flush;
  std::optional<unsigned> combination;
};

ComparisonModifiers take_comparison(Decoder& d) {
  return {d.need_type(), take_outcomes(d), d.take("ftz"), d.take_one_of({"and", "or", "xor"})};
}

// The second result is the comparison of a pair's upper halves, or else the first's opposite.
void emit_comparison(Decoder& d, const ComparisonModifiers& c, const Operand& result, bool second) {
  ComparisonForm form{c.outcomes, second && c.type.pair};
  if (second && !c.type.pair) form.outcomes ^= ComparisonForm::kAny;
  const Operand plain = c.combination ? d.names().new_register(kPred) : result;
  Instruction& instruction =
      d.compute(Opcode::kSetp, c.type, plain, {d.in(1, c.type), d.in(2, c.type)});
  instruction.form = form;
  instruction.flush_subnormals = c.flush;
  if (!c.combination) return;
  constexpr std::array kCombinations = {Opcode::kAnd, Opcode::kOr, Opcode::kXor};
  d.compute(kCombinations[*c.combination], kPred, result, {plain, d.in(3, kPred)});
}

}  // namespace

std::uint8_t take_outcomes(Decoder& d) {
  // In this order, a name's position is one less than its set of outcomes.
  if (const auto taken = d.take_one_of({"lt", "eq", "le", "gt", "ne", "ge", "num", "nan", "ltu",
                                        "equ", "leu", "gtu", "neu", "geu"})) {
    return *taken + 1;
  }
  using enum ComparisonForm::Outcome;
  constexpr std::array<std::uint8_t, 4> kUnsigned = {kLess, kLess | kEqual, kGreater,
                                                     kGreater | kEqual};
  return kUnsigned[d.need_one_of({"lo", "ls", "hi", "hs"})];
}

void decode_setp(Decoder& d) {
  const ComparisonModifiers comparison = take_comparison(d);
  const std::vector<Operand> results = d.outs(0, kPred);
  if (results.size() == 1) {
    emit_comparison(d, comparison, results[0], false);
    return;
  }
  // The first result may be the predicate that both are combined with.
  const Operand first = d.names().new_register(kPred);
  emit_comparison(d, comparison, first, false);
  emit_comparison(d, comparison, results[1], true);
  d.copy(results[0], first);
}

void decode_set(Decoder& d) {
  const Type type = d.need_type();
  const ComparisonModifiers comparison = take_comparison(d);
  std::vector<Operand> truths;
  for (unsigned half = 0; half < (comparison.type.pair ? 2 : 1); ++half) {
    truths.push_back(d.names().new_register(kPred));
    emit_comparison(d, comparison, truths.back(), half == 1);
  }
  d.compute(Opcode::kSet, type, d.out(0, type), truths);
}

void decode_selp(Decoder& d) {
  const Type type = d.need_type();
  d.compute(Opcode::kSelp, type, d.out(0, type), {d.in(1, type), d.in(2, type), d.in(3, kPred)});
}

void decode_slct(Decoder& d) {
  const Type type = d.need_type();
  const Type tested = d.need_type();
  d.compute(Opcode::kSlct, type, d.out(0, type), {d.in(1, type), d.in(2, type), d.in(3, tested)})
      .flush_subnormals = d.take("ftz");
}

void decode_testp(Decoder& d) {
  const Type type = d.need_type();
  d.compute(Opcode::kTestp, type, d.out(0, kPred), {d.in(1, type)}).form = static_cast<FloatClass>(
      d.need_one_of({"finite", "infinite", "number", "notanumber", "normal", "subnormal"}));
}

}  // namespace warpschool::sim
