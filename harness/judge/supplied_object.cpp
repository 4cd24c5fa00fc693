// Each module's text is overwritten where it stands, so no size or offset in the object changes.
#include "judge/supplied_object.h"

#include "os/hash.h"
#include "toolchain/ptxas.h"

namespace warpschool {

SuppliedObject without_ptx(std::string object) {
  std::vector<SuppliedModule> modules;
  for (std::string& ptx : embedded_ptx(object)) {
    // The guest knows PTX by its first directive. The hash makes the program change whenever the
    // module does, as what is cached of a program is named by its bytes.
    std::string placeholder = "\n.version " + content_hash(ptx);
    std::string padded = placeholder;
    padded.resize(ptx.size(), '\0');
    object.replace(object.find(ptx), ptx.size(), padded);
    modules.push_back({std::move(placeholder), std::move(ptx)});
  }
  return {std::move(object), std::move(modules)};
}

}  // namespace warpschool
