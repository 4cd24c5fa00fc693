// Parses the top level of a PTX module. Function bodies and debug sections are only skipped.
#include <cstdlib>

#include "gpu/ptx/declarations.h"

namespace warpschool::sim::ptx {
namespace {

// Bytes outside ASCII are written in octal.
std::string unquote(std::string_view quoted) {
  std::string text;
  for (std::size_t i = 1; i + 1 < quoted.size(); ++i) {
    const bool escaped = quoted[i] == '\\';
    if (escaped) ++i;
    if (escaped && quoted[i] >= '0' && quoted[i] <= '3') {
      text += static_cast<char>(std::strtol(std::string(quoted.substr(i, 3)).c_str(), nullptr, 8));
      i += 2;
    } else {
      text += quoted[i];
    }
  }
  return text;
}

void parse_file(Lexer& lexer, Module& module) {
  const std::uint64_t number = lexer.integer();
  module.files[number] = unquote(lexer.next());
  while (lexer.accept(",")) lexer.integer();
}

std::vector<Variable> parse_parameters(Lexer& lexer) {
  std::vector<Variable> parameters;
  if (!lexer.accept("(")) return parameters;
  while (!lexer.accept(")")) {
    if (!parameters.empty()) lexer.expect(",");
    parameters.push_back(parse_variable(lexer));
  }
  return parameters;
}

void parse_function(Lexer& lexer, bool is_visible, Module& module) {
  Function function{.is_kernel = lexer.next() == ".entry", .is_visible = is_visible};
  function.results = parse_parameters(lexer);
  function.name = lexer.next();
  function.parameters = parse_parameters(lexer);
  while (lexer.peek() != "{") {
    const std::string_view word = lexer.next();
    if (word == ";") return;
    if (word == ".pragma") lexer.skip_past(";");
    if (word == ".reqnctapercluster") {
      function.cluster = {1, 1, 1};
      for (std::uint32_t& extent : *function.cluster) {
        extent = lexer.integer();
        if (!lexer.accept(",")) break;
      }
    }
    if (word == ".maxntid" || word == ".reqntid") {
      function.max_threads = lexer.integer();
      while (lexer.accept(",")) function.max_threads *= lexer.integer();
    }
  }
  function.body = lexer.skip_braces();
  module.functions.push_back(std::move(function));
}

void parse_definition(Lexer& lexer, Module& module) {
  const bool is_extern = lexer.accept(".extern");
  const bool is_visible =
      lexer.accept(".visible") || lexer.accept(".weak") || lexer.accept(".common");
  if (lexer.peek() == ".entry" || lexer.peek() == ".func") {
    parse_function(lexer, is_visible, module);
    return;
  }
  for (Variable& variable : parse_variables(lexer)) {
    variable.is_extern = is_extern;
    variable.is_visible = is_visible;
    module.variables.push_back(std::move(variable));
  }
}

}  // namespace

Module parse_module(std::string_view text) {
  Module module{text};
  Lexer lexer(text);
  while (!lexer.at_end()) {
    if (lexer.accept(".version") || lexer.accept(".address_size")) {
      lexer.next();
    } else if (lexer.accept(".target")) {
      do {
        const std::string_view word = lexer.next();
        module.is_debug |= word == "debug";
        module.is_for_hopper |= word.starts_with("sm_90");
      } while (lexer.accept(","));
    } else if (lexer.accept(".file")) {
      parse_file(lexer, module);
    } else if (lexer.accept(".section")) {
      const std::string_view name = lexer.next();
      module.sections[name] = lexer.skip_braces();
    } else if (lexer.accept(".pragma")) {
      lexer.skip_past(";");
    } else {
      parse_definition(lexer, module);
    }
  }
  return module;
}

}  // namespace warpschool::sim::ptx
