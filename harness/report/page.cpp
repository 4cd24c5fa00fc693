// The verdict as a web page: the files in page/, with the verdict and its trace set in as JSON.
//
// The page's scripts do all the drawing, and treat every string as text. What is decided here is
// what fits: each part of the data has a share of the page, and the blocks get what is left.
#include <algorithm>
#include <set>
#include <tuple>

#include "os/error.h"
#include "report/pictures.h"
#include "report/report.h"
#include "report/wording/wording.h"

namespace warpschool {
namespace {

constexpr std::size_t kFindingsBytes = 200'000;
constexpr std::size_t kSourcesBytes = 400'000;
constexpr std::size_t kOtherFactsBytes = 400'000;
constexpr std::size_t kLongestText = 16'384;
constexpr std::size_t kLongestLine = 400;
constexpr std::size_t kMostCases = 100;
constexpr int kLinesAround = 8;

// In the order in which they need one another.
constexpr const char* kScripts[] = {"dom.js",     "trace.js", "source.js",  "memory.js",
                                    "request.js", "race.js",  "streams.js", "app.js"};

// With no `<`, nothing in the string can end the element that holds it.
std::string json_text(std::string_view text, std::size_t longest = kLongestText) {
  std::string json = "\"";
  for (const char c : printable(text.substr(0, longest))) {
    if (c == '"' || c == '\\') {
      json += {'\\', c};
    } else if (c == '<' || c == '\n' || c == '\t') {
      json += fmt::format("\\u{:04x}", static_cast<int>(c));
    } else {
      json += c;
    }
  }
  return json + (text.size() > longest ? "\\u2026\"" : "\"");
}

std::string json_list(const Strings& items) { return "[" + join(items, ",") + "]"; }

std::string fact_json(const Fact& fact) {
  std::string json = "{\"kind\":" + json_text(fact.kind);
  for (const auto& [name, number] : fact.numbers)
    json += fmt::format(",{}:{}", json_text(name), number);
  for (const auto& [name, word] : fact.words) json += "," + json_text(name) + ":" + json_text(word);
  if (fact.site.line > 0) {
    json += fmt::format(",\"file\":{},\"line\":{}", json_text(fact.site.file), fact.site.line);
  }
  if (fact.list.empty()) return json + "}";
  json += ",\"list\":[";
  for (const std::int64_t number : fact.list) json += std::to_string(number) + ",";
  json.back() = ']';
  return json + "}";
}

std::string finding_json(const Diagnosis& finding, const Verdict& verdict) {
  Strings sites;
  for (const Site& site : finding.sites) {
    sites.push_back(fmt::format(R"({{"file":{},"line":{},"role":{}}})", json_text(site.file),
                                site.line, json_text(site.role)));
  }
  const Wording words = wording_of(finding);
  Strings remarks;
  for (const Remark& remark : words.remarks) {
    remarks.push_back(json_list({json_text(remark.kind), json_text(remark.text)}));
  }
  const bool has_map = !finding.figure.empty() && finding.figure.back().kind == "map";
  return fmt::format(
      R"({{"id":{},"severity":"{}","message":{},"label":{},"case":{},"sites":{},"remarks":{},)"
      R"("picture":{},"map":{}}})",
      json_text(name_of(finding.id)), severity_name(finding.severity), json_text(words.message),
      json_text(words.label), json_text(finding.case_name), json_list(sites), json_list(remarks),
      json_text(has_map ? "" : picture_text(finding, verdict, Palette(false))),
      has_map ? fact_json(finding.figure.back()) : "null");
}

// Takes items for as long as they fit.
class Share {
 public:
  explicit Share(std::size_t bytes) : left_(bytes) {}

  bool take(const std::string& item) {
    const bool fits = item.size() < left_;
    if (fits) left_ -= item.size() + 1;
    is_short_ |= !fits;
    return fits;
  }
  bool is_short() const { return is_short_; }

