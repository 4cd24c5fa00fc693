// Builds and installs a seccomp filter: a list of rules, of which the first that fits a system call
// decides what becomes of it. The program is classic BPF, as seccomp(2) describes.
//
// It allocates nothing, so it is safe between fork and exec, and needs no library of ours.
#pragma once

#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <initializer_list>

namespace warpschool::seccomp {

// Actions.
inline constexpr std::uint32_t kAllow = SECCOMP_RET_ALLOW;
inline constexpr std::uint32_t kTrap = SECCOMP_RET_TRAP;  // raises SIGSYS in place of the call
constexpr std::uint32_t fail_with(std::uint32_t error) { return SECCOMP_RET_ERRNO | error; }
inline constexpr std::uint32_t kPretend = fail_with(0);

struct Condition {
  std::uint32_t argument;
  std::uint32_t mask;
  std::uint16_t comparison;
  std::uint32_t value;
  bool negated = false;
};

// Makes conditions on the low 32 bits of an argument, counted from 0, as an unsigned number.
struct Argument {
  std::uint32_t index;

  constexpr Condition is(std::uint32_t value, std::uint32_t mask = ~0U) const {
    return {index, mask, BPF_JEQ, value};
  }
  constexpr Condition has(std::uint32_t bits) const { return is(bits, bits); }
  constexpr Condition at_least(std::uint32_t value) const { return {index, ~0U, BPF_JGE, value}; }
  constexpr Condition at_most(std::uint32_t value) const {
    return {index, ~0U, BPF_JGT, value, true};
  }
};

class Filter {
 public:
  // `otherwise` is the action for a call that no rule fits.
  explicit Filter(std::uint32_t otherwise) : otherwise_(otherwise) {
    // Another architecture's calls, such as those of 32-bit x86, have other numbers.
    load(offsetof(seccomp_data, arch));
    add(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, kArchitecture, 1, 0));
    decide(otherwise == kAllow ? kAllow : SECCOMP_RET_KILL_PROCESS);
    load(offsetof(seccomp_data, nr));
  }

  // The rule fits if all its conditions hold.
  void on(std::uint32_t call, std::uint32_t action,
          std::initializer_list<Condition> conditions = {}) {
    constexpr std::uint8_t kStepsPerCondition = 3;
    std::uint8_t to_end = kStepsPerCondition * conditions.size() + 1;
    add(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, to_end));
    for (const Condition& condition : conditions) {
      to_end -= kStepsPerCondition;
      load(offsetof(seccomp_data, args) + condition.argument * sizeof(std::uint64_t));
      add(BPF_STMT(BPF_ALU | BPF_AND | BPF_K, condition.mask));
      sock_filter jump = BPF_JUMP(BPF_JMP | BPF_K | condition.comparison, condition.value, 0, 0);
      (condition.negated ? jump.jt : jump.jf) = to_end;
      add(jump);
    }
    decide(action);
    if (conditions.size() != 0) load(offsetof(seccomp_data, nr));
  }

  // Applies for good to the calling thread and to all that it starts. On failure errno says why.
  bool install() {
    decide(otherwise_);
    if (size_ > kMaxSteps) {
      errno = E2BIG;
      return false;
    }
    const sock_fprog program{size_, steps_};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
  }

 private:
#ifdef __x86_64__
  static constexpr std::uint32_t kArchitecture = AUDIT_ARCH_X86_64;
#else
  static constexpr std::uint32_t kArchitecture = AUDIT_ARCH_AARCH64;
#endif
  static constexpr std::uint16_t kMaxSteps = 1024;

  void add(const sock_filter& step) {
    if (size_ < kMaxSteps) steps_[size_] = step;
    ++size_;
  }
  void load(std::uint32_t offset) { add(BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offset)); }
  void decide(std::uint32_t action) { add(BPF_STMT(BPF_RET | BPF_K, action)); }

  std::uint32_t otherwise_;
  sock_filter steps_[kMaxSteps]{};
  std::uint16_t size_ = 0;
};

}  // namespace warpschool::seccomp
