// Operators follow C++'s usual arithmetic conversions. Whatever is computed from an unset value is
// unset, and as a condition that is false.
#include "debug/expression.h"

#include <algorithm>
#include <cmath>
#include <compare>

#include "os/error.h"
#include "os/text.h"

namespace warpschool::debug {
namespace {

constexpr std::int64_t kLongestSlice = 1 << 24;
// With those that their definitions name.
constexpr unsigned kMostConstants = 64;

bool is_sequence(const Type& type) {
  return type.kind == Type::kPointer || type.kind == Type::kArray;
}
bool is_floating(const Type& type) {
  return type.kind == Type::kFloat || type.kind == Type::kBfloat;
}
bool is_unsigned(const Type& type) { return type.kind == Type::kUnsigned || is_sequence(type); }

std::optional<bool> compared(const std::string& sign, std::partial_ordering order) {
  if (sign == "==") return order == 0;
  if (sign == "!=") return order != 0;
  if (sign == "<") return order < 0;
  if (sign == "<=") return order <= 0;
  if (sign == ">") return order > 0;
  if (sign == ">=") return order >= 0;
  return std::nullopt;
}

double float_result(const std::string& sign, double a, double b) {
  if (sign == "+") return a + b;
  if (sign == "-") return a - b;
  if (sign == "*") return a * b;
  if (sign == "/") return a / b;
  throw Error("`{}` needs whole numbers", sign);
}

// Overflow wraps around.
std::uint64_t integer_result(const std::string& sign, std::int64_t x, std::int64_t y,
                             bool is_signed) {
  const auto a = static_cast<std::uint64_t>(x);
  const auto b = static_cast<std::uint64_t>(y);
  if (sign == "+") return a + b;
  if (sign == "-") return a - b;
  if (sign == "*") return a * b;
  if (sign == "&") return a & b;
  if (sign == "|") return a | b;
  if (sign == "^") return a ^ b;
  if (sign == "<<") return b < 64 ? a << b : 0;
  if (sign == ">>") return is_signed ? x >> std::min<std::uint64_t>(b, 63) : (b < 64 ? a >> b : 0);
  if (b == 0) throw Error("it divides by zero");
  if (!is_signed) return sign == "/" ? a / b : a % b;
  if (y == -1) return sign == "/" ? -a : 0;
  return sign == "/" ? x / y : x % y;
}

class Evaluator {
 public:
  explicit Evaluator(const View& view) : view_(view), types_(view.replay().types) {}

  Value value_of(const Expression& node) {
    const auto operand = [&](std::size_t i) { return value_of(node.operands[i]); };
    switch (node.kind) {
      case Expression::kName:
        return named(node.text);
      case Expression::kLiteral:
        return view_.make(types_.named(node.text), node.literal);
      case Expression::kMember:
        return member(operand(0), node.text);
      case Expression::kIndex:
        return view_.element(operand(0), whole(operand(1)));
      case Expression::kCast:
        return converted(operand(0), type_called(node.text));
      case Expression::kUnary:
        return unary(node.text, operand(0));
      case Expression::kChoice:
        return operand(whole(converted(operand(0), types_.named("bool"))) != 0 ? 1 : 2);
      case Expression::kBinary:
        break;
    }
    if (node.text != "&&" && node.text != "||") return binary(node.text, operand(0), operand(1));
    Number last = view_.number(operand(0));
    if (!last.is_unset && last.is_true() == (node.text == "&&")) last = view_.number(operand(1));
    return truth(last.is_true(), last.is_unset);
  }

 private:
  Value named(const std::string& name) {
    if (definition_line_) return constant(name, *definition_line_);
    if (std::optional<Value> found = view_.find(name)) return std::move(*found);
    // A method sees its object's members.
    if (const std::optional<Value> self = view_.find("this")) {
      for (NamedValue& each : view_.members(view_.element(*self, 0))) {
        if (each.name == name) return std::move(each.value);
      }
    }
    return constant(name, view_.frame().line.number);
  }

