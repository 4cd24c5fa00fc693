// nvcc takes a value as `-name value`, `-name=value` or, for one-letter names, `-nvalue`.
#include "toolchain/flags.h"

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <optional>

#include "os/error.h"
#include "os/pattern.h"

namespace warpschool {
namespace {

enum class OptionUse : std::uint8_t {
  kDrop,
  kArchitecture,
  kStandard,
  kHost,
  kCompiler,
  kLibrary,
  kFolder,
  kLinker
};

struct ValueOption {
  std::string_view short_name;
  std::string_view long_name;
  OptionUse use;
};

constexpr ValueOption kValueOptions[] = {
    {"-arch", "--gpu-architecture", OptionUse::kArchitecture},
    {"-code", "--gpu-code", OptionUse::kArchitecture},
    {"-gencode", "--generate-code", OptionUse::kArchitecture},
    {"-cudart", "--cudart", OptionUse::kDrop},
    {"-cudadevrt", "--cudadevrt", OptionUse::kDrop},
    {"-dopt", "--dopt", OptionUse::kDrop},
    {"-Ofc", "--Ofast-compile", OptionUse::kDrop},
    {"-compress-mode", "--compress-mode", OptionUse::kDrop},
    {"-Xfatbin", "--fatbin-options", OptionUse::kDrop},
    {"-Xptxas", "--ptxas-options", OptionUse::kDrop},
    {"-O", "--optimize", OptionUse::kDrop},
    {"-o", "--output-file", OptionUse::kDrop},
    {"-std", "--std", OptionUse::kStandard},
    {"-Xcompiler", "--compiler-options", OptionUse::kHost},
    {"-ccbin", "--compiler-bindir", OptionUse::kCompiler},
    {"-Xlinker", "--linker-options", OptionUse::kLinker},
    {"-l", "--library", OptionUse::kLibrary},
    {"-L", "--library-path", OptionUse::kFolder},
};

bool is_dropped_switch(std::string_view word) {
  return is_one_of(word, {"-lineinfo", "--generate-line-info", "-G", "--device-debug", "-g",
                          "--debug", "-c", "--compile", "-dlto", "--dlink-time-opt", "-lto",
                          "--lto", "-link", "--link", "-run", "--run", "-O"});
}

// Moves `at` past a value that is a word of its own.
std::optional<std::string> value_of(const ValueOption& option, const Strings& words,
                                    std::size_t& at) {
  const std::string& word = words[at];
  for (const std::string_view name : {option.short_name, option.long_name}) {
    if (word == name) {
      if (++at == words.size()) throw Error("the nvcc option {} needs a value", name);
      return words[at];
    }
    if (!word.starts_with(name)) continue;
    if (word[name.size()] == '=') return word.substr(name.size() + 1);
    if (name.size() == 2 && name != "-o") return word.substr(2);
  }
  return std::nullopt;
}

void add_library(Flags& flags, const std::string& name) {
  if (name.starts_with("cudart") || name == "cudadevrt") return;
  const bool nvidia = name == "cuda" || name == "culibos" || is_nvidia_library_name(name);
  (nvidia ? flags.nvidia_libraries : flags.link).push_back("-l" + name);
}

// An item is like `sm_90a`, `arch=compute_75` or `code=[sm_75`. `native` and `all` name none.
void add_architecture(Flags& flags, const std::string& item) {
  static const Pattern kName(R"((?:sm|compute|lto)_(\d{2,3}[a-z]?))");
  const std::optional<Match> match = kName.search(item);
  if (match && !is_one_of(match->groups[1], flags.architectures)) {
    flags.architectures.push_back(match->groups[1]);
  }
}

void add_item(Flags& flags, OptionUse use, const std::string& item) {
  if (use == OptionUse::kHost && !item.starts_with("-O")) flags.host.push_back(item);
  if (use == OptionUse::kArchitecture) add_architecture(flags, item);
  if (use == OptionUse::kLinker) append(flags.link, {"-Xlinker", item});
  if (use == OptionUse::kFolder) flags.link.push_back("-L" + item);
  if (use == OptionUse::kLibrary) add_library(flags, item);
}

void add_value(Flags& flags, OptionUse use, const std::string& value) {
  if (use == OptionUse::kStandard) flags.standard = value;
  if (use == OptionUse::kCompiler) flags.host_compiler = value;
  const bool holds_options = use == OptionUse::kHost || use == OptionUse::kLinker;
  for (const std::string& item : split(holds_options ? replace_all(value, " ", ",") : value, ',')) {
    if (!item.empty()) add_item(flags, use, item);
  }
}

bool take_value_option(Flags& flags, const Strings& words, std::size_t& at) {
  for (const ValueOption& option : kValueOptions) {
    if (const std::optional<std::string> value = value_of(option, words, at)) {
      add_value(flags, option.use, *value);
      return true;
    }
  }
  return false;
}

}  // namespace

Strings split_words(std::string_view text) {
  Strings words;
  bool in_word = false;
  char quote = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (quote == 0 && std::isspace(static_cast<unsigned char>(c)) != 0) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    if (quote == 0 ? c == '"' || c == '\'' : c == quote) {
      quote = quote == 0 ? c : '\0';
    } else {
      words.back() += c == '\\' && quote != '\'' && at + 1 < text.size() ? text[++at] : c;
    }
  }
  if (quote != 0) throw Error("a {} is not closed in the options `{}`", quote, text);
  return words;
}

Flags sort_flags(const Strings& words) {
  Flags flags;
  for (std::size_t at = 0; at < words.size(); ++at) {
    const std::string& word = words[at];
    if (is_dropped_switch(word) || take_value_option(flags, words, at)) continue;
    if (word == "-dc" || word == "--device-c") {
      flags.compile.emplace_back("-rdc=true");
    } else {
      (word == "-pthread" || word == "-fopenmp" ? flags.host : flags.compile).push_back(word);
    }
  }
  return flags;
}

bool is_nvidia_library_name(std::string_view name) {
  constexpr std::string_view kFamilies[] = {
      "cublas",    "cufft",      "curand", "cusparse", "cusolver", "cudnn", "cutensor",
      "cupti",     "cufile",     "nccl",   "npp",      "nvrtc",    "nvtx",  "nvjpeg",
      "nvJitLink", "nvToolsExt", "nvml",   "nvblas",   "nvidia-ml"};
  return std::any_of(std::begin(kFamilies), std::end(kFamilies),
                     [&](std::string_view family) { return name.starts_with(family); });
}

}  // namespace warpschool
