// The modifiers that only one family of opcodes has, as a type for each family.
//
// Where an enumeration stands for a list of modifiers, it is in the order of the PTX ISA manual.
#pragma once

#include <cstdint>
#include <optional>
#include <variant>

#include "gpu/ir/fragments.h"
#include "gpu/ir/opcode.h"

namespace warpschool::sim {

// A comparison is the set of outcomes that make it true.
struct ComparisonForm {
  enum Outcome : std::uint8_t { kLess = 1, kEqual = 2, kGreater = 4, kUnordered = 8, kAny = 15 };

  std::uint8_t outcomes = 0;
  bool upper_halves = false;  // of pairs, in place of the lower ones
};

struct ConversionForm {
  bool to_integral = false;  // .rni and its kin
  bool to_finite = false;    // .satfinite
};

enum class FloatClass : std::uint8_t { kFinite, kInfinite, kNumber, kNan, kNormal, kSubnormal };
enum class PermuteMode : std::uint8_t { kF4e, kB4e, kRc8, kEcl, kEcr, kRc16, kGeneral };

struct VideoForm {
  enum Merge : std::uint8_t { kSum, kLeast, kGreatest, kSideBySide };

  std::uint8_t bits = 32;  // of each part of a word
  Merge merge = kSideBySide;
  bool wraps = false;         // a shift's amount
  std::uint8_t outcomes = 0;  // of vset's ComparisonForm
};

struct MatrixForm {
  MatrixShape shape;
  Fragment::Role role = Fragment::kA;
  bool by_columns = false;  // .col, or ldmatrix's .trans
};

// Of wgmma. An operand that is not transposed has K running along its rows in shared memory.
struct WarpgroupForm {
  std::uint16_t n = 0;
  Type a;
  Type b;
  bool has_a_in_registers : 1 = false;
  bool negates : 1 = false;
  bool transposes_a : 1 = false;
  bool transposes_b : 1 = false;

  [[nodiscard]] unsigned k() const { return 256 / a.bits; }
};

// Of a bulk copy, a tensor copy, or an asynchronous store.
struct BulkForm {
  // The positions of its inputs. A tensor copy has its map in the place of the global address.
  enum Input : std::uint8_t { kTarget, kSource, kBytes, kMbarrier, kRanks, kCoordinates };

  bool to_shared = false;
  bool from_shared = false;
  bool multicasts = false;
  std::optional<Opcode> reduction;  // the atomic that each element gets
};

// Of isspacep.shared.
enum class SharedReach : std::uint8_t { kBlock, kCluster };

struct TextureForm {
  enum Layout : std::uint8_t { kPlain, kLayered, kCube, kLayeredCube };
  // What a surface does with a coordinate that is out of range.
  enum Edge : std::uint8_t { kTrap, kClamp, kZero };

  std::uint8_t coordinates = 1;
  Layout layout = kPlain;
  Edge edge = kTrap;
  std::uint8_t channel = 0;  // that tld4 gathers

  [[nodiscard]] bool has_layer() const { return layout == kLayered || layout == kLayeredCube; }
};

// The kernel's arguments that an address may be made from: a bit for each eight bytes of them.
struct ArgumentSet {
  static constexpr unsigned kWords = 31;
  static constexpr std::uint32_t kAnyPointer = 1U << kWords;

  std::uint32_t bits = 0;

  [[nodiscard]] bool is_known() const { return (bits & kAnyPointer) == 0; }
};

// Positions in Code::calls, Code::local_objects and Code::unsupported.
enum class CallIndex : std::uint32_t {};
enum class LocalObjectIndex : std::uint32_t {};
enum class UnsupportedIndex : std::uint32_t {};
// The Linkage's number for a register such as %tid.x.
enum class SpecialRegisterId : std::uint32_t {};
// And for a shared variable.
enum class SharedVariableId : std::uint32_t {};

using Form =
    std::variant<std::monostate, ComparisonForm, ConversionForm, FloatClass, PermuteMode, VideoForm,
                 MatrixForm, CallIndex, LocalObjectIndex, UnsupportedIndex, SpecialRegisterId,
                 TextureForm, ArgumentSet, WarpgroupForm, BulkForm, SharedReach, SharedVariableId>;

}  // namespace warpschool::sim
