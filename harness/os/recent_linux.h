// The parts of Linux's interface that are newer than RHEL 8's kernel headers, which are of 4.18.
//
// Warpschool must build there, and the kernel that it then runs on may be newer than the headers.
// The values are those of <asm/unistd.h> and <linux/landlock.h>, and a test compares them.
#pragma once

#include <cstdint>

namespace warpschool {

// System calls from number 424 on have the same number on x86-64 and Arm64.
inline constexpr std::uint32_t kSysPidfdOpen = 434;
inline constexpr std::uint32_t kSysClone3 = 435;
inline constexpr std::uint32_t kSysCloseRange = 436;
inline constexpr std::uint32_t kSysOpenat2 = 437;
inline constexpr std::uint32_t kSysFaccessat2 = 439;
inline constexpr std::uint32_t kSysLandlockCreateRuleset = 444;
inline constexpr std::uint32_t kSysLandlockAddRule = 445;
inline constexpr std::uint32_t kSysLandlockRestrictSelf = 446;
inline constexpr std::uint32_t kSysFchmodat2 = 452;

// Its first version.
namespace landlock {

inline constexpr std::uint32_t kAskVersion = 1;  // a flag of landlock_create_ruleset
inline constexpr int kPathRule = 1;              // a type of rule

inline constexpr std::uint64_t kExecute = 1U << 0U;
inline constexpr std::uint64_t kWriteFile = 1U << 1U;
inline constexpr std::uint64_t kReadFile = 1U << 2U;
inline constexpr std::uint64_t kReadFolder = 1U << 3U;
inline constexpr std::uint64_t kRemoveFile = 1U << 5U;
inline constexpr std::uint64_t kMakeFile = 1U << 8U;
inline constexpr std::uint64_t kAllRights = (1U << 13U) - 1;

struct Ruleset {
  std::uint64_t handled_rights;
};

struct [[gnu::packed]] PathRule {
  std::uint64_t allowed_rights;
  std::int32_t descriptor;
};

}  // namespace landlock
}  // namespace warpschool
