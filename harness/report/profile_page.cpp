// A profile as one web page. It has no script, and every text from the program is escaped.
#include "os/error.h"
#include "report/markup.h"
#include "report/profile_charts.h"
#include "report/profile_words.h"
#include "report/report.h"
#include "report/wording/wording.h"

namespace warpschool {
namespace {

std::string element(const char* tag, const std::string& text, const char* style = "") {
  return fmt::format("<{0} class=\"{1}\">{2}</{0}>\n", tag, style, markup_escaped(text));
}

std::string bar(double share) {
  return fmt::format(R"(<span class="bar" style="width:{:.0f}%"></span>)",
                     100 * std::clamp(share, 0.0, 1.0));
}

std::string bar_row(const std::string& label, double seconds, double most) {
  return "<tr>" + element("th", label) + element("td", duration_text(seconds), "figure") +
         "<td class=\"wide\">" + bar(seconds / most) + "</td></tr>\n";
}

std::string titled(const char* title, const std::string& note, const std::string& body) {
  if (body.empty()) return "";
  return "<section>" + element("h2", title) + element("p", note, "quiet") + body + "</section>\n";
}

std::string comparison_section(const Verdict& verdict) {
  const std::string sentence = comparison_sentence(verdict);
  if (sentence.empty()) return "";
  const double most =
      std::max(predicted_seconds(verdict.kernels), predicted_seconds(verdict.reference_kernels));
  std::string rows;
  for (const auto& [whose, kernels] :
       {std::pair(std::string("this"), &verdict.kernels),
        {verdict.profile->compared_with, &verdict.reference_kernels}}) {
    for (const KernelCounters* kernel : longest_first(*kernels)) {
      rows += bar_row(fmt::format("{}: {} ({})", whose, kernel->name,
                                  limiter_text(kernel->prediction->limiter)),
                      kernel->prediction->seconds, most);
    }
  }
  return titled("Comparison", sentence, "<table>" + rows + "</table>");
}

std::string code_column(const char* title, const Strings& lines) {
  constexpr std::size_t kMostLines = 24;
  if (lines.empty()) return "";
  Strings shown(lines.begin(),
                lines.begin() + std::min<std::ptrdiff_t>(std::ssize(lines), kMostLines));
  if (lines.size() > kMostLines)
    shown.push_back(fmt::format("(and {} more)", lines.size() - kMostLines));
  return "<div>" + element("h4", title) + element("pre", join(shown, "\n")) + "</div>";
}

// The costliest line starts open.
std::string source_table(const Verdict& verdict, const KernelCounters& kernel) {
  constexpr std::size_t kLongestSource = 200;
  const Prediction& prediction = *kernel.prediction;
  const Listing& listing = verdict.profile->listing;
  const std::vector<LineCost> costliest = costliest_lines(prediction);
  std::string html;
  for (const LineCost& line : prediction.lines) {
    const auto source = verdict.sources.find(line.file);
    const std::string_view code =
        source == verdict.sources.end() ? "(library code)" : line_of(source->second, line.line);
    const double share = line.seconds / prediction.seconds;
    const std::string place =
        verdict.sources.size() == 1
            ? std::to_string(line.line)
            : fmt::format("{}:{}", fs::path(line.file).filename().string(), line.line);
    const bool is_open =
        !costliest.empty() && costliest[0].line == line.line && costliest[0].file == line.file;
    html += fmt::format("<details{}><summary><span class=\"share\">{}</span>",
                        is_open ? " open" : "", bar(share)) +
            element("span", fmt::format("{:.0f}%", 100 * share), "figure") +
            element("span", place, "figure quiet") +
            element("code", std::string(code.substr(0, kLongestSource))) + "</summary>" +
            element("p", join(line_counts(line.demand), "; "), "quiet");
    const auto found = listing.lines.find({kernel.symbol, line.file, line.line});
    if (found != listing.lines.end()) {
      html += "<div class=\"columns\">" + code_column("PTX", found->second.ptx) +
              code_column("Machine code", found->second.machine_code) + "</div>";
    }
    html += "</details>\n";
  }
  if (listing.has_machine_code) return html;
  return html +
         element("p", "Machine code is shown where the toolkit's nvdisasm is installed.", "quiet");
}

std::string advice_list(const Prediction& prediction) {
  if (prediction.advice.empty())
    return element("p", "The model knows of nothing that would gain a tenth.");
  std::string items;
  for (const Advice& advice : prediction.advice) {
    const AdviceWords words = advice_words(advice, prediction);
    items +=
        "<li>" +
        element("strong", fmt::format("{}, line {}.", gain_text(advice, prediction), advice.line)) +
        markup_escaped(fmt::format("{} See lesson {}.", words.text, words.lesson)) + "</li>";
  }
  return "<ol>" + items + "</ol>";
}

std::string kernel_section(const Verdict& verdict, const KernelCounters& kernel) {
  const Prediction& prediction = *kernel.prediction;
  const Card& card = verdict.profile->card.card;
  std::string html = element("h2", fmt::format("{}: {} predicted, limited by {}", kernel.name,
                                               duration_text(prediction.seconds),
                                               limiter_text(prediction.limiter))) +
                     element("p", limiter_meaning(prediction, card));
  if (const std::string measured = measured_text(verdict, kernel); !measured.empty())
    html += element("p", measured + ".");
  for (const Doubt doubt : prediction.doubts)
    html += element("p", fmt::format("Unsure: {}.", doubt_text(doubt)), "warning");
  html += "<table>";
  for (const auto& [label, value] : kernel_facts(kernel, card))
    html += "<tr>" + element("th", label) + element("td", value) + "</tr>";
  html += "</table>" + element("h3", "What to try") + advice_list(prediction) +
          element("h3", "The time that each would take alone") + "<table>";
  for (const Limiter limiter : notable_bounds(prediction))
    html += bar_row(replace_all(limiter_text(limiter), "the ", ""), prediction.bounds[limiter],
                    prediction.seconds);
  return "<section>" + html + "</table>" + element("h3", "Traffic") + traffic_chart(prediction) +
         element("h3", "Line by line") + source_table(verdict, kernel) + "</section>\n";
}

}  // namespace

std::string to_profile_html(const Verdict& verdict, const fs::path& parts) {
  const std::string title = verdict.lesson
                                ? fmt::format("Profile of lesson {}, case {}",
                                              verdict.lesson->number, verdict.counted_case)
                                : "Profile";
  std::string html =
      "<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\">"
      "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">"
      "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src "
      "'unsafe-inline'\">" +
      element("title", title) + "<style>" + read_file(parts / "profile.css") + "</style><main>" +
      element("h1", title) + element("p", card_sentence(verdict.profile->card));
  for (const Diagnosis& finding : verdict.findings)
    html += element("p", fmt::format("{}: {}", name_of(finding.id), wording_of(finding).message),
                    "warning");
  for (const std::string& sentence : caveats(verdict)) html += element("p", sentence, "quiet");
  for (const Timing& timing : verdict.timings) {
    html += element(
        "p", fmt::format("Measured on the GPU, the whole call takes {}, and the reference's {}.",
                         duration_text(timing.seconds), duration_text(timing.reference_seconds)));
  }
  html += comparison_section(verdict);
  const std::string end = titled("Roofline",
                                 "No kernel can lie above the roof. One that is far below it is "
                                 "limited by something else.",
                                 roofline_chart(verdict)) +
                          titled("Streams",
                                 "Kernels are blue, uploads green, downloads orange, and work "
                                 "within the device grey. The host's own work takes no time here.",
                                 timeline_chart(verdict.profile->timeline)) +
                          "</main></html>\n";
  constexpr std::size_t kRoomForLastWords = 100;
  for (const KernelCounters* kernel : longest_first(verdict.kernels)) {
    const std::string section = kernel_section(verdict, *kernel);
    if (html.size() + section.size() + end.size() + kRoomForLastWords > kMostPageBytes) {
      html += element("p", "The shorter kernels do not fit on this page.", "warning");
      break;
    }
    html += section;
  }
  return html + end;
}

}  // namespace warpschool
