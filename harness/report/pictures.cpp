// The kind of a finding's diagram says which picture it gets.
#include "report/pictures.h"

#include "os/error.h"
#include "report/pictures/drawing.h"

namespace warpschool {
namespace {

pictures::Drawing draw(const Diagnosis& finding, const Verdict& verdict, Palette palette) {
  if (const auto* maps = std::get_if<diagram::ResultMaps>(&finding.diagram))
    return pictures::draw_map(maps->for_terminal, palette);
  if (const auto* rows = std::get_if<diagram::Rows>(&finding.diagram))
    return pictures::draw_rows(*rows, palette);
  if (const auto* layout = std::get_if<diagram::SharedLayout>(&finding.diagram))
    return pictures::draw_shared(*layout, finding, verdict, palette);
  if (const auto* pointers = std::get_if<diagram::Pointers>(&finding.diagram))
    return pictures::draw_pointers(*pointers, verdict, palette);
  return {};
}

}  // namespace

std::string picture_text(const Diagnosis& finding, const Verdict& verdict, Palette palette) {
  const pictures::Drawing drawing = draw(finding, verdict, palette);
  if (drawing.lines.empty()) return "";
  std::string text = fmt::format("   {} {}\n", palette.strong("Picture:"), drawing.title);
  for (const std::string& line : drawing.lines) {
    const std::string indented = "   " + line;
    text += indented.substr(0, indented.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

}  // namespace warpschool
