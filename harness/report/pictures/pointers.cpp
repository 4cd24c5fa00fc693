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

using diagram::Pointer;

bool is_on_host(const diagram::Memory& memory) {
  return !memory.kind || memory.kind == MemoryKinds::kPinned ||
         memory.kind == MemoryKinds::kRegistered;
}

const char* trouble_with(const Pointer& pointer) {
  if (!pointer.is_culprit) return "";
  if (pointer.holder == Pointer::kHostCode) return "the host cannot follow this";
  return pointer.holder < Pointer::kKernelCode ? "this must point at device memory"
                                               : "a kernel cannot follow this";
}

class PointersPicture {
 public:
  PointersPicture(const diagram::Pointers& map, const Verdict& verdict, Palette palette)
      : map_(map), names_(parameter_names(map.kernel, verdict)), palette_(palette) {}

  Drawing draw() {
    row("on the host", '|', "on the device");
    row(std::string(kWidth, '-'), '+', std::string(kWidth, '-'));
    for (const Pointer& pointer : map_.pointers) draw_pointer(pointer);
    for (const diagram::Memory& memory : map_.memories) {
      if (!drawn_.contains(&memory)) on_side(is_on_host(memory), box(memory));
    }
    return {"where each (pointer) lives, and the [memory] that it points at", std::move(lines_)};
  }

 private:
  static constexpr std::size_t kWidth = 35;

  const diagram::Memory* memory_at(std::optional<std::size_t> index) const {
    return index && *index < map_.memories.size() ? &map_.memories[*index] : nullptr;
  }

  std::string box(const diagram::Memory& memory) {
    drawn_.insert(&memory);
    const std::string size = bytes_text(memory.size);
    if (!memory.name.empty()) return fmt::format("[{}: {}]", clipped(memory.name, 16), size);
    if (!memory.kind) {
      const std::string where = replace_all(region_text(memory.region), " host's", "");
      return fmt::format("[{} {}]", memory.size > 0 ? size : "data", where);
    }
    return memory.made_at.line > 0 ? fmt::format("[{}, line {}]", size, memory.made_at.line)
                                   : fmt::format("[{}]", size);
  }

  std::string holder_name(const Pointer& pointer) const {
    const std::size_t index = pointer.index;
    if (pointer.holder == Pointer::kArgument) {
      const bool is_named = index < names_.size() && !names_[index].empty();
      return "argument " + (is_named ? clipped(names_[index], 12) : std::to_string(index + 1));
    }
    if (pointer.holder == Pointer::kMemory) {
      const diagram::Memory* memory = memory_at(index);
      return memory == nullptr || memory->name.empty() ? "that memory" : clipped(memory->name, 16);
    }
    if (pointer.holder == Pointer::kCallSource) return "the call's source";
    return pointer.holder == Pointer::kCallDestination ? "the call's destination"
                                                       : "the pointer used here";
  }

  std::string holder(const Pointer& pointer) const {
    std::string text = holder_name(pointer);
    if (pointer.offset) text = fmt::format("byte {} of {}", *pointer.offset, text);
    return "(" + clipped(text, kWidth - 4) + ")";
  }

  void draw_pointer(const Pointer& pointer) {
    const bool lives_on_host = pointer.holder < Pointer::kKernelCode;
    const diagram::Memory* memory = memory_at(pointer.target);
    const std::string trouble = trouble_with(pointer);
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

  const diagram::Pointers& map_;
  Strings names_;
  Palette palette_;
  std::set<const diagram::Memory*> drawn_;
  Strings lines_;
};

}  // namespace

Drawing draw_pointers(const diagram::Pointers& pointers, const Verdict& verdict, Palette palette) {
  return PointersPicture(pointers, verdict, palette).draw();
}

}  // namespace warpschool::pictures
