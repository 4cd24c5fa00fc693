// Recursive descent, with one function for each thing parsed.
#include "gpu/ptx/declarations.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <string>

#include "gpu/ptx/unsupported.h"

namespace warpschool::sim::ptx {
namespace {

constexpr int kDeepestNesting = 16;
// No size or offset that is made from these can overflow.
constexpr std::uint64_t kMostElements = std::uint64_t{1} << 40U;
constexpr std::uint64_t kLargestAlignment = std::uint64_t{1} << 31U;

Operand parse_nested(Lexer& lexer, int depth);

Operand parse_number(Lexer& lexer) {
  const std::string_view text = lexer.peek();
  const char mark = text.size() > 2 && text[0] == '0' ? static_cast<char>(text[1] | ' ') : '\0';
  Operand number{Operand::kInteger};
  if (mark == 'f' || mark == 'd') {
    number.kind = mark == 'f' ? Operand::kFloat32 : Operand::kFloat64;
    const char* end = text.data() + text.size();
    if (std::from_chars(text.data() + 2, end, number.value, 16).ptr != end) lexer.fail("a float");
    lexer.next();
  } else if (text.find('.') != std::string_view::npos) {
    std::string digits(lexer.next());
    if ((digits.back() | ' ') == 'e') {
      digits += lexer.next();  // the exponent's sign
      digits += lexer.next();
    }
    double value = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), value);
    number = {Operand::kFloat64, {}, std::bit_cast<std::uint64_t>(value)};
  } else {
    number.value = lexer.integer();
  }
  return number;
}

Operand negative(Operand operand) {
  if (operand.kind == Operand::kInteger) {
    operand.value = -operand.value;
  } else if (operand.kind == Operand::kName) {
    operand.negated = true;
  } else {
    operand.value ^= 1ULL << (operand.kind == Operand::kFloat32 ? 31U : 63U);
  }
  return operand;
}

std::uint64_t parse_offset(Lexer& lexer) {
  std::uint64_t offset = 0;
  while (lexer.peek() == "+" || lexer.peek() == "-") {
    lexer.accept("+");
    offset += lexer.accept("-") ? -lexer.integer() : lexer.integer();
  }
  return offset;
}

Operand parse_list(Lexer& lexer, std::string_view closing, int depth) {
  Operand list{Operand::kList};
  while (!lexer.accept(closing)) {
    if (!list.items.empty()) lexer.expect(",");
    list.items.push_back(parse_nested(lexer, depth + 1));
  }
  return list;
}

Operand parse_address(Lexer& lexer, int depth) {
  Operand address = parse_list(lexer, "]", depth);
  // A texture's address has several parts. It stays a list.
  if (address.items.size() != 1) return address;
  return {Operand::kAddress, address.items[0].name, address.items[0].value};
}

Operand parse_term(Lexer& lexer, int depth) {
  if (depth > kDeepestNesting) lexer.fail("fewer brackets");
  if (lexer.accept("{")) return parse_list(lexer, "}", depth);
  if (lexer.accept("(")) return parse_list(lexer, ")", depth);
  if (lexer.accept("[")) return parse_address(lexer, depth);
  if (lexer.accept("-")) return negative(parse_term(lexer, depth + 1));
  Operand operand;
  if (lexer.at_number()) {
    operand = parse_number(lexer);
    if (lexer.accept("(")) {
      const std::uint64_t mask = operand.value;
      operand = parse_term(lexer, depth + 1);
      operand.byte_mask = mask;
      lexer.expect(")");
    }
  } else {
    operand.negated = lexer.accept("!");
    operand.name = lexer.next();
    if (operand.name == "generic" && lexer.accept("(")) {
      operand.name = lexer.next();
      lexer.expect(")");
    }
  }
  operand.value += parse_offset(lexer);
  return operand;
}

Operand parse_nested(Lexer& lexer, int depth) {
  Operand first = parse_term(lexer, depth);
  if (!lexer.accept("|")) return first;
  return {.kind = Operand::kList, .items = {std::move(first), parse_term(lexer, depth)}};
}

void flatten(Operand value, std::vector<Operand>& values) {
  if (value.kind != Operand::kList) {
    values.push_back(std::move(value));
    return;
  }
  for (Operand& item : value.items) flatten(std::move(item), values);
}

Variable parse_qualifiers(Lexer& lexer) {
  Variable variable;
  const std::optional<Space> space = parse_space(lexer.next().substr(1));
  if (!space) lexer.fail("a state space");
  variable.space = *space;
  bool describes_pointee = false;
  while (lexer.peek().starts_with('.')) {
    const std::string_view word = lexer.peek().substr(1);
    const std::optional<Type> type = parse_type(word);
    if (!type && !parse_space(word) && word != "align" && word != "attribute" && word != "ptr" &&
        word != "v2" && word != "v4") {
      lexer.fail("a type");
    }
    lexer.next();
    if (type) variable.type = *type;
    if (word == "ptr") describes_pointee = true;
    if (word == "v2" || word == "v4") variable.count = word[1] - '0';
    if (word == "align") {
      const std::uint64_t alignment = lexer.integer();
      if (!std::has_single_bit(alignment) || alignment > kLargestAlignment) {
        throw Unsupported("an alignment of " + std::to_string(alignment));
      }
      if (!describes_pointee) variable.alignment = alignment;
    }
    if (word == "attribute") {
      while (!lexer.accept(")")) variable.is_managed |= lexer.next() == ".managed";
    }
  }
  variable.alignment = std::max<std::uint64_t>(variable.alignment, variable.type.bytes());
  return variable;
}

std::uint64_t times(std::uint64_t count, std::uint64_t extent) {
  if (__builtin_mul_overflow(count, extent, &count) || count > kMostElements) {
    throw Unsupported("a variable of over 2^40 elements");
  }
  return count;
}

Variable parse_declarator(Lexer& lexer, Variable variable) {
  variable.name = lexer.next();
  if (lexer.accept("<")) {
    variable.is_range = true;
    variable.count = times(1, lexer.integer());
    lexer.expect(">");
  }
  while (lexer.accept("[")) {
    variable.is_array = true;
    variable.count = times(variable.count, lexer.at_number() ? lexer.integer() : 0);
    lexer.expect("]");
  }
  if (lexer.accept("=")) flatten(parse_operand(lexer), variable.initialiser);
  variable.count = std::max<std::uint64_t>(variable.count, variable.initialiser.size());
  return variable;
}

}  // namespace

std::optional<Space> parse_space(std::string_view name) {
  if (name == "reg") return Space::kRegister;
  if (name == "param" || name == "param::entry" || name == "param::func") return Space::kParam;
  if (name == "local") return Space::kLocal;
  if (name == "shared" || name == "shared::cta" || name == "shared::cluster") return Space::kShared;
  if (name == "global") return Space::kGlobal;
  if (name == "const") return Space::kConst;
  return std::nullopt;
}

Operand parse_operand(Lexer& lexer) { return parse_nested(lexer, 0); }

Variable parse_variable(Lexer& lexer) { return parse_declarator(lexer, parse_qualifiers(lexer)); }

std::vector<Variable> parse_variables(Lexer& lexer) {
  const Variable qualifiers = parse_qualifiers(lexer);
  std::vector<Variable> variables;
  do {
    variables.push_back(parse_declarator(lexer, qualifiers));
  } while (lexer.accept(","));
  lexer.expect(";");
  return variables;
}

}  // namespace warpschool::sim::ptx
