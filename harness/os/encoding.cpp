// Lines are counted as a compiler counts them: CRLF and a lone CR each end one.
#include "os/encoding.h"

#include <iconv.h>

#include "os/text.h"

namespace warpschool {

std::optional<std::string> convert_encoding(std::string_view bytes, const char* from,
                                            const char* to) {
  iconv_t converter = iconv_open(to, from);
  if (converter == reinterpret_cast<iconv_t>(-1)) return std::nullopt;
  std::string input(bytes);
  std::string output(4 * bytes.size() + 16, '\0');
  char* in = input.data();
  char* out = output.data();
  std::size_t in_left = input.size();
  std::size_t out_left = output.size();
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  if (in_left != 0) return std::nullopt;
  return output.substr(0, output.size() - out_left);
}

std::string decode_keeping_line_ends(std::string bytes) {
  constexpr std::string_view kUtf8Mark = "\xef\xbb\xbf";
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")) {
    bytes = convert_encoding(bytes, "UTF-16").value_or(bytes);
  }
  if (bytes.starts_with(kUtf8Mark)) bytes.erase(0, kUtf8Mark.size());
  return bytes;
}

std::string decode_text(std::string bytes) {
  std::string text = decode_keeping_line_ends(std::move(bytes));
  return replace_all(replace_all(std::move(text), "\r\n", "\n"), "\r", "\n");
}

}  // namespace warpschool
