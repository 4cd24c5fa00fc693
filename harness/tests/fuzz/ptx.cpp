// PTX is parsed or refused by name, and what is parsed is safe to lay out and to walk.
#include <bit>

#include "gpu/ptx/syntax.h"
#include "gpu/ptx/unsupported.h"
#include "tests/fuzz/target.h"

namespace warpschool::fuzz {
namespace {

void check(const std::vector<sim::ptx::Variable>& variables) {
  for (const sim::ptx::Variable& variable : variables) {
    require(variable.size() / variable.type.bytes() == variable.count, "no size overflows");
    require(variable.size() + variable.alignment < (1ULL << 48U), "offsets can be summed");
    require(std::has_single_bit(variable.alignment), "an alignment is a power of two");
    require(variable.initialiser.size() <= variable.count, "an initialiser fits");
  }
}

void check(const sim::ptx::Body& body) {
  for (std::size_t i = 0; i < body.scopes.size(); ++i) {
    require(i == 0 || body.scopes[i].parent < i, "scopes form a tree");
    check(body.scopes[i].variables);
    for (const auto& [name, next] : body.scopes[i].labels) {
      require(next <= body.statements.size(), "a label lies in its function");
    }
  }
  for (const sim::ptx::Statement& statement : body.statements) {
    require(statement.scope < body.scopes.size(), "a statement lies in a scope");
  }
}

}  // namespace

void try_input(std::string_view bytes) try {
  const sim::ptx::Module module = sim::ptx::parse_module(bytes);
  check(module.variables);
  for (const sim::ptx::Function& function : module.functions) {
    check(function.results);
    check(function.parameters);
    check(sim::ptx::parse_body(function.body));
  }
} catch (const sim::Unsupported& refusal) {
  require(*refusal.what() != '\0', "a refusal has a reason");
}

}  // namespace warpschool::fuzz
