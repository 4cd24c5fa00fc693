// The roofline is that of Williams, Waterman and Patterson (2009), on logarithmic axes.
#include "report/profile_charts.h"

#include <cmath>

#include "os/error.h"
#include "report/markup.h"
#include "report/profile_words.h"

namespace warpschool {
namespace {

constexpr double kChartWidth = 900;

std::string svg(double height, const std::string& label, const std::string& shapes) {
  return fmt::format(R"(<svg viewBox="0 0 {} {}" role="img" aria-label="{}">{}</svg>)", kChartWidth,
                     height, label, shapes);
}

std::string svg_text(double x, double y, const std::string& text, const char* style = "middle") {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" class="{}">{}</text>)", x, y, style,
                     markup_escaped(text));
}

std::string svg_line(double x1, double y1, double x2, double y2, const char* style,
                     double width = 1) {
  return fmt::format(
      R"(<line x1="{:.1f}" y1="{:.1f}" x2="{:.1f}" y2="{:.1f}" class="{}" stroke-width="{:.1f}"/>)",
      x1, y1, x2, y2, style, width);
}

std::string svg_box(double x, double y, double width, double height, const std::string& style,
                    const std::string& title) {
  return fmt::format(
      R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{}" class="{}"><title>{}</title></rect>)",
      x, y, width, height, style, markup_escaped(title));
}

// Maps powers of ten from `low` to `high` onto pixels. What lies outside is put at the edge.
struct LogAxis {
  int low;
  int high;
  double first_pixel;
  double last_pixel;

  [[nodiscard]] double at(double value) const {
    const double share = (std::log10(value) - low) / (high - low);
    return first_pixel + std::clamp(share, 0.0, 1.0) * (last_pixel - first_pixel);
  }
};

}  // namespace

std::string roofline_chart(const Verdict& verdict) {
  constexpr double kHeight = 380;
  constexpr std::size_t kMostPoints = 12;
  constexpr LogAxis kIntensity{-2, 4, 80, kChartWidth - 20};
  constexpr LogAxis kRate{9, 15, kHeight - 50, 15};
  const Card& card = verdict.profile->card.card;
  std::string points;
  std::map<double, bool> roofs;  // and whether each is the tensor cores'
  std::size_t count = 0;
  for (const KernelCounters* kernel : longest_first(verdict.kernels)) {
    const Demand& demand = kernel->prediction->demand;
    if (demand[Quantity::kFlops] <= 0 || count++ >= kMostPoints) continue;
    roofs[peak_flops(demand, card)] = demand[Quantity::kTensorWork] > 0;
    const double x =
        kIntensity.at(demand[Quantity::kFlops] / std::max(demand[Quantity::kDramBytes], 1.0));
    const double y = kRate.at(demand[Quantity::kFlops] / kernel->prediction->seconds);
    const bool is_right = x > kChartWidth * 3 / 4;
    points += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="5"/>)", x, y) +
              svg_text(x + (is_right ? -9 : 9), y + 14, kernel->name, is_right ? "end" : "start");
  }
  if (points.empty()) return "";

  std::string shapes;
  for (int power = kIntensity.low; power <= kIntensity.high; ++power) {
    const double x = kIntensity.at(std::pow(10, power));
    shapes += svg_line(x, kRate.first_pixel, x, kRate.last_pixel, "grid") +
              svg_text(x, kRate.first_pixel + 18, fmt::format("{:g}", std::pow(10, power)));
  }
  for (int power = kRate.low; power <= kRate.high; ++power) {
    const double y = kRate.at(std::pow(10, power));
    shapes += svg_line(kIntensity.first_pixel, y, kIntensity.last_pixel, y, "grid") +
              svg_text(kIntensity.first_pixel - 8, y + 4,
                       fmt::format("{:g} T", std::pow(10, power - 12)), "end");
  }
  shapes +=
      svg_text(kChartWidth / 2, kHeight - 8,
               "Operations for each byte of DRAM traffic (across), and operations a second (up)");
  const double bandwidth = card.speeds[Speed::kDramPeak] * 1e9;
  const double least = std::pow(10, kIntensity.low);
  for (const auto& [peak, is_tensor] : roofs) {
    const double ridge = kIntensity.at(peak / bandwidth);
    const double y = kRate.at(peak);
    shapes += svg_line(kIntensity.at(least), kRate.at(least * bandwidth), ridge, y, "roof", 2) +
              svg_line(ridge, y, kIntensity.last_pixel, y, "roof", 2) +
              svg_text(kIntensity.last_pixel - 4, y - 6,
                       fmt::format("{}: {:.3g} TFLOP/s", is_tensor ? "tensor cores" : "arithmetic",
                                   peak / 1e12),
                       "end");
  }
  shapes += svg_text(kIntensity.at(0.3) - 10, kRate.at(0.3 * bandwidth) - 6,
                     "DRAM: " + size_text(bandwidth) + "/s", "end");
  return svg(kHeight, "Roofline", shapes + points);
}

