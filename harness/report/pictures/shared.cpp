// The parts into which a kernel carved its dynamic shared memory. A part is what one line stored
// to.
#include <algorithm>

#include "course/lexer.h"
#include "os/error.h"
#include "report/pictures/drawing.h"

namespace warpschool::pictures {
namespace {

Number ceiling_divide(Number a, Number b) { return -floor_divide(-a, b); }

std::string_view source_at(const Site& site, const Verdict& verdict) {
  const auto file = verdict.sources.find(site.file);
  return file == verdict.sources.end() ? "" : line_of(file->second, site.line);
}

struct NamedPart {
  std::string name;
  int line = 0;
  Number start = 0;
  Number end = 0;
  Number width = 1;
  bool is_named = false;

  bool is_aligned() const { return start % width == 0; }
};

// What a line assigns to, if that is an element of something: `table.gain` for table.gain[t] = 0.
std::string assigned_array(std::string_view line) {
  int depth = 0;
  std::size_t bracket = std::string_view::npos;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const bool follows_bracket = i > 0 && line[i - 1] == ']';
    if (line[i] == '[' && depth++ == 0 && !follows_bracket) bracket = i;
    if (line[i] == ']') --depth;
    if (depth != 0) continue;
    if (line[i] == ';' || line[i] == ')') bracket = std::string_view::npos;
    if (line[i] != '=' || bracket == std::string_view::npos) continue;
    if (line.substr(i).starts_with("==") || contains("=!<>", line.substr(i - 1, 1))) continue;
    std::size_t start = bracket;
    while (start > 0 && (is_word_character(line[start - 1]) || line[start - 1] == '.')) --start;
    return std::string(line.substr(start, bracket - start));
  }
  return "";
}

// In the order of their addresses.
std::vector<NamedPart> parts_of(const diagram::SharedLayout& layout, const Verdict& verdict) {
  std::vector<NamedPart> parts;
  for (const diagram::SharedLayout::Part& stored : layout.parts) {
    NamedPart part{assigned_array(source_at(stored.site, verdict)), stored.site.line, stored.start,
                   stored.end, std::clamp<Number>(stored.width, 1, 16)};
    part.is_named = !part.name.empty();
    if (!part.is_named) part.name = fmt::format("line {}", part.line);
    if (part.end > part.start) parts.push_back(part);
  }
  std::ranges::stable_sort(parts, {}, &NamedPart::start);
  return parts;
}

// The bytes around a misaligned value, with a bar wherever one of its size may begin.
Strings close_up(const diagram::SharedLayout& layout, const std::vector<NamedPart>& parts,
                 Palette palette) {
  const Number offset = layout.offset;
  const Number width = std::clamp<Number>(layout.width, 1, 16);
  const Number first = std::max<Number>(floor_divide(offset, width) - 1, 0) * width;
  std::string ruler;
  std::string cells;
  for (Number byte = first; byte < first + 3 * width; ++byte) {
    if (byte % width == 0) {
      write_at(ruler, cells.size(), std::to_string(byte));
      cells += '|';
    }
    const bool is_taken = std::ranges::any_of(parts, [&](const NamedPart& part) {
      return part.is_aligned() && byte >= part.start && byte < part.end;
    });
    const char mark = byte >= offset && byte < offset + width ? 'X' : ".#"[is_taken ? 1 : 0];
    cells += width > 8 ? std::string(1, mark) : fmt::format("{:^{}}", mark, width > 4 ? 2 : 3);
  }
  return {"", fmt::format("{:16}{}", "byte by byte", ruler),
          fmt::format("{:16}{}|", "", with_marks(cells, palette)),
          fmt::format("{:16}a value of {} bytes must fill the room between two bars", "", width)};
}

}  // namespace

Drawing draw_shared(const diagram::SharedLayout& layout, const Finding& finding,
                    const Verdict& verdict, Palette palette) {
  constexpr Number kColumns = 28;
  constexpr std::size_t kMostParts = 8;
  const Number size = std::max<Number>(layout.size, 0);
  const std::vector<NamedPart> parts = parts_of(layout, verdict);
  const auto part_at = [&](std::size_t site) {
    const int line = site < finding.sites.size() ? finding.sites[site].line : -1;
    const auto found = std::ranges::find(parts, line, &NamedPart::line);
    return found == parts.end() ? nullptr : &*found;
  };
  // A race is a matter of layout only if it is between stores to two arrays.
  const bool is_race =
      finding.id == FindingId::kDataRace || finding.id == FindingId::kSameValueRace;
  const bool overlap = (is_race || finding.id == FindingId::kSharedAlias) &&
                       part_at(0) != nullptr && part_at(1) != nullptr &&
                       part_at(0)->name != part_at(1)->name &&
                       (!is_race || (part_at(0)->is_named && part_at(1)->is_named));
  if (parts.empty() || (is_race && !overlap)) return {};

  const Number low = std::min<Number>(parts.front().start, 0);
  const Number high = std::max(size, std::ranges::max(parts, {}, &NamedPart::end).end);
  const Number scale = std::max<Number>(ceiling_divide(high - low, kColumns), 1);
  Drawing drawing{fmt::format("the {} of dynamic shared memory, {} a column", bytes_text(size),
                              bytes_text(scale))};
  drawing.lines.push_back(
      fmt::format("{:16}{:{}} {:12} {}", "part", "", kColumns, "bytes", "values"));
  std::vector<const NamedPart*> drawn;
  for (const NamedPart& part : parts) {
    const NamedPart* rival = nullptr;
    if (overlap && (&part == part_at(0) || &part == part_at(1)))
      rival = part_at(&part == part_at(0) ? 1 : 0);
    const bool repeats = std::ranges::any_of(drawn, [&](const NamedPart* other) {
      return (other->name == part.name || !part.is_named) && other->width == part.width &&
             other->end >= part.end && other->is_aligned() == part.is_aligned();
    });
    const bool is_crowded_out = drawn.size() >= kMostParts && &part != part_at(0);
    if (rival == nullptr && (repeats || is_crowded_out)) continue;
    drawn.push_back(&part);
    std::string cells;
    for (Number start = low; start < high; start += scale) {
      const Number from = std::max(start, part.start);
      const Number to = std::min(start + scale, part.end);
      const bool is_bad = !part.is_aligned() || from < 0 || to > size ||
                          (rival != nullptr && from < rival->end && to > rival->start);
      cells += from < to ? "#X"[is_bad ? 1 : 0] : " ."[start + scale > 0 && start < size ? 1 : 0];
    }
    cells.resize(kColumns, ' ');
    std::string state = "aligned";
    if (rival != nullptr) state = "overlap";
    if (part.start < 0 || part.end > size) state = "outside";
    if (!part.is_aligned()) state = "misaligned";
    drawing.lines.push_back(
        fmt::format("{:16}{} {:12} {:>2}-byte, {}", clipped(part.name, 15),
                    with_marks(cells, palette), fmt::format("{}..{}", part.start, part.end - 1),
                    part.width, state == "aligned" ? state : palette.of(Severity::kError, state)));
  }
  if (finding.id == FindingId::kMisalignedAccess) {
    drawing.lines.push_back(fmt::format("{:16}(a part that no thread got to is not shown)", ""));
    append(drawing.lines, close_up(layout, parts, palette));
  } else {
    drawing.lines.push_back(
        with_marks(fmt::format("{:16}. the block   # this part   X {}", "",
                               overlap ? "in two parts at once" : "outside the block"),
                   palette));
  }
  return drawing;
}

}  // namespace warpschool::pictures
