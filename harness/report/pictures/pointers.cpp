// On which side each pointer lives, and on which the memory that it points at.
#include <algorithm>
#include <set>

#include "os/error.h"
#include "report/pictures/drawing.h"
#include "report/wording/wording.h"

namespace warpschool::pictures {
namespace {

// The last word of each parameter in the kernel's definition, if the source makes that plain.
Strings parameter_names(const std::string& kernel, const Verdict& verdict) {
  for (const auto& [file, text] : verdict.sources) {
    for (std::size_t at = text.find("__global__"); at != std::string::npos;
         at = text.find("__global__", at + 1)) {
      const std::string_view head =
          std::string_view(text).substr(at, text.find_first_of("{;", at) - at);
      const std::size_t name = head.find(" " + kernel + "(");
      const std::size_t close = head.rfind(')');
      if (name == std::string_view::npos || close == std::string_view::npos) continue;
      const std::size_t open = name + kernel.size() + 2;
      const std::string_view list = head.substr(open, close - open);
      if (list.find_first_of("<(/=") != std::string_view::npos) return {};
      Strings names;
      for (const std::string& parameter : split(list, ',')) {
        const std::string_view words =
            trim(std::string_view(parameter).substr(0, parameter.find('[')));
        const std::size_t gap = words.find_last_of(" \t\n*&");
        names.emplace_back(gap == std::string_view::npos ? "" : words.substr(gap + 1));
      }
      return names;
    }
  }
  return {};
}

class PointersPicture {
 public:
  PointersPicture(const Facts& figure, const Verdict& verdict, Palette palette)
      : figure_(figure),
        names_(parameter_names(figure[0].word("kernel"), verdict)),
        palette_(palette) {}

  Drawing draw() {
    row("on the host", '|', "on the device");
    row(std::string(kWidth, '-'), '+', std::string(kWidth, '-'));
    for (const Fact& fact : figure_) {
      if (fact.kind == "pointer") draw_pointer(fact);
    }
    for (const Fact& fact : figure_) {
      if (fact.kind == "memory" && !drawn_.contains(&fact)) on_side(is_on_host(fact), box(fact));
    }
    return {"where each (pointer) lives, and the [memory] that it points at", std::move(lines_)};
  }

 private:
  static constexpr std::size_t kWidth = 35;

  static bool is_on_host(const Fact& memory) {
    return is_one_of(memory.word("space"), {"host", "pinned"});
  }

  const Fact* memory_at(const Fact& pointer, const std::string& field) const {
    const auto position = static_cast<std::size_t>(pointer.number(field));
    return position > 0 && position < figure_.size() ? &figure_[position] : nullptr;
  }

  std::string box(const Fact& memory) {
    drawn_.insert(&memory);
    const std::string size = bytes_text(memory.number("size"));
    if (memory.word("space") == "host" && memory.word("name").empty()) {
      const auto region = static_cast<HostRegion>(memory.number("region"));
      const std::string where = replace_all(region_text(region), " host's", "");
      return fmt::format("[{} {}]", memory.number("size") > 0 ? size : "data", where);
    }
    if (memory.word("name").empty()) {
      return memory.site.line > 0 ? fmt::format("[{}, line {}]", size, memory.site.line)
                                  : fmt::format("[{}]", size);
    }
    return fmt::format("[{}: {}]", clipped(memory.word("name"), 16), size);
  }

  std::string holder(const Fact& pointer) const {
    std::string text = clipped(pointer.word("role"), 26);
    const auto argument = static_cast<std::size_t>(pointer.number("argument"));
    if (argument > 0) {
      const bool is_named = argument <= names_.size() && !names_[argument - 1].empty();
      text =
          "argument " + (is_named ? clipped(names_[argument - 1], 12) : std::to_string(argument));
    } else if (const Fact* memory = memory_at(pointer, "in")) {
      text = memory->word("name").empty() ? "that memory" : clipped(memory->word("name"), 16);
    }
    if (pointer.numbers.contains("at"))
      text = fmt::format("byte {} of {}", pointer.number("at"), text);
    return "(" + clipped(text, kWidth - 4) + ")";
  }

  void draw_pointer(const Fact& pointer) {
    const bool lives_on_host = pointer.word("side") == "host";
    const Fact* memory = memory_at(pointer, "to");
    const std::string trouble = clipped(pointer.word("trouble"), 40);
    const std::string from = holder(pointer);
    const std::string to = memory == nullptr ? "null" : clipped(box(*memory), kWidth - 4);
    if (memory == nullptr || is_on_host(*memory) == lives_on_host) {
      const std::string arrow = trouble.empty() ? "-->" : "-X>";
      if (from.size() + to.size() + 5 <= kWidth) {
        on_side(lives_on_host, fmt::format("{} {} {}", from, arrow, to));
      } else {
        on_side(lives_on_host, from);
        on_side(lives_on_host, fmt::format("`{}{}", arrow, to));
      }
    } else {
      const std::string crossing = trouble.empty() ? "-" : palette_.of(Severity::kError, "X");
      const std::string left = lives_on_host ? from + " " : to + " <";
      lines_.push_back(fmt::format("{:-<{}}{}{}", left, kWidth + 1, crossing,
                                   lives_on_host ? "-> " + to : "- " + from));
    }
    if (trouble.empty()) return;
    const bool on_left =
        memory == nullptr || is_on_host(*memory) == lives_on_host ? lives_on_host : true;
    const std::string words = palette_.of(Severity::kError, trouble);
    lines_.push_back(on_left ? std::string(kWidth - std::min(kWidth, trouble.size()), ' ') + words +
                                   " |"
                             : fmt::format("{:{}} | {}", "", kWidth, words));
  }

  void on_side(bool host, const std::string& text) { row(host ? text : "", '|', host ? "" : text); }

  void row(const std::string& host, char wall, const std::string& device) {
    const char gap = wall == '+' ? '-' : ' ';
    lines_.push_back(fmt::format("{:{}}{}{}{}{}", host, kWidth, gap, wall, gap, device));
  }

  const Facts& figure_;
  Strings names_;
  Palette palette_;
  std::set<const Fact*> drawn_;
  Strings lines_;
};

}  // namespace

Drawing draw_pointers(const Facts& figure, const Verdict& verdict, Palette palette) {
  return PointersPicture(figure, verdict, palette).draw();
}

}  // namespace warpschool::pictures