std::string traffic_chart(const Prediction& prediction) {
  constexpr double kBoxWidth = 110;
  constexpr double kBoxHeight = 44;
  constexpr double kStep = (kChartWidth - kBoxWidth) / 4;
  constexpr double kTop = 30;
  constexpr double kPassBytes = 128;
  constexpr double kSectorBytes = 32;
  const Demand& demand = prediction.demand;
  const std::array levels = {"Shared memory", "Threads", "L1", "L2", "DRAM"};
  const std::array bytes = {
      demand[Quantity::kSharedPasses] * kPassBytes,
      demand[Quantity::kSectors] * kSectorBytes + demand[Quantity::kLocalPasses] * kPassBytes,
      demand[Quantity::kL2Bytes], demand[Quantity::kDramBytes]};
  const double most = std::max(std::ranges::max(bytes), 1.0);
  std::string shapes;
  for (std::size_t i = 0; i < levels.size(); ++i) {
    const double x = static_cast<double>(i) * kStep;
    const double middle = kTop + kBoxHeight / 2;
    shapes += svg_box(x, kTop, kBoxWidth, kBoxHeight, "level", levels[i]) +
              svg_text(x + kBoxWidth / 2, middle + 4, levels[i]);
    if (i == bytes.size()) break;
    const double between = x + (kStep + kBoxWidth) / 2;
    shapes +=
        svg_line(x + kBoxWidth, middle, x + kStep, middle, "flow", 1 + 30 * bytes[i] / most) +
        svg_text(between, kTop - 8, size_text(bytes[i])) +
        svg_text(between, kTop + kBoxHeight + 16, size_text(bytes[i] / prediction.seconds) + "/s");
  }
  return svg(100, "Traffic between the levels of memory", shapes);
}

std::string timeline_chart(const std::vector<Span>& timeline) {
  constexpr double kLeft = 80;
  constexpr double kRowHeight = 30;
  constexpr double kLetterWidth = 7.5;
  constexpr std::size_t kMostRows = 32;
  constexpr std::array kStyles = {"kernel", "upload", "download", "within"};
  if (timeline.empty()) return "";
  const double start = std::ranges::min(timeline, {}, &Span::start).start;
  const double length = std::max(std::ranges::max(timeline, {}, &Span::end).end - start, 1e-9);
  const double scale = (kChartWidth - kLeft - 1) / length;
  std::map<std::uint64_t, double> rows;
  std::string shapes;
  for (const Span& span : timeline) {
    if (!rows.contains(span.stream)) {
      if (rows.size() == kMostRows) continue;
      const double top = kRowHeight * static_cast<double>(rows.size());
      shapes += svg_text(0, top + 17, fmt::format("Stream {}", rows.size() + 1), "start");
      rows[span.stream] = top;
    }
    const double x = kLeft + (span.start - start) * scale;
    const double width = std::max(1.0, (span.end - span.start) * scale);
    shapes += svg_box(x, rows[span.stream], width, kRowHeight - 5, kStyles.at(span.kind),
                      span.name + ": " + duration_text(span.end - span.start));
    if (width > kLetterWidth * static_cast<double>(span.name.size()))
      shapes += svg_text(x + width / 2, rows[span.stream] + 17, span.name);
  }
  const double bottom = kRowHeight * static_cast<double>(rows.size());
  shapes += svg_line(kLeft, bottom, kChartWidth, bottom, "grid") +
            svg_text(kLeft, bottom + 16, "0", "start") +
            svg_text(kChartWidth, bottom + 16, duration_text(length), "end");
  return svg(bottom + 22, "Timeline of the streams", shapes);
}

}  // namespace warpschool