 private:
  std::size_t left_;
  bool is_short_ = false;
};

std::string findings_json(const Verdict& verdict) {
  Share share(kFindingsBytes);
  Strings findings;
  for (const Diagnosis& finding : verdict.findings) {
    std::string json = finding_json(finding, verdict);
    if (share.take(json)) findings.push_back(std::move(json));
  }
  return fmt::format(R"("findings":{},"findings_left_out":{})", json_list(findings),
                     verdict.findings.size() - findings.size());
}

// Lines near findings are taken first, then those near the trace, then the rest.
std::string sources_json(const Verdict& verdict) {
  std::map<std::string, Strings> lines;
  std::map<std::string, std::map<int, std::string>> kept;
  for (const auto& [name, text] : verdict.sources) {
    lines[name] = split(
        replace_all(text.substr(text.starts_with("\xef\xbb\xbf") ? 3 : 0), "\r\n", "\n"), '\n');
  }
  Share share(kSourcesBytes);
  const auto keep = [&](const std::string& file, int first, int last) {
    const auto text = lines.find(file);
    if (text == lines.end() || (!kept.contains(file) && !share.take(json_text(file) + "{:},")))
      return;
    std::map<int, std::string>& chosen = kept[file];
    last = std::min(last, static_cast<int>(text->second.size()));
    for (int line = std::max(first, 1); line <= last && !share.is_short(); ++line) {
      if (chosen.contains(line)) continue;
      std::string json =
          fmt::format("\"{}\":{}", line, json_text(text->second[line - 1], kLongestLine));
      if (share.take(json)) chosen[line] = std::move(json);
    }
  };
  const auto keep_around = [&](const Site& site) {
    keep(site.file, site.line - kLinesAround,
         std::min(site.line, INT32_MAX - kLinesAround) + kLinesAround);
  };
  for (const Diagnosis& finding : verdict.findings)
    std::ranges::for_each(finding.sites, keep_around);
  for (const Fact& fact : verdict.trace) keep_around(fact.site);
  for (const auto& [name, text] : lines) keep(name, 1, INT32_MAX);
  Strings files;
  for (const auto& [name, chosen] : kept) {
    Strings entries;
    for (const auto& [line, json] : chosen) entries.push_back(json);
    files.push_back(fmt::format("[{},{{{}}}]", json_text(name), join(entries, ",")));
  }
  return fmt::format(R"("sources":{},"sources_are_cut":{})", json_list(files), share.is_short());
}

// Blocks with a finding come first. After them each launch gets a block in turn: its first, its
// last, and then the others in order.
std::string trace_json(const Facts& trace, std::size_t bytes) {
  using Rank = std::tuple<bool, std::int64_t, std::size_t>;
  Strings kept(trace.size());
  std::set<Rank> blocks;
  Share others(kOtherFactsBytes);
  for (const bool is_timeline : {false, true}) {
    for (std::size_t i = 0; i < trace.size(); ++i) {
      const Fact& fact = trace[i];
      if (is_timeline != (fact.kind == "operation" || fact.kind == "wait")) continue;
      if (fact.kind == "block") {
        const std::int64_t turn = std::min<std::int64_t>(
            2 * fact.number("block"), fact.number("is_last") != 0 ? 1 : 2 * kLargestInFact);
        blocks.emplace(fact.number("has_finding") == 0, turn, i);
      } else if (std::string json = fact_json(fact); !others.is_short() && others.take(json)) {
        bytes -= std::min(bytes, json.size() + 1);
        kept[i] = std::move(json);
      }
    }
  }
  Share rest(bytes);
  for (const auto& [is_plain, turn, i] : blocks) {
    if (std::string json = fact_json(trace[i]); rest.take(json)) kept[i] = std::move(json);
  }
  std::erase(kept, "");
  return fmt::format(R"("trace":{},"trace_is_cut":{})", json_list(kept), others.is_short());
}

std::string summary_json(const Verdict& verdict) {
  Strings cases;
  for (const CaseVerdict& each : verdict.cases) {
    if (cases.size() == kMostCases) break;
    cases.push_back(
        fmt::format(R"({{"name":{},"passed":{}}})", json_text(each.name, 100), each.passed));
  }
  std::string lesson = "null";
  if (verdict.lesson) {
    // A seed may be too large for one of JavaScript's numbers.
    lesson = fmt::format(R"({{"number":{},"title":{},"seed":"{}"}})", verdict.lesson->number,
                         json_text(verdict.lesson->title, kLongestLine), verdict.lesson->seed);
  }
  return fmt::format(R"("verdict":"{}","lesson":{},"gpu":{},"cases":{},"output":{})",
                     result_name(verdict.result), lesson,
                     json_text(verdict.device.gpu ? verdict.device.gpu->name : ""),
                     json_list(cases), json_text(verdict.output));
}

}  // namespace

std::string to_html(const Verdict& verdict, const fs::path& parts) {
  constexpr std::size_t kPunctuation = 100;
  std::string scripts;
  for (const char* script : kScripts) scripts += read_file(parts / script);
  std::string page =
      replace_all(read_file(parts / "page.html"), "@STYLE@", read_file(parts / "page.css"));
  page = replace_all(std::move(page), "@SCRIPTS@", scripts);
  const std::string data =
      join({summary_json(verdict), findings_json(verdict), sources_json(verdict)}, ",");
  const std::size_t room = kMostPageBytes - page.size() - data.size() - kPunctuation;
  return replace_all(std::move(page), "@DATA@",
                     "{" + data + "," + trace_json(verdict.trace, room) + "}");
}

}  // namespace warpschool
