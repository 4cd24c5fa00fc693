// All return addresses of a run go to addr2line in one call.
#include "runner/sites.h"

#include <algorithm>
#include <cstdlib>
#include <map>

#include "os/error.h"
#include "os/pattern.h"
#include "toolchain/confinement.h"

namespace warpschool {
namespace {

// Bounds the command line, whatever the child sent.
constexpr std::size_t kMaxAddresses = 8192;

struct Frame {
  std::string function;
  std::string file;
  int line = 0;
};

// Several frames for an address in inlined code, innermost first.
using Frames = std::map<std::uint64_t, std::vector<Frame>>;

// Each address is followed by pairs of lines: a function, then `file:line`.
void read_frames(const std::string& listing, Frames& frames) {
  const Strings lines = split(listing, '\n');
  std::uint64_t address = 0;
  for (std::size_t i = 0; i + 1 < lines.size(); ++i) {
    if (lines[i].starts_with("0x")) {
      address = std::strtoull(lines[i].c_str(), nullptr, 16) + 1;
      continue;
    }
    const std::string& function = lines[i];
    const std::string& place = lines[++i];
    const std::size_t colon = place.rfind(':');
    if (colon == std::string::npos) continue;
    frames[address].push_back({function, place.substr(0, colon),
                               static_cast<int>(std::strtol(&place[colon + 1], nullptr, 10))});
  }
}

Frames look_up(const Toolchain& toolchain, const std::vector<const Site*>& sites,
               const fs::path& program) {
  Frames frames;
  Strings arguments = {"addr2line", "--addresses", "--functions", "--inlines", "-e", program};
  for (const Site* site : sites) {
    for (const std::uint64_t address : site->host_frames) {
      if (frames.size() == kMaxAddresses || !frames.try_emplace(address).second) continue;
      // A return address may already belong to the line after the call.
      arguments.push_back(fmt::format("{:#x}", address - 1));
    }
  }
  Command command{.arguments = arguments};
  confine(toolchain, command, program.parent_path());
  if (!frames.empty()) read_frames(run_process(command).output, frames);
  return frames;
}

struct Place {
  const UserFile* file;
  int line;
};

// The user's frames of one site, innermost first.
std::vector<Place> places_of(const Site& site, Frames& frames, UserFiles& files) {
  std::vector<Place> places;
  const auto add = [&](const std::string& path, int line) {
    const UserFile* file = line > 0 ? files.find(path) : nullptr;
    const bool repeats =
        !places.empty() && places.back().file == file && places.back().line == line;
    if (file != nullptr && !repeats) places.push_back({file, line});
  };
  add(site.file, site.line);
  bool called_a_stub = false;
  for (const std::uint64_t address : site.host_frames) {
    for (const Frame& frame : frames[address]) {
      // nvcc launches through a stub, called by a wrapper that claims the kernel's own line.
      const bool is_stub = contains(frame.function, "__device_stub_");
      if (!is_stub && !called_a_stub) add(frame.file, frame.line);
      called_a_stub = is_stub;
    }
  }
  return places;
}

ResolvedSite resolved_at(const std::vector<Place>& places) {
  if (places.empty()) return {};
  const auto& [file, line] = places.front();
  return {file->name, line, 0, allocated_name(line_of(file->text, line)).value_or("")};
}

void resolve(Diagnosis& finding, Frames& frames, UserFiles& files) {
  const std::vector<Site> reported = std::exchange(finding.sites, {});
  const auto add = [&](const Site& site) {
    const auto same_line = [&](const Site& known) {
      return known.file == site.file && known.line == site.line;
    };
    if (std::ranges::none_of(finding.sites, same_line)) finding.sites.push_back(site);
  };
  std::vector<Site> callers;
  for (const Site& site : reported) {
    const std::vector<Place> places = places_of(site, frames, files);
    if (!places.empty()) add({site.role, places[0].file->name, places[0].line, site.column});
    // Where a destructor frees, only its caller tells one free from another.
    const bool frees = site.role == "free" && places.size() > 1;
    if (places.size() > 1) {
      const Site caller{"caller", places[1].file->name, places[1].line};
      frees ? add(caller) : callers.push_back(caller);
    }
    ResolvedSite& resolved = finding.resolved.emplace_back(resolved_at(places));
    if (frees && places[1].file == places[0].file) resolved.called_from = places[1].line;
  }
  for (const Site& caller : callers) add(caller);
  if (finding.sites.size() > kMaxSites) finding.sites.resize(kMaxSites);
}

// Calls `visit` on each `Wanted` in the findings' diagrams and in the trace.
template <class Wanted, class Visit>
void for_each_drawn(Run& run, const Visit& visit) {
  for (Diagnosis& finding : run.findings) for_each_within<Wanted>(finding.diagram, visit);
  for_each_within<Wanted>(run.trace, visit);
}

void resolve_drawn(Run& run, const std::vector<Site*>& sites, Frames& frames, UserFiles& files) {
  // A long trace has few distinct sites.
  std::map<std::tuple<std::string, int, std::vector<std::uint64_t>>, ResolvedSite> known;
  const auto resolved = [&](const Site& site) -> const ResolvedSite& {
    const auto [entry, is_new] = known.try_emplace({site.file, site.line, site.host_frames});
    if (is_new) entry->second = resolved_at(places_of(site, frames, files));
    return entry->second;
  };
  for_each_drawn<diagram::Memory>(run, [&](diagram::Memory& memory) {
    if (memory.name.empty()) memory.name = resolved(memory.made_at).allocated_name;
  });
  for (Site* site : sites) *site = {.file = resolved(*site).file, .line = resolved(*site).line};
}

void resolve_prediction(Prediction& prediction, UserFiles& files) {
  const auto resolve = [&](auto& placed) {
    const UserFile* file = placed.line > 0 ? files.find(placed.file) : nullptr;
    placed.file = file == nullptr ? "" : file->name;
    if (file == nullptr) placed.line = 0;
  };
  std::ranges::for_each(prediction.advice, resolve);
  std::map<std::pair<std::string, int>, LineCost> sums;
  for (LineCost& line : prediction.lines) {
    resolve(line);
    LineCost& sum =
        sums.try_emplace({line.file, line.line}, LineCost{line.file, line.line}).first->second;
    sum.seconds += line.seconds;
    sum.demand.add(line.demand);
  }
  prediction.lines.clear();
  for (const auto& [place, sum] : sums) prediction.lines.push_back(sum);
}

}  // namespace

void resolve_sites(const Toolchain& toolchain, Run& run, const fs::path& program,
                   UserFiles& files) {
  std::vector<Site*> drawn;
  for_each_drawn<Site>(run, [&](Site& site) { drawn.push_back(&site); });
  std::vector<const Site*> sites;
  for (const Finding& finding : run.findings) {
    for (const Site& site : finding.sites) sites.push_back(&site);
  }
  sites.insert(sites.end(), drawn.begin(), drawn.end());
  Frames frames = look_up(toolchain, sites, program);
  for (Diagnosis& finding : run.findings) resolve(finding, frames, files);
  resolve_drawn(run, drawn, frames, files);
}

void resolve_lines(std::vector<KernelCounters>& kernels, UserFiles& files) {
  for (KernelCounters& kernel : kernels) {
    std::map<std::pair<std::string, int>, Counters> sums;
    for (const LineCounters& line : kernel.lines) {
      const UserFile* file = line.line > 0 ? files.find(line.file) : nullptr;
      Counters& sum = file == nullptr ? sums[{"", 0}] : sums[{file->name, line.line}];
      for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += line.counters[i];
    }
    kernel.lines.clear();
    for (const auto& [place, sum] : sums) kernel.lines.push_back({place.first, place.second, sum});
    if (kernel.prediction) resolve_prediction(*kernel.prediction, files);
  }
}

void resolve_lines(std::vector<OrderDigest>& digests, UserFiles& files) {
  for (OrderDigest& digest : digests) {
    Site& site = digest.site;
    const UserFile* file = site.line > 0 ? files.find(site.file) : nullptr;
    site = file == nullptr ? Site{} : Site{"", file->name, site.line, std::max(site.column, 0)};
  }
}

std::optional<std::string> allocated_name(std::string_view line) {
  constexpr std::size_t kMaxLine = 400;
  static const std::string kName = R"(([A-Za-z_](?:[\w.]|->|\[\w+\])*))";
  static const std::string kCast = R"((?:\([\w\s:]+[\s*]+\)\s*|\w+_cast<[^>]*>\(\s*)?)";
  static const Pattern kByAddress(R"(cuda\w*[Aa]lloc\w*(?:<[^>]*>)?\s*\(\s*)" + kCast +
                                  R"(\(?&\s*\(?)" + kName + R"([\s)]*,)");
  static const Pattern kByAssignment(kName + R"(\s*=\s*)" + kCast +
                                     R"((?:new\b|(?:std::)?[mc]alloc\b))");
  line = line.substr(0, kMaxLine);
  const Pattern& pattern = contains(line, "cuda") ? kByAddress : kByAssignment;
  const std::optional<Match> match = pattern.search(line);
  // With two allocations on one line, there is no telling which is meant.
  if (!match || pattern.search(line.substr(match->offset + match->groups[0].size()))) {
    return std::nullopt;
  }
  return match->groups[1];
}

}  // namespace warpschool