  [[nodiscard]] const Constant* find_constant(const std::string& name, std::uint32_t line) const {
    const Replay& replay = view_.replay();
    if (!replay.has_source(view_.frame().line)) return nullptr;
    const auto file = replay.constants.find(replay.files[view_.frame().line.file].path);
    return file == replay.constants.end() ? nullptr : file->second.find(name, line);
  }

  Value constant(const std::string& name, std::uint32_t line) {
    const Constant* found = find_constant(name, line);
    if (found == nullptr) {
      throw Error(
          "there is no variable `{}` here; if it is a macro, a template's parameter or another "
          "file's constant, write its value (and nvcc drops some bools)",
          name);
    }
    const std::optional<std::uint32_t> outer = std::exchange(definition_line_, found->lines.first);
    const std::optional<Value> value = defined_value(*found);
    definition_line_ = outer;
    if (value) return *value;
    throw Error(
        "the definition of `{}` in line {} is more than the debugger can read; write its value",
        name, found->lines.first);
  }

  std::optional<Value> defined_value(const Constant& constant) try {
    if (++constants_read_ > kMostConstants) return std::nullopt;
    Value given = value_of(parse_expression(constant.expression));
    if (constant.type.empty()) return given;
    const Id type = types_.named(constant.type);
    if (!constant.is_enumerator) return converted(given, type);
    const auto wanted =
        static_cast<std::int64_t>(integer_result("+", whole(given), constant.added, true));
    const Value value = view_.make(type, {.integer = wanted});
    // An enumeration with no type of its own is wider than an int if it must be.
    const bool fits = whole(value) == wanted && (wanted >= 0 || is_unsigned(types_[type]) ||
                                                 !is_unsigned(view_.type_of(given)));
    return fits ? std::optional(value) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }

  Value member(const Value& object, const std::string& name) {
    if (name == "$rows") {
      if (std::optional<Value> rows = view_.pitched_rows(object)) return std::move(*rows);
      throw Error("`$rows` needs a pointer to the start of a row of a pitched allocation");
    }
    const Value whole_object =
        view_.type_of(object).kind == Type::kPointer ? view_.element(object, 0) : object;
    if (!whole_object.lack.empty()) throw Error("{}", whole_object.lack);
    for (NamedValue& each : view_.members(whole_object)) {
      if (each.name == name) return std::move(each.value);
    }
    throw Error("a {} has no member `{}`", view_.type_of(whole_object).name, name);
  }

  std::int64_t whole(const Value& value) {
    const Number number = view_.number(value);
    if (number.is_unset) throw Error("it depends on a value that is unset");
    if (number.is_float)
      throw Error("a whole number is needed, not a {}", view_.type_of(value).name);
    return number.integer;
  }

  Id type_called(std::string_view name) {
    return name.ends_with('*') ? types_.pointer_to(type_called(name.substr(0, name.size() - 1)))
                               : types_.named(name);
  }

  Value truth(bool holds, bool is_unset) {
    return view_.make(types_.named("bool"), {.is_unset = is_unset, .integer = holds ? 1 : 0});
  }

  Value converted(const Value& value, Id wanted) {
    Number number = view_.number(value);
    if (types_[wanted].kind == Type::kBool) return truth(number.is_true(), number.is_unset);
    if (!number.is_float) {
      number.real = is_unsigned(view_.type_of(value))
                        ? static_cast<double>(static_cast<std::uint64_t>(number.integer))
                        : static_cast<double>(number.integer);
    } else if (std::fabs(number.real) < 0x1p63) {
      number.integer = static_cast<std::int64_t>(number.real);
    }
    return view_.make(wanted, number);
  }

