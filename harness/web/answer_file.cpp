// Every write is atomic. All but a draft's wait for the disk, under the lock that `reset` also
// takes.
#include "web/answer_file.h"

#include <algorithm>

#include "course/progress.h"
#include "os/encoding.h"
#include "os/error.h"
#include "os/hash.h"

namespace warpschool::web {
namespace {

constexpr std::size_t kMostCopies = 2000;
constexpr std::uintmax_t kMostCopiedBytes = std::uintmax_t{32} << 20U;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

// With the line ends and the byte-order mark of the file that it replaces.
std::string encoded_like(const std::string& old, const std::string& text) {
  return std::string(old.starts_with(kByteOrderMark) ? kByteOrderMark : "") +
         (contains(old, "\r\n") ? replace_all(text, "\n", "\r\n") : text);
}

// Bytes of another encoding do not.
bool survives_a_browser(const std::string& bytes) {
  const Json sent = Json::parse(json_text(decode_text(bytes)));
  return encoded_like(bytes, sent) == bytes;
}

void require_room(const fs::path& folder) {
  std::size_t count = 0;
  std::uintmax_t bytes = 0;
  std::error_code missing;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, missing)) {
    ++count;
    if (entry.is_regular_file()) bytes += entry.file_size();
  }
  if (count >= kMostCopies || bytes >= kMostCopiedBytes)
    throw Refusal(Status::kTooLarge,
                  fmt::format("{} is full, so no more versions can be kept", display_path(folder)));
}

}  // namespace

std::string revision_of(const Source& answer) { return content_hash(answer.text); }

std::optional<std::string> AnswerFile::bytes() const {
  if (!fs::exists(lesson_.exercise())) return std::nullopt;
  return read_file(lesson_.exercise(), kMostSourceBytes);
}

Source AnswerFile::read() const {
  return {lesson_.exercise(), decode_text(bytes().value_or(starter_))};
}

fs::path AnswerFile::last_save() const {
  return state_folder(lesson_.course()) / ("last-save-" + lesson_.topic());
}

fs::path AnswerFile::draft_file() const {
  return state_folder(lesson_.course()) / ("draft-" + lesson_.topic());
}

// Another tab may end it at any moment.
Json AnswerFile::draft() const try {
  const Json stored = Json::parse(read_file(draft_file()), nullptr, false);
  return stored.is_object() ? stored : Json();
} catch (const Error&) {
  return nullptr;
}

void AnswerFile::keep_draft(const Json& draft) const {
  if (draft.is_null()) {
    fs::remove(draft_file());
    return;
  }
  fs::create_directories(state_folder(lesson_.course()));
  StagedFile(draft_file(), json_text(draft), state_folder(lesson_.course())).commit();
}

bool AnswerFile::save(const std::string& text, const std::optional<std::string>& base) const {
  const Descriptor turn = take_turn(lesson_.course());
  const std::optional<std::string> old = bytes();
  const Source present{lesson_.exercise(), decode_text(old.value_or(starter_))};
  // A browser sends a save again if it did not hear that it had arrived.
  if (old && present.text == text) return true;
  if (base && *base != revision_of(present)) return false;
  keep_last_save_unless(old);
  if (old && present.text != starter_ && (!base || !survives_a_browser(*old))) keep_copy(*old);
  const std::string fresh = encoded_like(old.value_or(""), text);
  fs::create_directories(lesson_.folder);
  const StagedFile staged = stage_learners_file(lesson_.course(), lesson_.exercise(), fresh);
  stage_learners_file(lesson_.course(), last_save(), fresh).commit();
  // An editor takes no lock, and may have saved while we waited for the disk.
  if (bytes() != old) {
    if (old) keep_copy(*old);
    return false;
  }
  staged.commit();
  return true;
}

std::vector<fs::path> AnswerFile::copies() const {
  std::vector<fs::path> paths;
  std::error_code missing;
  for (const fs::directory_entry& entry :
       fs::directory_iterator(saved_folder(lesson_.course()), missing)) {
    if (entry.path().filename().string().starts_with(lesson_.folder.filename().string() + "-"))
      paths.push_back(entry.path());
  }
  std::ranges::sort(paths, std::greater{}, [](const fs::path& path) { return path.stem(); });
  return paths;
}

bool AnswerFile::has_copy_of(const std::string& bytes) const {
  return std::ranges::any_of(copies(), [&](const fs::path& copy) {
    return fs::file_size(copy) == bytes.size() && read_file(copy) == bytes;
  });
}

void AnswerFile::set_aside(const std::string& bytes) const {
  const Descriptor turn = take_turn(lesson_.course());
  keep_copy(bytes);
}

void AnswerFile::keep_copy(const std::string& bytes) const {
  if (has_copy_of(bytes)) return;
  require_room(saved_folder(lesson_.course()));
  save_copy(lesson_, bytes);
}

void AnswerFile::keep_last_save_unless(const std::optional<std::string>& present) const {
  if (!fs::exists(last_save())) return;
  const std::string last = read_file(last_save());
  if (last == present) return;
  if (!has_copy_of(last)) save_copy(lesson_, last);
  fs::remove(last_save());
}

void AnswerFile::keep_overwritten_save() const {
  if (!fs::exists(last_save())) return;
  const Descriptor turn = take_turn(lesson_.course());
  keep_last_save_unless(bytes());
}

}  // namespace warpschool::web
