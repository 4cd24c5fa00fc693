// The uploads are opened down to single files, every file is placed, and one is chosen for each
// lesson. Nothing is guessed: what stays in doubt is recorded with its reason.
#include "grade/sorter.h"

#include <algorithm>
#include <tuple>

#include "os/encoding.h"
#include "os/error.h"
#include "os/interrupt.h"

namespace warpschool {
namespace {

constexpr Allowance kForStudent{20'000, 256};
constexpr int kMaxArchiveDepth = 3;
constexpr std::size_t kMaxFolderDepth = 24;
constexpr std::size_t kMaxSourceBytesOfStudent = 16 << 20;
constexpr std::size_t kMaxRemarks = 20;

// A clone of the course brings the course's own programs, and its solutions above all.
bool is_the_courses_own(const std::string& path) {
  const Strings parts = split(path, '/');
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (is_one_of(parts[i], {"harness", "bench", "build", "templates"})) return true;
    if (parts[i] == "solutions" && i + 3 == parts.size() &&
        is_one_of(parts.back(), {"solution.cu", "starter.cu"})) {
      return true;
    }
  }
  return false;
}

struct Candidate {
  std::string path;
  Attempt attempt;
  Placement placement;
  std::string text;
};

bool replaces(const Candidate& later, const Candidate& earlier) {
  return later.attempt.series == earlier.attempt.series && !earlier.attempt.time.empty() &&
         later.attempt.time > earlier.attempt.time;
}

// Blackboard's attempts are called 2026-03-01-09-00-00. Canvas's are only numbered.
std::string time_of(const Attempt& attempt) {
  const Strings parts = split(attempt.time, '-');
  if (parts.size() != 6) return "";
  return fmt::format("{}-{}-{} {}:{}", parts[0], parts[1], parts[2], parts[3], parts[4]);
}

class Sorter {
 public:
  Sorter(Student& student, const Placer& placer, const Store& store)
      : student_(student), placer_(placer), store_(store) {}

  void open(const Entry& entry, const Attempt& attempt, int depth = 0) {
    throw_if_interrupted();
    if (is_the_courses_own(entry.name) || entry.file == store_.folder()) return;
    if (!entry.refusal.empty()) {
      if (may_hide_an_answer(entry.name)) refuse(entry.name, entry.refusal);
    } else if (entry.file.empty()) {
      pass_over(entry.name);
    } else if (fs::is_directory(entry.file)) {
      open_folder(entry, attempt, depth);
    } else if (is_archive_name(entry.name)) {
      open_archive(entry, attempt, depth);
    } else {
      read(entry, attempt);
    }
  }

  void finish() {
    for (auto& [lesson, candidates] : candidates_) choose(lesson, candidates);
    if (!placed_any_ && student_.unplaced.empty() && !passed_over_.empty()) {
      refuse(passed_over_, "it is not an exercise file, and none came with it");
    }
    if (student_.notes.size() > kMaxRemarks) student_.notes.resize(kMaxRemarks);
  }

 private:
  static bool may_hide_an_answer(const std::string& name) {
    return is_archive_name(name) || is_one_of(extension_of(name), {".cu", ""});
  }

  void refuse(const std::string& path, const std::string& reason) {
    if (student_.unplaced.size() < kMaxRemarks) student_.unplaced.push_back({path, reason});
  }

  void pass_over(const std::string& name) {
    if (is_one_of(extension_of(name), {".rar", ".7z", ".gz", ".xz", ".bz2", ".zst"})) {
      refuse(name, "only zip, tar and tar.gz archives are opened");
    } else if (passed_over_.empty() && name != ".txt") {
      passed_over_ = name;  // A bare ".txt" is what is left of Blackboard's receipt.
    }
  }

  void open_all(std::vector<Entry> entries, const Entry& parent, const Attempt& attempt,
                int depth) {
    for (Entry& entry : entries) {
      entry.name = joined(parent.name, entry.name);
      open(entry, attempt, depth);
    }
  }

