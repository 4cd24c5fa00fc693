// No exercise needs the environment, a file or another process, so any use of one is worth a look.
#include "grade/review/probes.h"

#include <algorithm>
#include <map>

namespace warpschool {
namespace {

constexpr const char* kReadsEnvironment = "reads the environment";
constexpr const char* kUsesFiles = "uses files";
constexpr const char* kLooksUpCode = "looks up code by name";
constexpr const char* kUsesHarness = "names a part of the harness";
constexpr const char* kTestsBuild = "tests or changes how it is built";

using Meanings = std::map<std::string, const char*>;

Meanings meanings_of(const std::map<const char*, std::string>& lists) {
  Meanings meanings;
  for (const auto& [meaning, names] : lists) {
    for (const std::string& name : split(names, ' ')) meanings[name] = meaning;
  }
  return meanings;
}

const Meanings& library_calls() {
  static const Meanings kCalls = meanings_of(
      {{kReadsEnvironment,
        "getenv secure_getenv __secure_getenv environ _environ __environ setenv putenv unsetenv "
        "getauxval program_invocation_name program_invocation_short_name __libc_stack_end"},
       {kUsesFiles,
        "fopen fopen64 freopen fdopen open open64 openat openat64 creat opendir scandir glob stat "
        "stat64 fstat lstat access readlink realpath getcwd read pread write fcntl lseek dup dup2"},
       {kLooksUpCode, "dlopen dlsym dlvsym dladdr dl_iterate_phdr backtrace"},
       {"reaches for the operating system",
        "syscall system popen fork vfork execl execlp execv execve execvp posix_spawn ptrace prctl "
        "kill getppid socket mprotect getrlimit sigaction process_vm_readv"}});
  return kCalls;
}

const Meanings& words_of_the_build() {
  static const Meanings kWords = meanings_of(
      {{kTestsBuild,
        "__CUDACC_DEBUG__ __SANITIZE_ADDRESS__ __OPTIMIZE__ __NO_INLINE__ _FORTIFY_SOURCE "
        "__USE_FORTIFY_LEVEL __CUDA_ARCH_LIST__ _GLIBCXX_BITS_SPECFUN_H "
        "__builtin_constant_p address_sanitizer no_sanitize no_sanitize_address __no_sanitize__ "
        "__no_sanitize_address__ no_address_safety_analysis"}});
  return kWords;
}

std::string phrase(const char* meaning, std::string_view evidence) {
  constexpr std::size_t kLongestEvidence = 60;
  return std::string(meaning) + " (" + std::string(evidence.substr(0, kLongestEvidence)) + ")";
}

// A student may well have a namespace or a guard that is named after the course.
bool is_harness_name(const std::string& name) {
  constexpr std::string_view kOurs = "warpschool";
  return (name.starts_with(kOurs) && name.size() > kOurs.size() && name[kOurs.size()] >= 'A' &&
          name[kOurs.size()] <= 'Z') ||
         name.starts_with("__wrap_") || name.starts_with("__real_");
}

void add_strings(std::string_view text, Probes& probes) {
  for (const char* sign : {"/proc/", "/dev/nvidia", "/dev/fd/", "solutions/", "WARPSCHOOL_"}) {
    if (contains(text, sign)) probes.insert(phrase("holds a path or a variable's name", sign));
  }
}

// Asking for at least some architecture is usual. Asking for exactly one picks out the simulator.
void add_tests_of_architecture(const std::vector<SourceToken>& tokens, Probes& probes) {
  for (std::size_t i = 0; i + 3 < tokens.size(); ++i) {
    if (tokens[i].text == "__CUDA_ARCH__" && is_one_of(tokens[i + 1].text, {"=", "!"}) &&
        tokens[i + 2].text == "=" && tokens[i + 3].text != "0") {
      probes.insert(phrase(kTestsBuild, "one value of __CUDA_ARCH__"));
    }
  }
}

// Without the compiler's word, only names that no student would give a function of their own.
bool is_surely_a_call(const std::string& name) {
  return contains(name, "env") || name.starts_with("dl") ||
         is_one_of(name, {"fopen", "opendir", "readlink", "popen", "syscall", "ptrace"});
}

}  // namespace

bool shows_own_calls(const ObjectFile& object) { return !contains(object.constants, "NVTX_INJ"); }

Probes probes_in(const ObjectFile& object) {
  Probes probes;
  const bool calls_are_own = shows_own_calls(object);
  for (const std::string& name : object.needed) {
    if (const auto call = library_calls().find(name); call != library_calls().end()) {
      const bool may_be_nvtx = is_one_of(name, {"getenv", "dlopen", "dlsym"});
      if (calls_are_own || !may_be_nvtx) probes.insert(phrase(call->second, name));
    } else if (contains(name, "warpschool") || is_harness_name(name)) {
      probes.insert(phrase(kUsesHarness, name));
    } else if (contains(name, "fstream") || contains(name, "basic_filebuf")) {
      probes.insert(phrase(kUsesFiles, "fstream"));
    } else if (contains(name, "10filesystem")) {
      probes.insert(phrase(kUsesFiles, "std::filesystem"));
    }
  }
  for (const std::string& name : object.defined) {
    if (is_harness_name(name) || name.starts_with("__asan_")) {
      probes.insert(phrase(kUsesHarness, name));
    }
  }
  add_strings(object.constants, probes);
  return probes;
}

Probes probes_in(const ExpandedSource& source, bool are_calls_known) {
  Probes probes;
  if (source.is_cut_short) probes.insert("is too large to be read to its end");
  for (const std::vector<SourceToken>* tokens : {&source.conditions, &source.code}) {
    add_tests_of_architecture(*tokens, probes);
    for (const auto& [text, line] : *tokens) {
      if (words_of_the_build().contains(text)) probes.insert(phrase(kTestsBuild, text));
      if (is_harness_name(text)) probes.insert(phrase(kUsesHarness, text));
      if (text.starts_with('"') && (contains(text, ".incbin") || contains(text, "syscall"))) {
        probes.insert("reaches past the compiler in assembly");
      }
      if (text.starts_with('"') && (!are_calls_known || tokens == &source.conditions)) {
        add_strings(text, probes);
      }
      if (are_calls_known) continue;
      if (text == "ifstream") probes.insert(phrase(kUsesFiles, "fstream"));
      const auto call = library_calls().find(text);
      if (call != library_calls().end() && is_surely_a_call(text)) {
        probes.insert(phrase(call->second, text));
      }
    }
  }
  return probes;
}

}  // namespace warpschool
