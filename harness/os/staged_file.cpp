// Write, fsync, rename, and fsync the folder: the order that rename(2) and fsync(2) call for.
#include "os/staged_file.h"

#include <sys/stat.h>

#include <cstring>

#include "os/error.h"

namespace warpschool {
namespace {

[[noreturn]] void throw_cannot_write(const fs::path& target) {
  const int error = errno;
  throw Error("cannot write {}: {}", display_path(target), std::strerror(error));
}

}  // namespace

StagedFile::StagedFile(fs::path target, std::string_view bytes, const fs::path& staging_folder,
                       Durability durability)
    : target_(std::move(target)), durability_(durability), folder_(staging_folder) {
  const Descriptor file(open(contents().c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666));
  if (!write_all(file, bytes)) throw_cannot_write(target_);
  if (struct stat old{}; stat(target_.c_str(), &old) == 0 && S_ISREG(old.st_mode)) {
    fchmod(file.get(), old.st_mode & ACCESSPERMS);
  }
  if (durability_ == Durability::kSurvivesPowerCut && fsync(file.get()) != 0) {
    throw_cannot_write(target_);
  }
}

void StagedFile::commit() const {
  const fs::path beside = target_.parent_path();
  if (rename(contents().c_str(), target_.c_str()) != 0) {
    if (errno != EXDEV || folder_.path().parent_path() == beside) throw_cannot_write(target_);
    // The file lies on another mount, as a folder shared with a container does.
    StagedFile(target_, read_file(contents()), beside, durability_).commit();
  } else if (durability_ == Durability::kSurvivesPowerCut) {
    fsync(Descriptor(open(beside.c_str(), O_RDONLY | O_CLOEXEC)).get());
  }
}

}  // namespace warpschool
