// Variables and memory as one thread sees them, from one frame, at one moment.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "debug/position.h"

namespace warpschool::debug {

// A typed value. One that lies in memory is read only when its bytes are needed.
struct Value {
  Id type = kNone;
  std::optional<Location> location;
  std::string bytes;  // if it has no location
  bool is_unset = false;
  std::string lack;             // why it cannot be shown, if it cannot
  std::uint32_t first_bit = 0;  // these two are a bit-field's
  std::uint32_t bits = 0;
};

struct NamedValue {
  std::string name;
  Value value;
};

// What a value of a number's type, a pointer or an enumeration holds.
struct Number {
  bool is_float = false;
  bool is_unset = false;
  std::int64_t integer = 0;
  double real = 0;

  [[nodiscard]] bool is_true() const { return !is_unset && (is_float ? real != 0 : integer != 0); }
};

class View {
 public:
  // `position` is the thread's own. Memory that threads share is read at `now`.
  View(const Replay& replay, const Position& position, Moment now, CallFrame frame)
      : replay_(&replay), position_(position), now_(now), frame_(std::move(frame)) {}

  [[nodiscard]] const Replay& replay() const { return *replay_; }
  [[nodiscard]] Thread thread() const { return position_.thread; }
  [[nodiscard]] const CallFrame& frame() const { return frame_; }
  [[nodiscard]] const Type& type_of(const Value& value) const { return replay_->types[value.type]; }

  // Parameters and variables of the function, less those that others hide and shared memory.
  [[nodiscard]] std::vector<NamedValue> locals() const;
  [[nodiscard]] std::vector<NamedValue> built_ins() const;
  [[nodiscard]] std::vector<NamedValue> shared_variables() const;
  // The function's pointers into global memory, and the file's own variables there.
  [[nodiscard]] std::vector<NamedValue> global_variables() const;
  [[nodiscard]] std::optional<Value> find(std::string_view name) const;

  // These three throw an Error if the value cannot be read.
  [[nodiscard]] Contents read(const Value& value) const;
  [[nodiscard]] Number number(const Value& value) const;
  // Of an array, or of what a pointer points into.
  [[nodiscard]] Value element(const Value& sequence, std::int64_t index) const;

  // A pointer has as many as lie between it and the end of its allocation.
  [[nodiscard]] std::uint64_t element_count(const Value& sequence) const;
  // For a pointer to the start of a row of a pitched allocation: the rows from there on, as a
  // two-dimensional array that leaves out the padding.
  [[nodiscard]] std::optional<Value> pitched_rows(const Value& pointer) const;
  // With those of its base classes and anonymous unions.
  [[nodiscard]] std::vector<NamedValue> members(const Value& object) const;
  // Throws an Error for a value in a register.
  [[nodiscard]] std::uint64_t address_of(const Value& value) const;
  [[nodiscard]] Value make(Id type, const Number& number) const;

  // The same frame of another lane of the warp. Empty if that lane is not in this call.
  [[nodiscard]] std::optional<View> of_lane(unsigned lane, const Position& now) const;

 private:
  struct Extent {
    std::uint64_t end = 0;
    Moment since = 0;
  };

  // Visits the innermost first, until `visit` returns true.
  template <class Visit>
  void for_each_variable(Visit visit) const;
  [[nodiscard]] Value value_of(const Variable& variable, bool is_in_function) const;
  [[nodiscard]] Value at_address(Id type, std::uint64_t address) const;
  [[nodiscard]] Value through_reference(Value value) const;
  [[nodiscard]] Value part_of(const Value& whole, Id type, std::uint64_t offset) const;
  // Empty outside every allocation.
  [[nodiscard]] std::optional<Extent> extent_at(const Location& at) const;
  void add_members(const Value& object, unsigned& room, std::vector<NamedValue>& all) const;

  const Replay* replay_;
  Position position_;
  Moment now_;
  CallFrame frame_;
};

// The innermost frame of a thread that is active at the position.
View view_at(const Replay& replay, const Position& position);

}  // namespace warpschool::debug
