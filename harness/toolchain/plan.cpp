// The listing depends on the options, the tools and the environment, and not on the source's text.
// So it is kept, with the job's own folder taken out.
#include "toolchain/plan.h"

#include "os/hash.h"

namespace warpschool {
namespace {

constexpr std::string_view kLinePrefix = "#$ ";
constexpr std::string_view kJobFolder = "\x01";

std::string listing_of(const Compilation& compilation, const fs::path& folder) {
  Command ask = compilation.command;
  append(ask.arguments, {"--dryrun", "--keep", "--keep-dir", folder});
  const std::string job = folder.parent_path();
  std::string key = replace_all(join(ask.arguments, "\n"), job, kJobFolder) + compilation.tools;
  key += ask.folder.empty() ? real_path(compilation.source).string() : "";
  key += ask.confinement.sandbox ? "confined" : "";
  const std::string name = content_hash(key + state_of_environment()) + ".plan";
  const FileCache cache = build_cache(compilation.cache);
  if (const auto kept = cache.read(name)) return replace_all(*kept, kJobFolder, job);
  const Outcome outcome = run_process(ask);
  if (!outcome.succeeded()) return "";
  cache.write(name, replace_all(outcome.output, job, kJobFolder));
  return outcome.output;
}

}  // namespace

Command Plan::command_for(const std::string& shell_line) const {
  Command command = base;
  command.arguments = {"/bin/sh", "-c", shell_line};
  return command;
}

Plan read_plan(const Compilation& compilation) {
  Plan plan{.base = compilation.command,
            .folder = compilation.object.string() + ".steps",
            .tools = compilation.tools,
            .headers = header_cache(compilation.cache)};
  fs::remove_all(plan.folder);
  fs::create_directory(plan.folder);
  fs::create_directory_symlink(fs::absolute(plan.headers.folder), plan.folder / "headers");
  for (const std::string& line : split(listing_of(compilation, plan.folder), '\n')) {
    if (!line.starts_with(kLinePrefix)) continue;
    const std::string text = line.substr(kLinePrefix.size());
    const std::size_t end = text.find_first_of("= ");
    if (end != std::string::npos && text[end] == '=') {
      plan.base.environment[text.substr(0, end)] = text.substr(end + 1);
    } else {
      plan.steps.push_back(text);
    }
  }
  return plan;
}

std::string options_of(const std::string& step) {
  // It ends in "INPUT" -o "OUTPUT", both of which are plain paths.
  const std::size_t input = step.rfind(" \"", step.rfind("\" -o \""));
  const Strings words = split(step.substr(0, input), ' ');
  Strings kept;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (words[i] == "-Xassembler") {
      ++i;
    } else if (words[i] != "-H" && !words[i].starts_with("-iquote")) {
      kept.push_back(words[i]);
    }
  }
  return join(kept, " ");
}

}  // namespace warpschool
