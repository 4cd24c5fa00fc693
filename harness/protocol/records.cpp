// Records on the wire. A list is its strings, each after its length; nested lists give structure.
#include "protocol/records.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "protocol/environment.h"

namespace warpschool {
namespace {

using List = std::vector<std::string>;

std::string pack(const List& items) {
  std::string bytes;
  for (const std::string& item : items) {
    const std::uint64_t length = item.size();
    bytes.append(reinterpret_cast<const char*>(&length), sizeof length).append(item);
  }
  return bytes;
}

// A string takes more room than its length does on the wire, so their number is bounded.
constexpr std::size_t kMostItems = std::size_t{1} << 21U;

List unpack(std::string_view bytes) {
  List items;
  std::uint64_t length = 0;
  while (bytes.size() >= sizeof length && items.size() < kMostItems) {
    std::memcpy(&length, bytes.data(), sizeof length);
    bytes.remove_prefix(sizeof length);
    if (length > bytes.size()) break;
    items.emplace_back(bytes.substr(0, length));
    bytes.remove_prefix(length);
  }
  return items;
}

}  // namespace

std::string encode(const Record& record) {
  return pack({pack({record.kind}) + pack(record.fields)});
}

std::vector<Record> decode_records(std::string_view stream) {
  std::vector<Record> records;
  std::size_t items = 0;
  for (std::string& body : unpack(stream)) {
    List fields = unpack(std::exchange(body, {}));
    items += fields.size();
    if (fields.empty() || items > kMostItems) break;
    std::string kind = std::move(fields.front());
    fields.erase(fields.begin());
    records.push_back({std::move(kind), std::move(fields)});
  }
  return records;
}

void send(const Record& record) {
  const char* path = std::getenv(kResultsVariable);
  if (path == nullptr) return;
  // Opened for each record, so that a program which closes its descriptors is still heard.
  const int file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
  const std::string bytes = encode(record);
  const bool sent = write(file, bytes.data(), bytes.size()) == static_cast<ssize_t>(bytes.size());
  close(file);
  // A lost record could be the finding that fails the run.
  if (!sent) _exit(kExitResultsLost);
}

}  // namespace warpschool
