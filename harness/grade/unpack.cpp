// The only user of libarchive, and only of its readers for zip, tar and gzip.
#include "grade/unpack.h"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <cstring>
#include <memory>

#include "grade/names.h"
#include "os/descriptor.h"
#include "os/encoding.h"
#include "os/error.h"
#include "os/interrupt.h"

namespace warpschool {
namespace {

constexpr std::size_t kMaxNameBytes = 1024;
constexpr std::int64_t kMaxSourceBytes = 4 << 20;
constexpr const char* kTooLarge = "it is larger than 4 MiB";
constexpr const char* kNotAFile = "it is a link or a device, and only plain files are read";

// Editors and upload forms force the other extensions on people.
bool is_of_interest(std::string_view name) {
  return is_archive_name(name) ||
         is_one_of(extension_of(name), {".cu", ".cuh", ".cpp", ".cc", ".c", ".txt"});
}

std::string name_of(archive_entry* header) {
  const char* given = archive_entry_pathname(header);
  const std::string name = given == nullptr ? "" : given;
  // A zip that does not say UTF-8 either is anyway, or comes from Windows.
  const std::string text =
      convert_encoding(name, "UTF-8") ? name : convert_encoding(name, "CP437").value_or(name);
  Strings parts = split(replace_all(text, "\\", "/"), '/');
  std::erase_if(parts, [](const std::string& part) { return part.empty() || part == "."; });
  return (text.starts_with('/') ? "/" : "") + join(parts, "/");
}

// Its end stays, as that tells whether it may be an answer.
std::string shortened(std::string name) {
  constexpr std::size_t kEachEnd = 100;
  if (name.size() > kMaxNameBytes) name.replace(kEachEnd, name.size() - 2 * kEachEnd, "...");
  return name;
}

std::string refusal_of(const std::string& name, archive_entry* header) {
  if (name.empty()) return "its name is unreadable";
  if (name.size() > kMaxNameBytes) {
    return fmt::format("its name is longer than {} bytes", kMaxNameBytes);
  }
  if (name.starts_with('/') || is_one_of("..", split(name, '/'))) {
    return "its path leads out of the archive";
  }
  if (archive_entry_filetype(header) != AE_IFREG || archive_entry_hardlink(header) != nullptr) {
    return kNotAFile;
  }
  return archive_entry_is_encrypted(header) != 0 ? "it is encrypted" : "";
}

class Reader {
 public:
  Reader(const fs::path& path, Allowance& allowance)
      : archive_(archive_read_new(), archive_read_free), allowance_(allowance) {
    archive_read_support_format_zip_seekable(archive_.get());
    archive_read_support_format_tar(archive_.get());
    archive_read_support_filter_gzip(archive_.get());
    if (archive_read_open_filename(archive_.get(), path.c_str(), block_.size()) != ARCHIVE_OK) {
      throw Unreadable{"it is not a whole zip or tar archive"};
    }
  }

  // Null at the end.
  archive_entry* next() {
    throw_if_interrupted();
    archive_entry* header = nullptr;
    const int status = archive_read_next_header(archive_.get(), &header);
    if (status == ARCHIVE_EOF) return nullptr;
    if (status != ARCHIVE_OK && status != ARCHIVE_WARN) throw Unreadable{damage()};
    allowance_.spend_files(1);
    // Passing over an entry of a zip costs nothing, but a tar has to be decompressed.
    if ((archive_format(archive_.get()) & ARCHIVE_FORMAT_BASE_MASK) != ARCHIVE_FORMAT_ZIP) {
      allowance_.spend_bytes(std::max<std::int64_t>(archive_entry_size(header), 0));
    }
    return header;
  }

  // Returns why the entry was not copied. Sizes in headers can lie, so the bytes are counted.
  std::string copy_to(const fs::path& path, std::int64_t max_bytes) {
    const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
    while (const la_ssize_t count =
               archive_read_data(archive_.get(), block_.data(), block_.size())) {
      if (count < 0) return damage();
      allowance_.spend_bytes(count);
      max_bytes -= count;
      if (max_bytes < 0) return kTooLarge;
      if (write(file.get(), block_.data(), static_cast<std::size_t>(count)) != count) {
        throw Error("cannot unpack into {}: is the disk full?", path.parent_path().string());
      }
    }
    return "";
  }

