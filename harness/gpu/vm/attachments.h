// Lets an observer keep its own state on an allocation, a block, a grid or an operation, with that
// object's lifetime, so that the machine needs to know nothing of its observers.
#pragma once

#include <memory>
#include <utility>
#include <vector>

namespace warpschool::sim {

class Attachments {
 public:
  // The object's one T, made on first use.
  template <class T>
  T& get() const {
    for (const auto& [key, value] : slots_) {
      if (key == &kKey<T>) return *static_cast<T*>(value.get());
    }
    return add<T>();
  }

  void clear() { slots_.clear(); }

 private:
  // Its address stands for the type.
  template <class T>
  static constexpr char kKey = 0;

  template <class T>
  [[gnu::noinline]] T& add() const {
    return *static_cast<T*>(slots_.emplace_back(&kKey<T>, std::make_shared<T>()).second.get());
  }

  mutable std::vector<std::pair<const char*, std::shared_ptr<void>>> slots_;
};

}  // namespace warpschool::sim
