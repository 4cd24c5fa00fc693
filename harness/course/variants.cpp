// An edit that matches twice is refused: it would change its meaning as the solution changes.
#include "course/variants.h"

#include "os/error.h"

namespace warpschool {

std::size_t offset_of_only(std::string_view text, std::string_view fragment) {
  const std::size_t at = text.find(fragment);
  if (at == std::string_view::npos) throw Error("`{}` is not in the source", fragment);
  if (at != text.rfind(fragment)) throw Error("`{}` is in the source more than once", fragment);
  return at;
}

std::string apply_edits(std::string text, const std::vector<Edit>& edits) {
  for (const Edit& edit : edits) {
    if (edit.from) {
      text.replace(offset_of_only(text, *edit.from), edit.from->size(), edit.to);
    } else {
      text = edit.to;
    }
  }
  return text;
}

}  // namespace warpschool
