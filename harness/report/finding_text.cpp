// Debug information has a line but no span, so a whole statement is underlined unless the finding
// knows better.
#include "report/finding_text.h"

#include <algorithm>

#include "os/error.h"
#include "os/unicode.h"

namespace warpschool {
namespace {

constexpr std::size_t kPageWidth = 100;
constexpr std::size_t kMaxSourceBytes = 240;

std::string for_display(std::string_view source) {
  return replace_all(printable(source), "\t", "    ");
}

// Counts characters, which is right for all but the wide scripts.
std::size_t width_of(std::string_view source) {
  const std::string shown = for_display(source);
  return static_cast<std::size_t>(std::count_if(
      shown.begin(), shown.end(), [](unsigned char byte) { return (byte & 0xc0U) != 0x80; }));
}

// The line without its indent and a trailing comment.
std::string_view statement_of(std::string_view line) {
  const std::size_t comment = line.find("//");
  const bool in_string =
      std::count(line.begin(), line.begin() + std::min(comment, line.size()), '"') % 2 != 0;
  return trim(in_string ? line : line.substr(0, comment));
}

// Where to fold a source line so that the first part fits `room`: after a space, if there is one.
std::size_t fold_at(std::string_view line, std::size_t room) {
  if (width_of(line) <= room) return line.size();
  std::size_t end = 1;
  while (width_of(line.substr(0, end + 1)) <= room) ++end;
  const std::size_t space = line.rfind(' ', end - 1);
  return space != std::string_view::npos && space > end / 2 ? space + 1 : end;
}

class FindingFormatter {
 public:
  FindingFormatter(const Diagnosis& finding, const Wording& words, const Verdict& verdict,
                   Palette palette)
      : finding_(finding), words_(words), verdict_(verdict), palette_(palette) {
    for (const Site& site : finding.sites) {
      gutter_ = std::max(gutter_, std::to_string(site.line).size());
    }
  }

  std::string write() {
    const std::string tag =
        fmt::format("{}[{}]", severity_name(finding_.severity), name_of(finding_.id));
    text_ = palette_.of(finding_.severity, printable(tag)) +
            palette_.strong(": " + printable(words_.message)) + "\n";
    const Site* previous = nullptr;
    for (const Site& site : finding_.sites) {
      const bool same_file = previous != nullptr && previous->file == site.file;
      if (!same_file || previous->line != site.line) write_site(site, !same_file);
      previous = &site;
    }
    const bool has_remarks = !words_.remarks.empty() || !finding_.case_name.empty();
    if (previous != nullptr && has_remarks) text_ += margin("") + "\n";
    if (previous == nullptr && !words_.label.empty()) write_remark({"note", words_.label});
    if (!finding_.case_name.empty()) write_remark({"case", finding_.case_name});
    for (const Remark& remark : words_.remarks) write_remark(remark);
    return text_;
  }

 private:
  std::string margin(const std::string& number) const {
    return palette_.margin(fmt::format("{:>{}} |", number, gutter_));
  }

  std::string_view source_line(const Site& site) const {
    const auto file = verdict_.sources.find(site.file);
    if (file == verdict_.sources.end()) return {};
    const std::string_view line = line_of(file->second, site.line).substr(0, kMaxSourceBytes);
    return line.substr(0, line.find_last_not_of(" \t\r") + 1);
  }

  std::string_view span_of(const Site& site, std::string_view line, bool primary) const {
    const auto start = static_cast<std::size_t>(site.column - 1);
    const bool exact = primary && finding_.width > 0 && start < line.size();
    return exact ? line.substr(start, static_cast<std::size_t>(finding_.width))
                 : statement_of(line);
  }

  void write_site(const Site& site, bool name_file) {
    const bool primary = &site == finding_.sites.data();
    const std::string_view line = source_line(site);
    const std::string_view span = span_of(site, line, primary);
    const std::string_view before = line.substr(0, span.empty() ? 0 : span.data() - line.data());
    if (name_file) {
      text_ += fmt::format("{}{} {}:{}:{}\n", std::string(gutter_, ' '),
                           palette_.margin(primary ? "-->" : ":::"), printable(site.file),
                           site.line, before.size() + 1);
    }
    text_ += margin("") + "\n";
    // On a narrow screen the line is folded, and each part has its share of the marks under it.
    const std::size_t span_end = before.size() + span.size();
    std::size_t begin = 0;
    do {
      const std::size_t end = begin + fold_at(line.substr(begin), room());
      text_ += fmt::format("{} {}\n", margin(begin == 0 ? std::to_string(site.line) : ""),
                           for_display(line.substr(begin, end - begin)));
      const std::size_t from = std::max(begin, before.size());
      const std::size_t to = std::min(end, span_end);
      if (from < to || (span.empty() && begin == 0)) {
        const std::string_view label = primary ? words_.label : site.role;
        write_marks(width_of(line.substr(begin, from - begin)),
                    width_of(line.substr(from, to - from)), to == span_end ? label : "", primary);
      }
      begin = end;
    } while (begin < line.size());
  }

  void write_marks(std::size_t indent, std::size_t count, std::string_view label, bool primary) {
    const auto write_row = [&](std::size_t spaces, const std::string& row) {
      text_ += fmt::format("{} {}{}\n", margin(""), std::string(spaces, ' '),
                           primary ? palette_.of(finding_.severity, row) : palette_.margin(row));
    };
    const std::string marks(std::max<std::size_t>(count, 1), primary ? '^' : '-');
    if (label.empty() || indent + marks.size() + 1 + width_of(label) <= room()) {
      write_row(indent, marks + (label.empty() ? "" : " " + printable(label)));
      return;
    }
    write_row(indent, marks);
    indent = std::min(indent, room() - std::min(room(), width_of(label)));
    for (const std::string& row : split(wrapped(label, 0, room()), '\n')) write_row(indent, row);
  }

  std::size_t page_width() const {
    return palette_.screen_width() == 0 ? kPageWidth
                                        : std::min(palette_.screen_width(), kPageWidth);
  }

  // The columns to the right of the margin.
  std::size_t room() const {
    constexpr std::size_t kLeast = 8;
    const std::size_t used = gutter_ + 3;
    if (palette_.screen_width() == 0) return SIZE_MAX;
    return std::max(palette_.screen_width(), used + kLeast) - used;
  }

  void write_remark(const Remark& remark) {
    const std::string kind = printable(remark.kind) + ":";
    text_ += fmt::format("{} {} {} {}\n", std::string(gutter_, ' '), palette_.margin("="),
                         palette_.strong(kind),
                         wrapped(remark.text, gutter_ + kind.size() + 4, page_width()));
  }

  const Diagnosis& finding_;
  const Wording& words_;
  const Verdict& verdict_;
  Palette palette_;
  std::size_t gutter_ = 2;
  std::string text_;
};

}  // namespace

std::string wrapped(std::string_view text, std::size_t indent, std::size_t page_width) {
  std::string lines;
  std::size_t column = indent;
  for (const std::string& word : split(replace_all(printable(text), "\n", " "), ' ')) {
    if (column > indent) {
      const bool fits = column + 1 + width_of(word) <= page_width;
      lines += fits ? " " : "\n" + std::string(indent, ' ');
      column = fits ? column + 1 : indent;
    }
    lines += word;
    column += width_of(word);
  }
  return lines;
}

std::string finding_text(const Diagnosis& finding, const Wording& words, const Verdict& verdict,
                         Palette palette) {
  return FindingFormatter(finding, words, verdict, palette).write();
}

}  // namespace warpschool
