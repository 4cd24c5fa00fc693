// A recording that has been read and checked, with the indexes that make any step quick.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "debug/constants.h"
#include "debug/history.h"
#include "debug/type_table.h"

namespace warpschool::debug {

inline constexpr unsigned kLanes = 32;
inline constexpr Moment kEndOfTime = ~Moment{0};

struct Thread {
  Id warp = kNone;
  unsigned lane = 0;

  bool operator==(const Thread&) const = default;
  [[nodiscard]] bool is_in(Lanes lanes) const { return (lanes >> lane & 1U) != 0; }
};

struct TimedStep : Step {
  Moment moment = 0;
  unsigned level = 0;  // how many calls it is within, inlined or not
};

struct TimedWait : Wait {
  Moment moment = 0;
};

struct WarpLife : Warp {
  std::vector<Id> steps;
  std::vector<TimedWait> waits;
};

struct BlockLife : Block {
  std::map<std::uint32_t, Id> warps;  // by index
  bool has_ended = false;
};

struct BufferLife : Buffer {
  Moment allocated = 0;
  Moment released = kEndOfTime;
};

struct Replay {
  // Gives the path at which a compiled file is shown, or nothing if it is not the user's.
  using PathFinder = std::function<std::string(const std::string&)>;

  // Throws an Error if the bytes are no recording. Their end may be missing.
  Replay(std::string_view bytes, const PathFinder& find_path);

  [[nodiscard]] const BlockLife& block_of(Thread thread) const {
    return blocks[warps[thread.warp].block];
  }
  [[nodiscard]] const Launch& launch_of(Thread thread) const {
    return launches[block_of(thread).launch];
  }
  [[nodiscard]] unsigned index_in_block(Thread thread) const {
    return warps[thread.warp].index * kLanes + thread.lane;
  }
  [[nodiscard]] Dim position_in_block(Thread thread) const {
    return launch_of(thread).threads.position_of(index_in_block(thread));
  }
  [[nodiscard]] Line line_of(Id step) const { return points[steps[step].point].line; }
  [[nodiscard]] bool has_source(Line line) const {
    return line.file < files.size() && !files[line.file].path.empty();
  }

  using StepTest = std::function<bool(const TimedStep&)>;
  // The thread's first step at `from` or later, and its last before `until`, that passes the test.
  [[nodiscard]] std::optional<Id> next_step(Thread thread, Moment from,
                                            const StepTest& test = {}) const;
  [[nodiscard]] std::optional<Id> last_step(Thread thread, Moment until,
                                            const StepTest& test = {}) const;
  // Null if it has none from that moment on.
  [[nodiscard]] const TimedWait* next_wait(Thread thread, Moment from,
                                           bool only_barriers = false) const;
  // The allocation that has this address at that moment, or null.
  [[nodiscard]] const BufferLife* buffer_at(std::uint64_t address, Moment now) const;

  std::vector<File> files;
  std::map<std::string, FileConstants> constants;  // by path, from the sources
  mutable TypeTable types;
  std::vector<Scope> scopes;
  std::vector<Point> points;
  std::vector<Launch> launches;
  std::vector<BlockLife> blocks;
  std::vector<WarpLife> warps;
  std::vector<Activation> activations;
  std::vector<TimedStep> steps;  // only those that have a source
  std::vector<BufferLife> buffers;
  std::multimap<std::uint64_t, Id> buffers_by_address;
  std::vector<Mark> marks;
  History history;
  bool is_cut_short = false;
};

}  // namespace warpschool::debug
