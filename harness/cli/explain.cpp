// `warpschool explain`: the page for a finding's id. Each is a folder of harness/explain/.
#include <algorithm>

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

int explain(const Arguments& arguments) {
  const fs::path pages = find_layout().checkout / "harness/explain";
  const Strings ids = known_ids(pages);
  if (!arguments.has("id")) {
    print(stdout, join(ids, "\n") + "\n");
    return 0;
  }
  const std::string id = arguments.get("id");
  if (!is_one_of(id, ids)) {
    throw Error("there is no finding `{}`; the nearest is `{}`", id, nearest(id, ids));
  }
  print(stdout, read_file(pages / id / "README.md") + example("Wrong", pages / id / "wrong.cu") +
                    example("Right", pages / id / "right.cu"));
  return 0;
}

}  // namespace

Subcommand explain_command() {
  return {"explain",
          "Explain a kind of finding, with a wrong and a right example",
          "warpschool explain out-of-bounds",
          {{"id", "The word in brackets after `error`; with none, all are listed"}},
          explain};
}

}  // namespace warpschool