  Id common_type(const Type& a, const Type& b) {
    const auto size_of = [](const Type& type) {
      return is_sequence(type) ? sizeof(void*) : type.size;
    };
    if (is_floating(a) || is_floating(b)) {
      const bool is_double = (is_floating(a) && a.size == sizeof(double)) ||
                             (is_floating(b) && b.size == sizeof(double));
      return types_.named(is_double ? "double" : "float");
    }
    const auto size = std::max<std::uint64_t>({size_of(a), size_of(b), sizeof(int)});
    const bool has_no_sign =
        (is_unsigned(a) && size_of(a) == size) || (is_unsigned(b) && size_of(b) == size);
    if (size > sizeof(int)) return types_.named(has_no_sign ? "unsigned long" : "long");
    return types_.named(has_no_sign ? "unsigned int" : "int");
  }

  Value unary(const std::string& sign, const Value& value) {
    if (sign == "*") return view_.element(value, 0);
    if (sign == "&")
      return view_.make(types_.pointer_to(value.type),
                        {.integer = static_cast<std::int64_t>(view_.address_of(value))});
    const Number number = view_.number(value);
    if (sign == "!") return truth(!number.is_true(), number.is_unset);
    const std::int64_t other = sign == "+" ? 1 : -1;
    return binary(sign == "~" ? "^" : "*", value,
                  view_.make(types_.named("int"), {.integer = other}));
  }

  Value slice(const Value& first, std::int64_t count) {
    if (count < 1 || count > kLongestSlice)
      throw Error("`@` takes a count from 1 to {}", kLongestSlice);
    if (!first.location)
      throw Error("{}", first.lack.empty() ? "`@` needs an element, as in a[0]@8" : first.lack);
    return {types_.array_of(first.type, count), first.location};
  }

  Value pointer_sum(const std::string& sign, const Value& pointer, const Value& other) {
    const Id element = view_.type_of(pointer).target;
    const auto size = static_cast<std::int64_t>(std::max<std::uint64_t>(types_[element].size, 1));
    if (is_sequence(view_.type_of(other))) {
      const auto bytes =
          static_cast<std::int64_t>(integer_result("-", whole(pointer), whole(other), true));
      return view_.make(types_.named("long"), {.integer = bytes / size});
    }
    const auto bytes = static_cast<std::int64_t>(integer_result("*", whole(other), size, true));
    return view_.make(
        types_.pointer_to(element),
        {.integer = static_cast<std::int64_t>(integer_result(sign, whole(pointer), bytes, true))});
  }

  Value binary(const std::string& sign, const Value& left, const Value& right) {
    if (sign == "@") return slice(left, whole(right));
    const Type& left_type = view_.type_of(left);
    const Type& right_type = view_.type_of(right);
    if (is_sequence(left_type) && (sign == "-" || (sign == "+" && !is_sequence(right_type))))
      return pointer_sum(sign, left, right);
    if (sign == "+" && is_sequence(right_type) && !is_sequence(left_type))
      return pointer_sum(sign, right, left);
    const Id common = common_type(left_type, sign == "<<" || sign == ">>" ? left_type : right_type);
    const Number a = view_.number(converted(left, common));
    const Number b = view_.number(converted(right, common));
    Number result{a.is_float, a.is_unset || b.is_unset};
    const bool is_signed = !is_unsigned(types_[common]);
    std::partial_ordering order = a.real <=> b.real;
    if (!a.is_float)
      order = is_signed
                  ? a.integer <=> b.integer
                  : static_cast<std::uint64_t>(a.integer) <=> static_cast<std::uint64_t>(b.integer);
    if (const std::optional<bool> holds = compared(sign, order))
      return truth(*holds, result.is_unset);
    if (result.is_float) {
      result.real = float_result(sign, a.real, b.real);
    } else if (!result.is_unset) {
      result.integer =
          static_cast<std::int64_t>(integer_result(sign, a.integer, b.integer, is_signed));
    }
    return view_.make(common, result);
  }

  const View& view_;
  TypeTable& types_;
  // Set within a constant's definition, where names are not the thread's.
  std::optional<std::uint32_t> definition_line_;
  unsigned constants_read_ = 0;
};

}  // namespace

Value evaluate(const Expression& expression, const View& view) {
  return Evaluator(view).value_of(expression);
}

}  // namespace warpschool::debug