 private:
  std::string damage() const {
    const char* reason = archive_error_string(archive_.get());
    return fmt::format("it is damaged ({})", trim(reason == nullptr ? "no reason given" : reason));
  }

  std::unique_ptr<archive, int (*)(archive*)> archive_;
  Allowance& allowance_;
  std::array<char, 65536> block_{};
};

}  // namespace

void Allowance::spend_files(std::uint64_t count) {
  files_ += count;
  if (files_ > most_files_) {
    throw Unreadable{fmt::format("it holds too many files; the limit is {}", most_files_)};
  }
}

void Allowance::spend_bytes(std::uint64_t count) {
  if (count > (most_mebibytes_ << 20U) - bytes_) {
    throw Unreadable{
        fmt::format("it is too large when unpacked; the limit is {} MiB", most_mebibytes_)};
  }
  bytes_ += count;
}

std::string joined(const std::string& folder, const std::string& name) {
  return folder.empty() || name.empty() ? folder + name : folder + "/" + name;
}

std::string extension_of(std::string_view name) {
  const std::string lower = lower_case(name);
  return lower.ends_with(".tar.gz") ? ".tar.gz" : fs::path(lower).extension().string();
}

bool is_archive_name(std::string_view name) {
  return is_one_of(extension_of(name), {".zip", ".tar", ".tar.gz", ".tgz"});
}

std::vector<Entry> list_folder(const fs::path& folder) {
  std::vector<Entry> entries;
  for (const fs::directory_entry& found : fs::directory_iterator(folder)) {
    Entry entry{found.path().filename()};
    if (is_litter(entry.name)) continue;
    const fs::file_status status = found.symlink_status();
    if (!fs::is_directory(status) && !fs::is_regular_file(status)) {
      entry.refusal = kNotAFile;
    } else if (fs::is_directory(status) || is_of_interest(entry.name)) {
      entry.file = found.path();
    }
    entries.push_back(std::move(entry));
  }
  std::ranges::sort(entries, {}, &Entry::name);
  return entries;
}

std::string read_entry(const Entry& entry) {
  // In a folder that students write to, any part of the path may have changed since it was listed.
  const Descriptor file(open(entry.file.c_str(), O_PATH | O_NOFOLLOW | O_CLOEXEC));
  if (file.get() < 0) throw Error("it cannot be opened: {}", std::strerror(errno));
  const fs::path opened = fmt::format("/proc/self/fd/{}", file.get());
  if (fs::read_symlink(opened) != entry.file || !fs::is_regular_file(opened)) {
    throw Error("{}", kNotAFile);
  }
  if (fs::file_size(opened) > kMaxSourceBytes) throw Error("{}", kTooLarge);
  if (access(opened.c_str(), R_OK) != 0) throw Error("you have no permission to read it");
  return read_file(opened, kMaxSourceBytes);
}

std::vector<Entry> Unpacker::unpack(const fs::path& archive, Allowance& allowance) {
  std::vector<Entry> entries;
  Reader reader(archive, allowance);
  while (archive_entry* header = reader.next()) {
    const std::string name = name_of(header);
    if (archive_entry_filetype(header) == AE_IFDIR) continue;
    if (std::ranges::any_of(split(name, '/'), is_litter)) continue;
    Entry entry{shortened(name), {}, refusal_of(name, header)};
    if (entry.refusal.empty() && is_of_interest(name)) {
      const fs::path copy = scratch_.path() / std::to_string(++count_);
      entry.refusal = reader.copy_to(copy, is_archive_name(name) ? INT64_MAX : kMaxSourceBytes);
      if (entry.refusal.empty()) entry.file = copy;
    }
    entries.push_back(std::move(entry));
  }
  return entries;
}

}  // namespace warpschool
