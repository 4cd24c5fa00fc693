// `warpschool explain`: the page for a finding's id, which is a folder of harness/explain/, or the
// row of the manual's tables for a counter or a term.
#include <algorithm>
#include <cctype>
#include <map>

#include "cli/common.h"
#include "os/error.h"
#include "os/spelling.h"

namespace warpschool {
namespace {

Strings known_ids(const fs::path& pages) {
  Strings ids;
  for (const fs::directory_entry& entry : fs::directory_iterator(pages)) {
    if (fs::exists(entry.path() / "README.md")) ids.push_back(entry.path().filename());
  }
  std::sort(ids.begin(), ids.end());
  return ids;
}

std::string example(const char* heading, const fs::path& file) {
  if (!fs::exists(file)) return "";
  std::string text = fmt::format("\n## {} ({})\n\n", heading, display_path(file));
  for (const std::string& line : split(read_file(file), '\n')) {
    text += (line.empty() ? "" : "    ") + line + "\n";
  }
  return text;
}

// Without letter case, code marks or separators, as people type a term in many ways.
std::string term_key(std::string_view term) {
  std::string key;
  for (const unsigned char c : term) {
    if (std::isalnum(c) != 0) key += static_cast<char>(std::tolower(c));
  }
  return key;
}

// Adds the rows of each table whose first column has one of these headings.
void read_definitions(const fs::path& page, const Strings& headings,
                      std::map<std::string, std::string>& definitions) {
  Strings columns;
  for (const std::string& line : split(read_file(page), '\n')) {
    if (!line.starts_with("| ")) {
      if (!line.starts_with('|')) columns.clear();
      continue;
    }
    Strings cells = split(line.substr(1, line.rfind('|') - 1), '|');
    for (std::string& cell : cells) cell = std::string(trim(cell));
    if (columns.empty()) {
      columns = cells;
    } else if (is_one_of(columns[0], headings) && cells.size() == columns.size()) {
      std::string text = fmt::format("{}: {}.\n", cells[0], cells[1]);
      for (std::size_t i = 2; i < cells.size(); ++i)
        text += fmt::format("{}: {}\n", columns[i],
                            replace_all(replace_all(cells[i], "[", ""), "]", ""));
      for (const std::string& name : split(replace_all(cells[0], "`", ""), ','))
        definitions.emplace(trim(name), text);
    }
  }
}

int explain_term(const std::string& term, Strings known) {
  const fs::path docs = find_layout().checkout / "docs";
  std::map<std::string, std::string> definitions;
  read_definitions(docs / "simulator.md", {"Counter"}, definitions);
  read_definitions(docs / "glossary.md", {"Term", "Name"}, definitions);
  for (const auto& [name, text] : definitions) {
    known.push_back(name);
    if (term_key(name) != term_key(term) && term_key(name) + "s" != term_key(term)) continue;
    print(stdout, text);
    return 0;
  }
  throw Error("there is no finding, counter or term `{}`; the nearest is `{}`", term,
              nearest(term, known));
}

int explain(const Arguments& arguments) {
  const fs::path pages = find_layout().checkout / "harness/explain";
  const Strings ids = known_ids(pages);
  if (!arguments.has("id")) {
    print(stdout, join(ids, "\n") + "\n");
    return 0;
  }
  const std::string id = arguments.get("id");
  if (!is_one_of(id, ids)) return explain_term(id, ids);
  print(stdout, read_file(pages / id / "README.md") + example("Wrong", pages / id / "wrong.cu") +
                    example("Right", pages / id / "right.cu"));
  return 0;
}

}  // namespace

Subcommand explain_command() {
  return {"explain",
          "Explain a kind of finding, a counter or a term",
          "warpschool explain out-of-bounds",
          {{"id", "The word in brackets after `error`, or a term; with none, findings are listed"}},
          explain};
}

}  // namespace warpschool
