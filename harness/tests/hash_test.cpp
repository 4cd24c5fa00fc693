// Results folders keep these hashes, so their values must never change.
#include "os/hash.h"

#include "tests/catch.h"

namespace warpschool::testing {
namespace {

TEST_CASE("a content hash is what xxhsum prints") {
  CHECK(content_hash({}) == "ef46db3751d8e999");
  CHECK(content_hash("abc") == "44bc2cf5ad770999");
  CHECK(content_hash(std::string(1000, '\0')) == "0e2b1ef27944075a");
  CHECK(content_hash("answer 24") == "07feef7cd82d5387");
}

}  // namespace
}  // namespace warpschool::testing
