// An object is found in two steps. The source, the options and the compilers name a list of the
// headers last read; those and the headers' present state name the object.
//
// A program is named by its objects' bytes, and by the state of all that is linked with them.
#include "toolchain/cache.h"

#include "os/error.h"
#include "os/hash.h"
#include "toolchain/file_cache.h"
#include "toolchain/link.h"

namespace warpschool {
namespace {

std::string key_of(const Compilation& compilation) {
  const Command& command = compilation.command;
  std::string key = replace_all(join(command.arguments, "\n"), command.folder.string(), "");
  // Its folder decides which files a quoted include finds.
  key += real_path(command.folder / (compilation.source.string() + "-folder"));
  key += compilation.needs_only_ptx ? "ptx" : "";
  return content_hash(key + compilation.tools + read_file(command.folder / compilation.source));
}

std::string object_name(const std::string& key, const Built& built) {
  return key + "-" +
         content_hash(fingerprint_of_files(built.included) +
                      fingerprint_of_files(built.header_files)) +
         ".o";
}

bool fetch(const FileCache& cache, const std::string& key, Built& built) {
  const std::string lists = cache.read(key).value_or("");
  const std::size_t middle = lists.find('\0');
  if (middle == std::string::npos) return false;
  built.included = split(lists.substr(0, middle), '\n');
  built.header_files = split(lists.substr(middle + 1), '\n');
  const std::optional<std::string> object = cache.read(object_name(key, built));
  if (object) write_file(built.file, *object);
  return object.has_value();
}

}  // namespace

Built compile_cached(const Compilation& compilation) {
  const FileCache cache = build_cache(compilation.cache);
  const std::string key = key_of(compilation);
  Built built{compilation.object, true};
  if (fetch(cache, key, built)) return built;
  built = compile(compilation);
  if (built.succeeded) {
    cache.write(object_name(key, built), read_file(built.file));
    cache.write(key, join(built.included, "\n") + '\0' + join(built.header_files, "\n"));
  }
  return built;
}

Built link_cached(const Toolchain& toolchain, const Scratch& scratch, const Strings& objects,
                  const Target& target) {
  std::string key = target.gpu_architecture + state_of_tools(toolchain) +
                    fingerprint_of_files(lesson_libraries(toolchain));
  for (const std::string& object : objects) key += content_hash(read_file(object));
  const std::string name = content_hash(key) + ".program";
  const FileCache cache = build_cache(toolchain.cache);
  const fs::path program = prepare_program_folder(toolchain, scratch);
  // Were this process to write it, a child that another thread has just forked could hold it
  // open, and a file that is open for writing cannot be run.
  if (cache.has(name) &&
      run_process({.arguments = {"install", "-m", "700", cache.folder / name, program}})
          .succeeded()) {
    return {program, true};
  }
  Built built = link_lesson(toolchain, scratch, objects, target);
  if (built.succeeded) cache.write(name, read_file(built.file));
  return built;
}

}  // namespace warpschool
