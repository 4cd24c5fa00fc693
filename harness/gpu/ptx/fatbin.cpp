// A fat binary is a header and then entries, each a header of its own and a payload.
#include "gpu/ptx/fatbin.h"

#include <cstdint>
#include <cstring>

#include "gpu/ptx/unsupported.h"

namespace warpschool::sim::ptx {
namespace {

constexpr std::uint32_t kMagic = 0xba55ed50;
constexpr std::uint16_t kPtxEntry = 1;

struct FileHeader {
  std::uint32_t magic;
  std::uint16_t version;
  std::uint16_t header_size;
  std::uint64_t payload_size;
};

struct EntryHeader {
  std::uint16_t kind;
  std::uint16_t version;
  std::uint32_t header_size;
  std::uint64_t payload_size;
};

// Removes one header and its payload from the front of `bytes`, and returns the payload.
template <class Header>
std::string_view take(std::string_view& bytes, Header& header) {
  if (bytes.size() < sizeof header) throw Unsupported("a fat binary that is cut short");
  std::memcpy(&header, bytes.data(), sizeof header);
  if (header.header_size < sizeof header || header.header_size > bytes.size() ||
      header.payload_size > bytes.size() - header.header_size) {
    throw Unsupported("a fat binary whose sizes do not add up");
  }
  const std::string_view payload = bytes.substr(header.header_size, header.payload_size);
  bytes.remove_prefix(header.header_size + header.payload_size);
  return payload;
}

}  // namespace

std::size_t fatbin_size(const void* start) {
  FileHeader header{};
  std::memcpy(&header, start, sizeof header);
  return header.header_size + header.payload_size;
}

std::string_view find_ptx(std::string_view fatbin) {
  FileHeader file{};
  std::string_view entries = take(fatbin, file);
  if (file.magic != kMagic) throw Unsupported("device code that is not a fat binary");
  while (!entries.empty()) {
    EntryHeader entry{};
    std::string_view text = take(entries, entry);
    text = text.substr(0, text.find('\0'));
    if (entry.kind == kPtxEntry && text.find("\n.version ") != std::string_view::npos) return text;
  }
  throw Unsupported("device code without uncompressed PTX");
}

}  // namespace warpschool::sim::ptx
