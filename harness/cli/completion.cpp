// `warpschool completion`. The shells' scripts ask this program for the words, so they never go out
// of date.
#include <algorithm>

#include "cli/common.h"
#include "os/unicode.h"

namespace warpschool {
namespace {

// Each hands over the words up to the cursor, and offers files if that call fails.
constexpr const char* kBashScript = R"sh(_warpschool() {
  local program=${1/#\~/$HOME} found
  COMPREPLY=()
  if found=$("$program" completion bash -- "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null); then
    if [[ -n $found ]]; then mapfile -t COMPREPLY <<<"$found"; fi
  else
    compopt -o default
  fi
}
complete -F _warpschool warpschool
)sh";

constexpr const char* kZshScript = R"sh(_warpschool() {
  local program=${(Q)words[1]/#\~/$HOME} found
  if found=$("$program" completion zsh -- "${(@Q)words[2,CURRENT]}" 2>/dev/null); then
    compset -P '--*='
    compadd -- ${(f)found}
  else
    _files
  fi
}
(( $+functions[compdef] )) || { autoload -Uz compinit && compinit }
compdef _warpschool warpschool
)sh";

// bash splits `--name=value` into three words, and zsh leaves it one. Both become two.
Strings separate_values(const Strings& typed) {
  Strings words;
  for (const std::string& word : typed) {
    const std::size_t equals = word.find('=');
    if (word.starts_with("--") && equals != std::string::npos) {
      append(words, {word.substr(0, equals), word.substr(equals + 1)});
    } else if (word != "=") {
      words.push_back(word);
    } else if (&word == &typed.back()) {
      words.emplace_back();
    }
  }
  return words;
}

// Nothing at all where a file's name is wanted.
std::optional<Strings> values_for(const Option& option, const Arguments& given) {
  const Layout layout = find_layout();
  Strings values = option.choices;
  if (option.name == "lesson") {
    for (const auto& [number, name] : list_lessons(trusted_course(given, layout))) {
      append(values, {std::to_string(number), name.substr(name.find('-') + 1)});
    }
  } else if (option.name == "id") {
    for (const auto& page : fs::directory_iterator(layout.checkout / "harness/explain")) {
      values.push_back(page.path().filename());
    }
  } else if (values.empty()) {
    return std::nullopt;
  }
  return values;
}

// What may stand in place of the last word.
std::optional<Strings> candidates_for(const Strings& words) {
  const std::vector<Subcommand> commands = all_commands();
  Strings names = {"--help"};
  if (words.size() == 1) {
    for (const Subcommand& command : commands) names.push_back(command.name);
    return names;
  }
  const auto command = std::ranges::find(commands, words[0], &Subcommand::name);
  if (command == commands.end()) return Strings{};
  std::vector<const Option*> positions;
  for (const Option& option : command->options) {
    if (option.name.starts_with('-')) {
      names.push_back(option.name);
    } else {
      positions.push_back(&option);
    }
  }
  Arguments given;
  std::size_t position = 0;
  for (std::size_t at = 1; at + 1 < words.size(); ++at) {
    if (words[at] == "--") return std::nullopt;
    const auto option = std::ranges::find(command->options, words[at], &Option::name);
    if (!words[at].starts_with('-')) {
      ++position;
    } else if (option != command->options.end() && option->kind != Option::kSwitch) {
      if (++at + 1 == words.size()) return values_for(*option, given);
      given.given[option->name] = {words[at]};
    }
  }
  if (words.back().starts_with('-') || positions.empty()) return names;
  if (position < positions.size()) return values_for(*positions[position], given);
  if (positions.back()->kind == Option::kRequiredList) return std::nullopt;
  return names;
}

int completion(const Arguments& arguments) {
  if (arguments.after_dashes.empty()) {
    print(stdout, arguments.get("shell") == "zsh" ? kZshScript : kBashScript);
    return 0;
  }
  const Strings words = separate_values(arguments.after_dashes);
  const std::optional<Strings> candidates = candidates_for(words);
  if (!candidates) return 1;
  for (const std::string& candidate : *candidates) {
    if (candidate.starts_with(words.back())) print(stdout, printable(candidate) + "\n");
  }
  return 0;
}

}  // namespace

Subcommand completion_command() {
  return {"completion",
          "Print the script that lets a shell complete commands, options and lessons",
          "eval \"$(warpschool completion bash)\"",
          {{"shell", "The shell that will read it", Option::kRequired, {"bash", "zsh"}}},
          completion,
          true};
}

}  // namespace warpschool
