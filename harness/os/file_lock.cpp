// flock(2) has no time limit of its own, so it is tried again and again without blocking.
#include "os/file_lock.h"

#include <sys/file.h>

#include <cstring>
#include <thread>

#include "os/error.h"
#include "os/interrupt.h"

namespace warpschool {

std::optional<Descriptor> lock_file(const fs::path& path, std::chrono::seconds patience) {
  constexpr std::chrono::milliseconds kPause(5);
  Descriptor file(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (file.get() < 0) {
    const int error = errno;
    throw Error("cannot write {}: {}", display_path(path), std::strerror(error));
  }
  for (auto attempts = patience / kPause; attempts > 0; --attempts) {
    // Some network file systems have no locks, and fail in another way. Files are still replaced
    // whole there.
    if (flock(file.get(), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return file;
    throw_if_interrupted();
    std::this_thread::sleep_for(kPause);
  }
  return std::nullopt;
}

}  // namespace warpschool
