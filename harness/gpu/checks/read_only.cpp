// Finds memory that a kernel writes, and also reaches in a way that promises that it does not:
// through __ldg or a texture, or through a second argument where one of the two is __restrict__.
//
// A read that follows the write can get the old value, which is an error. One that comes first, as
// in a kernel that is run in place, breaks the promise and is seldom harmed, so it is a warning.
#include <map>
#include <set>

#include "gpu/checks/byte_set.h"
#include "gpu/checks/checkers.h"

namespace warpschool::sim {
namespace {

// A route to memory is one word of the arguments, or one of these.
constexpr unsigned kReadOnlyRoute = ArgumentSet::kWords;
constexpr unsigned kAnyRoute = ArgumentSet::kWords + 1;

struct RouteUse {
  ByteSet read;
  ByteSet written;
  SiteId read_at = 0;
  SiteId written_at = 0;
};

// Kept with a grid.
struct Routes {
  std::map<const Allocation*, Mask> aliases;  // the arguments into each, where there are several
  std::map<std::pair<const Allocation*, unsigned>, RouteUse> uses;
  std::set<std::tuple<unsigned, unsigned, bool>> reported;
  bool are_watched = false;
};

std::uint64_t argument_number(const Launch& launch, unsigned word) {
  const ParameterLayout layout = parameter_layout(*launch.kernel->syntax);
  return std::ranges::upper_bound(layout.offsets, word * sizeof(Address)) - layout.offsets.begin();
}

class ReadOnlyChecker : public Recorder {
 public:
  explicit ReadOnlyChecker(Findings& findings) : Recorder(findings) { is_listening = false; }

  void on_grid_start(const Grid& grid) override {
    std::map<const Allocation*, Mask> aliases;
    const std::size_t words = grid.launch->arguments.size() / sizeof(Address);
    for (unsigned word = 0; word < std::min<std::size_t>(words, ArgumentSet::kWords); ++word) {
      const Allocation* allocation = grid.machine->memory.find(grid.launch->argument_word(word));
      if (allocation != nullptr && grid.may_write(*allocation)) aliases[allocation] |= bit(word);
    }
    std::erase_if(aliases, [](const auto& entry) { return std::has_single_bit(entry.second); });
    if ((aliases.empty() && !grid.facts().reads_read_only) ||
        grid.launch->kernel->code->source == SourceKind::kAlgorithms)
      return;
    grid.attachments.get<Routes>() = {.aliases = std::move(aliases), .are_watched = true};
    is_listening = ++watched_grids_ > 0;
  }

  void on_grid_end(const Grid& grid) override {
    if (is_listening && grid.attachments.get<Routes>().are_watched)
      is_listening = --watched_grids_ > 0;
  }

  [[nodiscard]] bool watches(Allocation::Kind kind) const override {
    return kind < Allocation::kParameters;
  }

  void on_access(const Access& access) override {
    const Grid& grid = access.place.grid();
    auto& routes = grid.attachments.get<Routes>();
    if (!routes.are_watched || !grid.may_write(*access.allocation) || access.place.trusted())
      return;
    if (access.ordering.is_read_only) {
      follow(routes, access, kReadOnlyRoute, kAnyRoute);
    } else if (access.writes() && grid.facts().reads_read_only) {
      follow(routes, access, kAnyRoute, kReadOnlyRoute);
    }
    const auto* arguments = std::get_if<ArgumentSet>(&access.place.instruction->form);
    const auto aliases = routes.aliases.find(access.allocation);
    if (arguments == nullptr || !arguments->is_known() || aliases == routes.aliases.end()) return;
    const Mask own = arguments->bits & aliases->second;
    for (const unsigned other : each(std::has_single_bit(own) ? aliases->second & ~own : 0))
      follow(routes, access, first_lane(own), other);
  }

 private:
  // Enters an access by one route, and holds it against those by another.
  void follow(Routes& routes, const Access& access, unsigned route, unsigned other_route) {
    RouteUse& own = routes.uses[{access.allocation, route}];
    const RouteUse& other = routes.uses[{access.allocation, other_route}];
    (access.writes() ? own.written_at : own.read_at) = access.place.site();
    bool meets_read = false;
    bool meets_write = false;
    access.for_each_run([&](std::uint64_t offset, std::uint64_t size) {
      (access.writes() ? own.written : own.read).insert(offset, size);
      meets_read |= access.writes() && other.read.overlaps(offset, size);
      meets_write |= other.written.overlaps(offset, size);
    });
    const bool is_stale = meets_write && access.kind != AccessKind::kStore;
    if ((!meets_read && !meets_write) ||
        !routes.reported.emplace(route, other_route, is_stale).second)
      return;
    findings_.add(
        FindingId::kRestrictAlias, access.place.with(bit(first_lane(access.place.lanes))),
        mix_bits(route * 64 + other_route) + (is_stale ? 1 : 0), [&](FindingBuilder& builder) {
          builder.finding.severity = is_stale ? Severity::kError : Severity::kWarning;
          builder.at(access.place.site(), "access");
          evidence::ReadOnlyWritten found{
              builder.at(meets_write ? other.written_at : other.read_at, "other access"),
              builder.about(*access.allocation), is_stale};
          if (route >= kReadOnlyRoute) return found;
          const Launch& launch = *access.place.grid().launch;
          found.kernel = plain_name(launch.kernel->syntax->name);
          found.declared_at = builder.at(launch.kernel->code->site, "declaration");
          found.written_argument = argument_number(launch, is_stale ? other_route : route);
          found.other_argument = argument_number(launch, is_stale ? route : other_route);
          return found;
        });
  }

  std::size_t watched_grids_ = 0;
};

}  // namespace

Checker make_read_only_checker(Findings& findings) {
  return std::make_unique<ReadOnlyChecker>(findings);
}

}  // namespace warpschool::sim
