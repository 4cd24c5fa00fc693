// Thirteen counters do not fit across a terminal, so a table has only the columns that are not
// zero, and loads and stores share one.
#include "report/speed_text.h"

#include <algorithm>

#include "os/error.h"
#include "os/unicode.h"

namespace warpschool {
namespace {

constexpr std::size_t kSourceBytes = 40;

struct CounterColumn {
  const char* space;
  const char* unit;
  Counter first;
  bool has_stores;  // which are the counter after `first`
};

constexpr CounterColumn kColumns[] = {{"global", "requests", kGlobalLoadRequests, true},
                                      {"global", "sectors", kGlobalLoadSectors, true},
                                      {"global", "waits", kGlobalLoadWaits, false},
                                      {"shared", "requests", kSharedLoadRequests, true},
                                      {"shared", "conflicts", kSharedLoadConflicts, true},
                                      {"global", "atomics", kGlobalAtomics, false},
                                      {"shared", "atomics", kSharedAtomics, false},
                                      {"local", "bytes", kLocalLoadBytes, true},
                                      {"divergent", "branches", kDivergentBranches, false}};

// Empty for zero.
std::string cell(const CounterColumn& column, const Counters& counters) {
  const std::int64_t first = counters[column.first];
  const std::int64_t stores = column.has_stores ? counters[column.first + 1] : 0;
  if (first == 0 && stores == 0) return "";
  return column.has_stores ? fmt::format("{}/{}", first, stores) : std::to_string(first);
}

std::string source_text(const Verdict& verdict, const LineCounters& line) {
  const auto source = verdict.sources.find(line.file);
  if (source == verdict.sources.end()) return "(library code)";
  std::string text = replace_all(std::string(trim(line_of(source->second, line.line))), "\t", " ");
  if (text.size() > kSourceBytes) text = text.substr(0, kSourceBytes - 3) + "...";
  if (verdict.sources.size() > 1) text = fs::path(line.file).filename().string() + ": " + text;
  return printable(text);
}

std::string table_text(const Verdict& verdict, const KernelCounters& kernel) {
  const Counters total = kernel.total();
  Strings rows = {"      ", "  line"};
  for (const LineCounters& line : kernel.lines) rows.push_back(fmt::format("{:6}", line.line));
  rows.emplace_back("   all");
  for (const CounterColumn& column : kColumns) {
    if (cell(column, total).empty()) continue;
    Strings cells = {column.space, column.unit};
    for (const LineCounters& line : kernel.lines) cells.push_back(cell(column, line.counters));
    cells.push_back(cell(column, total));
    const std::size_t width = std::ranges::max(cells, {}, &std::string::size).size();
    for (std::size_t i = 0; i < rows.size(); ++i)
      rows[i] += fmt::format("  {:>{}}", cells[i], width);
  }
  for (std::size_t i = 0; i < kernel.lines.size(); ++i) {
    rows[2 + i] += "  " + source_text(verdict, kernel.lines[i]);
  }
  return join(rows, "\n") + "\n";
}

std::int64_t sum(const CounterColumn& column, const Counters& counters) {
  return counters[column.first] + (column.has_stores ? counters[column.first + 1] : 0);
}

std::string worst_line_text(const Verdict& verdict, const CounterColumn& column) {
  const LineCounters* worst = nullptr;
  for (const KernelCounters& kernel : verdict.kernels) {
    for (const LineCounters& line : kernel.lines) {
      if (worst == nullptr || sum(column, line.counters) > sum(column, worst->counters))
        worst = &line;
    }
  }
  return worst == nullptr || worst->line == 0 ? "" : fmt::format("; line {} has most", worst->line);
}

// Far behind is twice the reference's count, and enough more of it to matter.
std::string comparison_text(const Verdict& verdict) {
  constexpr std::int64_t kLeastGap = 64;
  if (verdict.reference_kernels.empty()) return "";
  const Counters yours = total_of(verdict.kernels);
  const Counters model = total_of(verdict.reference_kernels);
  std::string text = fmt::format("\n{:<20}{:>15}{:>15}\n", "In all", "yours", "the reference");
  for (const CounterColumn& column : kColumns) {
    const std::int64_t own = sum(column, yours);
    const std::int64_t usual = sum(column, model);
    if (own == 0 && usual == 0) continue;
    text +=
        fmt::format("  {:<18}{:>15}{:>15}", fmt::format("{} {}", column.space, column.unit),
                    own == 0 ? "0" : cell(column, yours), usual == 0 ? "0" : cell(column, model));
    if (own >= 2 * usual && own - usual >= kLeastGap) {
      const double times = static_cast<double>(own) / static_cast<double>(usual);
      text += "   far behind" + (usual == 0 ? "" : fmt::format(": {:.1f} times", times)) +
              worst_line_text(verdict, column);
    }
    text += "\n";
  }
  return text;
}

std::string time_text(double seconds) {
  return seconds < 1e-3 ? fmt::format("{:.1f} µs", seconds * 1e6)
                        : fmt::format("{:.2f} ms", seconds * 1e3);
}

}  // namespace

std::string counters_text(const Verdict& verdict) {
  if (verdict.kernels.empty()) return "";
  std::string text = "Counters, as loads/stores";
  if (!verdict.counted_case.empty()) text += ", in case " + printable(verdict.counted_case);
  text += ":\n";
  for (const KernelCounters& kernel : verdict.kernels) {
    text += fmt::format("{}: {} launch{}", printable(kernel.name), kernel.launches,
                        kernel.launches == 1 ? "" : "es");
    if (kernel.registers != 0) {
      text += fmt::format(", {} registers, occupancy {}%", kernel.registers,
                          kernel.occupancy_percent());
    }
    if (kernel.spill_bytes != 0) text += fmt::format(", {} bytes spilled", kernel.spill_bytes);
    text += "\n" + (kernel.lines.empty() ? "" : table_text(verdict, kernel));
  }
  return text + comparison_text(verdict) + "\n";
}

std::string timings_text(const Verdict& verdict) {
  std::string text;
  for (const Timing& timing : verdict.timings) {
    text += fmt::format("On the GPU, case {} takes {}; the reference takes {}.\n",
                        printable(timing.case_name), time_text(timing.seconds),
                        time_text(timing.reference_seconds));
    if (timing.bytes_per_second > 0 && timing.peak_bytes_per_second > 0) {
      text += fmt::format("  {:.0f} GB/s: {:.0f}% of the peak of the card's memory\n",
                          timing.bytes_per_second / 1e9,
                          100 * timing.bytes_per_second / timing.peak_bytes_per_second);
    }
    if (timing.flops_per_second > 0 && timing.peak_flops_per_second > 0) {
      text += fmt::format("  {:.0f} GFLOP/s: {:.0f}% of the card's peak without tensor cores\n",
                          timing.flops_per_second / 1e9,
                          100 * timing.flops_per_second / timing.peak_flops_per_second);
    }
  }
  return text.empty() ? text : text + "\n";
}

}  // namespace warpschool
