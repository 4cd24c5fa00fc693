// Each message is JSON after a header, as the protocol's "Base Protocol" describes:
//
//   Content-Length: 119\r\n\r\n{"seq": 153, ...
#include "debug/dap/transport.h"

#include <poll.h>
#include <unistd.h>

#include "cli/common.h"
#include "cli/shallow_json.h"
#include "debug/dap/session.h"
#include "os/error.h"
#include "os/interrupt.h"

namespace warpschool::debug {
namespace {

constexpr std::size_t kLongestHeader = 1024;
constexpr int kLongestMessage = 1 << 20;
constexpr int kDeepestMessage = 32;

class MessageReader {
 public:
  // Empty at the end of the input.
  std::optional<std::string> next() {
    std::size_t end = 0;
    while ((end = unread_.find("\r\n\r\n")) == std::string::npos) {
      if (unread_.size() > kLongestHeader)
        throw Error("the input is not the Debug Adapter Protocol");
      if (!read_more()) return std::nullopt;
    }
    const std::size_t length = content_length(unread_.substr(0, end));
    unread_.erase(0, end + 4);
    while (unread_.size() < length) {
      if (!read_more()) return std::nullopt;
    }
    return std::exchange(unread_, unread_.substr(length)).substr(0, length);
  }

 private:
  static std::size_t content_length(const std::string& header) {
    constexpr std::string_view kField = "content-length:";
    for (const std::string& line : split(lower_case(header), '\n')) {
      const int length =
          line.starts_with(kField) ? to_int(trim(line.substr(kField.size()))).value_or(-1) : -1;
      if (length >= 0 && length <= kLongestMessage) return length;
    }
    throw Error("a message needs a Content-Length of at most {}", kLongestMessage);
  }

  bool read_more() {
    std::array<pollfd, 2> waited = {{{STDIN_FILENO, POLLIN}, {interrupt_descriptor(), POLLIN}}};
    while (waited[0].revents == 0) {
      poll(waited.data(), waited.size(), -1);
      throw_if_interrupted();
    }
    std::array<char, 65536> piece{};
    const ssize_t count = read(STDIN_FILENO, piece.data(), piece.size());
    if (count > 0) unread_.append(piece.data(), count);
    return count > 0;
  }

  std::string unread_;
};

void send(const Json& message) {
  const std::string text = message.dump(-1, ' ', false, Json::error_handler_t::replace);
  print(stdout, fmt::format("Content-Length: {}\r\n\r\n{}", text.size(), text));
}

Json parse_message(const std::string& text) {
  Json message = parse_shallow_json(text, kDeepestMessage,
                                    Error("a message is nested over {} deep", kDeepestMessage));
  if (!message.is_object()) throw Error("a message is not a JSON object");
  return message;
}

}  // namespace

int serve_dap(const Arguments& /*arguments*/) {
  if (isatty(STDIN_FILENO) != 0)
    throw Error("an editor starts this command; docs/debugging.md says how to set one up");
  Session session(send);
  MessageReader reader;
  while (!session.has_ended()) {
    const std::optional<std::string> text = reader.next();
    if (!text) break;
    const Json message = parse_message(*text);
    if (message.value("type", "") == "request") session.handle(message);
  }
  return 0;
}

}  // namespace warpschool::debug