  void open_folder(const Entry& folder, const Attempt& attempt, int depth) {
    if (split(folder.name, '/').size() > kMaxFolderDepth) {
      return refuse(folder.name, "it lies too many folders deep");
    }
    std::vector<Entry> entries;
    try {
      entries = list_folder(folder.file);
      allowance_.spend_files(entries.size());
    } catch (const fs::filesystem_error& error) {
      return refuse(folder.name, "it cannot be opened: " + error.code().message());
    } catch (const Unreadable& unreadable) {
      return refuse(folder.name, unreadable.reason);
    }
    open_all(std::move(entries), folder, attempt, depth);
  }

  void open_archive(const Entry& archive, const Attempt& attempt, int depth) try {
    if (depth == kMaxArchiveDepth) return refuse(archive.name, "it lies too many archives deep");
    if (!unpacker_) unpacker_.emplace();
    open_all(unpacker_->unpack(archive.file, allowance_), archive, attempt, depth + 1);
  } catch (const Unreadable& unreadable) {
    refuse(archive.name, unreadable.reason);
  }

  void read(const Entry& entry, const Attempt& attempt) {
    const bool is_cuda = extension_of(entry.name) == ".cu";
    std::string text;
    try {
      text = decode_text(read_entry(entry));
    } catch (const std::runtime_error& error) {
      return is_cuda ? refuse(entry.name, error.what()) : pass_over(entry.name);
    }
    if (!is_cuda && !contains(text, "__global__")) return pass_over(entry.name);
    source_bytes_ += text.size();
    if (source_bytes_ > kMaxSourceBytesOfStudent) {
      return refuse(entry.name, "the student's sources together are larger than 16 MiB");
    }
    const Placement placement = placer_.place(entry.name, text);
    if (placement.grounds == Placement::kNone) return refuse(entry.name, placement.why_not);
    placed_any_ = true;
    if (!placer_.is_graded(placement.lesson)) return;
    candidates_[placement.lesson].push_back({entry.name, attempt, placement, std::move(text)});
  }

  void choose(int lesson, const std::vector<Candidate>& all) {
    std::map<std::string, const Candidate*> latest;  // by series
    for (const Candidate& each : all) {
      const Candidate*& known = latest[each.attempt.series];
      if (known == nullptr || each.attempt.time > known->attempt.time) known = &each;
    }
    std::vector<const Candidate*> left;
    for (const Candidate& each : all) {
      if (!replaces(*latest[each.attempt.series], each)) left.push_back(&each);
    }
    const auto rank = [](const Candidate* each) {
      return std::tuple(each->placement.untouched, each->placement.grounds);
    };
    const Candidate* best = *std::ranges::min_element(left, {}, rank);
    for (const Candidate* rival : left) {
      if (rank(rival) != rank(best) || rival->text == best->text) continue;
      return refuse(best->path,
                    fmt::format("{} answers lesson {} too, and nothing says which counts",
                                rival->path, lesson));
    }
    student_.answers[lesson] = {best->path, store_.keep_answer(best->text), time_of(best->attempt)};
    for (const Candidate& each : all) {
      if (each.text == best->text || each.placement.untouched) continue;
      student_.notes.push_back(fmt::format("lesson {}: graded {}, not {}{}", lesson, best->path,
                                           replaces(*best, each) ? "the earlier " : "", each.path));
    }
  }

  Student& student_;
  const Placer& placer_;
  const Store& store_;
  std::optional<Unpacker> unpacker_;
  Allowance allowance_ = kForStudent;
  std::size_t source_bytes_ = 0;
  std::map<int, std::vector<Candidate>> candidates_;
  bool placed_any_ = false;
  std::string passed_over_;
};

}  // namespace

Student sorted(Student student, const std::vector<Upload>& uploads, const Placer& placer,
               const Store& store) {
  Sorter sorter(student, placer, store);
  for (const Upload& upload : uploads) sorter.open(upload.entry, upload.attempt);
  sorter.finish();
  return student;
}

}  // namespace warpschool
