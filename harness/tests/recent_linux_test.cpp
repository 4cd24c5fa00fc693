// Our own copy of Linux's newer constants, against the kernel's headers where those have them.
#include "os/recent_linux.h"

#if __has_include(<linux/landlock.h>)
#include <linux/landlock.h>
#endif
#include <sys/syscall.h>

#include <cstddef>

#include "os/text.h"
#include "tests/catch.h"
#include "tests/support.h"

namespace warpschool::testing {
namespace {

#ifdef LANDLOCK_CREATE_RULESET_VERSION
TEST_CASE("the numbers of the newer system calls and of Landlock are the kernel's") {
  CHECK(kSysPidfdOpen == SYS_pidfd_open);
  CHECK(kSysClone3 == SYS_clone3);
  CHECK(kSysCloseRange == SYS_close_range);
  CHECK(kSysOpenat2 == SYS_openat2);
  CHECK(kSysFaccessat2 == SYS_faccessat2);
  CHECK(kSysLandlockCreateRuleset == SYS_landlock_create_ruleset);
  CHECK(kSysLandlockAddRule == SYS_landlock_add_rule);
  CHECK(kSysLandlockRestrictSelf == SYS_landlock_restrict_self);
#ifdef SYS_fchmodat2
  CHECK(kSysFchmodat2 == SYS_fchmodat2);
#endif

  CHECK(landlock::kAskVersion == LANDLOCK_CREATE_RULESET_VERSION);
  CHECK(landlock::kPathRule == static_cast<int>(LANDLOCK_RULE_PATH_BENEATH));
  CHECK(landlock::kExecute == LANDLOCK_ACCESS_FS_EXECUTE);
  CHECK(landlock::kWriteFile == LANDLOCK_ACCESS_FS_WRITE_FILE);
  CHECK(landlock::kReadFile == LANDLOCK_ACCESS_FS_READ_FILE);
  CHECK(landlock::kReadFolder == LANDLOCK_ACCESS_FS_READ_DIR);
  CHECK(landlock::kRemoveFile == LANDLOCK_ACCESS_FS_REMOVE_FILE);
  CHECK(landlock::kMakeFile == LANDLOCK_ACCESS_FS_MAKE_REG);
  CHECK(landlock::kAllRights == (LANDLOCK_ACCESS_FS_MAKE_SYM << 1U) - 1);
  CHECK(sizeof(landlock::PathRule) == sizeof(landlock_path_beneath_attr));
  CHECK(offsetof(landlock::PathRule, descriptor) ==
        offsetof(landlock_path_beneath_attr, parent_fd));
}
#endif

// install/old-system.sh builds with the real old headers. This catches the likely slips sooner.
TEST_CASE("the harness uses nothing of the kernel's headers that those of Linux 4.18 lack") {
  const fs::path harness = tests_folder().parent_path();
  for (const fs::path& file : fs::recursive_directory_iterator(harness)) {
    if (is_inside(file, tests_folder()) || !is_one_of(file.extension().string(), {".h", ".cpp"}))
      continue;
    const std::string text = read_file(file);
    for (const char* newer : {"#include <linux/landlock.h>", "SYS_landlock", "SYS_clone3",
                              "SYS_close_range", "SYS_faccessat2", "SYS_openat2", "SYS_pidfd"}) {
      if (contains(text, newer)) FAIL_CHECK(file.string() << " has " << newer);
    }
  }
}

}  // namespace
}  // namespace warpschool::testing
