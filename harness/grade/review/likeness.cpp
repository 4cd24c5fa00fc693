// An answer is a bag of statements, less the starter's. In each statement the names are numbered in
// the order of their first use (Baker, "A theory of parameterized pattern matching", 1993), so
// neither names nor layout nor the order of functions matter.
//
// Two answers are alike if nearly all of one is in the other, or if their kernels compile to the
// same instructions, and if what they share is well beyond one line for each blank. In a larger
// class it must also be too rare to have been written twice by chance.
#include "grade/review/likeness.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <map>
#include <numeric>
#include <unordered_map>

#include "course/blanks.h"
#include "grade/review/statements.h"

namespace warpschool {
namespace {

using Piece = OwnWork::Piece;
using Pieces = OwnWork::Pieces;

constexpr int kLeastPercent = 90;
// Beyond what the blanks force: about three statements.
constexpr int kLeastFreeTokens = 40;
constexpr int kTokensOfLine = 30;
// What a name, and a word of a comment, count for beside the tokens.
constexpr int kWorthOfName = 10;
constexpr int kWorthOfWord = 6;

Piece piece_of(const std::string& text, std::size_t tokens) {
  return {std::hash<std::string>()(text), static_cast<int>(tokens)};
}

Piece shape_of(const Statement& statement) {
  std::map<std::string, std::size_t> numbers;
  std::string shape;
  bool follows_dot = false;
  for (const std::string& token : statement.tokens) {
    const bool is_axis = follows_dot && is_one_of(token, {"x", "y", "z", "w"});
    if (is_name(token) && !is_reserved(token) && !is_axis) {
      shape += "$" + std::to_string(numbers.emplace(token, numbers.size()).first->second);
    } else {
      shape += token.starts_with('"') ? "\"" : token;
    }
    shape += ' ';
    follows_dot = token == ".";
  }
  return piece_of(shape, statement.tokens.size());
}

Pieces wording_of(const ExpandedSource& source) {
  constexpr std::size_t kShortestName = 5;
  constexpr std::size_t kFewestWords = 4;
  std::set<Piece> pieces;
  std::string previous;
  for (const SourceToken& token : source.code) {
    // After a type, a name is being declared, and so is the author's choice.
    const bool is_declared = is_name(previous) && !is_one_of(previous, {"return", "else", "const"});
    if (is_declared && is_name(token.text) && token.text.size() >= kShortestName &&
        !is_reserved(token.text)) {
      pieces.insert(piece_of(token.text, kWorthOfName));
    }
    previous = token.text;
  }
  for (std::string comment : source.comments) {
    // Code that was put in a comment, and a task that was left there, are nobody's own words.
    if (contains(comment, "TODO") || contains(comment, ";") || contains(comment, "=")) continue;
    for (char& c : comment) c = std::isalpha(static_cast<unsigned char>(c)) != 0 ? c : ' ';
    Strings words = split(lower_case(comment), ' ');
    std::erase(words, "");
    if (words.size() < kFewestWords) continue;
    pieces.insert(piece_of(" " + join(words, " "), kWorthOfWord * words.size()));
  }
  return {pieces.begin(), pieces.end()};
}

int tokens_in(const Pieces& pieces) {
  return std::accumulate(pieces.begin(), pieces.end(), 0,
                         [](int sum, const Piece& piece) { return sum + piece.tokens; });
}

Pieces shared_by(const Pieces& one, const Pieces& other) {
  Pieces shared;
  std::ranges::set_intersection(one, other, std::back_inserter(shared));
  return shared;
}

// The source's statements that are not among the `given`, each with its shape.
std::vector<std::pair<Statement, Piece>> added_statements(const ExpandedSource& source,
                                                          const std::set<std::string>& given_names,
                                                          const Pieces& given) {
  std::multiset<Piece> left(given.begin(), given.end());
  std::vector<std::pair<Statement, Piece>> added;
  for (Statement& statement : live_statements(source, given_names)) {
    const Piece piece = shape_of(statement);
    if (left.extract(piece).empty()) added.emplace_back(std::move(statement), piece);
  }
  return added;
}

// How many of a class's different answers have each statement.
class Census {
 public:
  explicit Census(const std::vector<OwnWork>& works) {
    // Copies count once, so that many of them do not make each other look natural.
    std::set<Pieces> different;
    for (const OwnWork& work : works) different.insert(work.statements);
    size_ = static_cast<double>(different.size());
    for (const Pieces& pieces : different) {
      for (const Piece& piece : std::set(pieces.begin(), pieces.end())) ++holders_[piece.shape];
    }
  }

  int holders_of(const Piece& piece) const { return holders_.at(piece.shape); }

  // If statements were chosen independently, fewer than one of all the pairs in the class would
  // share these by chance. A small class says nothing of what is natural.
  bool is_rare(const Pieces& pieces) const {
    constexpr double kSmallestSample = 20;
    double surprise = 0;
    for (const Piece& piece : pieces) surprise += std::log(size_ / holders_of(piece));
    return size_ < kSmallestSample || surprise >= 2 * std::log(size_);
  }

 private:
  std::unordered_map<std::uint64_t, int> holders_;
  double size_ = 0;
};

// Finds the few works that are worth comparing with a given one.
class Shortlist {
 public:
  Shortlist(const std::vector<OwnWork>& works, const std::vector<std::size_t>& eligible,
            const Census& census)
      : works_(works), census_(census) {
    for (const std::size_t index : eligible) {
      const OwnWork& work = works[index];
      for (const Piece& piece : std::set(work.statements.begin(), work.statements.end())) {
        by_statement_[piece.shape].push_back(index);
      }
      by_whole_[work.statements].push_back(index);
      if (!work.kernels.empty()) by_kernels_[work.kernels].push_back(index);
    }
  }

  // A work that holds nearly all of this one must hold one of its rarest statements.
  std::set<std::size_t> rivals_of(std::size_t index) const {
    constexpr std::size_t kMostStatements = 8;
    const OwnWork& work = works_[index];
    std::set<std::size_t> rivals;
    add_neighbours(by_whole_.at(work.statements), index, rivals);
    if (!work.kernels.empty()) add_neighbours(by_kernels_.at(work.kernels), index, rivals);
    Pieces rarest = work.statements;
    std::ranges::stable_sort(rarest, {}, [&](auto& piece) { return census_.holders_of(piece); });
    int passed = 0;
    for (std::size_t i = 0; i < std::min(rarest.size(), kMostStatements); ++i) {
      if (100 * passed > (100 - kLeastPercent) * work.tokens) break;
      add_neighbours(by_statement_.at(rarest[i].shape), index, rivals);
      passed += rarest[i].tokens;
    }
    rivals.erase(index);
    return rivals;
  }

 private:
  using Holders = std::vector<std::size_t>;

  // The bound is what keeps a large class from taking quadratic time.
  static void add_neighbours(const Holders& holders, std::size_t index, std::set<std::size_t>& to) {
    constexpr std::ptrdiff_t kEachSide = 40;
    const auto own = std::ranges::lower_bound(holders, index);
    to.insert(own - std::min(kEachSide, own - holders.begin()),
              own + std::min(kEachSide, holders.end() - own));
  }

  const std::vector<OwnWork>& works_;
  const Census& census_;
  std::unordered_map<std::uint64_t, Holders> by_statement_;
  std::map<Pieces, Holders> by_whole_;
  std::map<std::string, Holders> by_kernels_;
};

// As Likeness::percent; empty if they are not alike. `least` is the evidence that it takes.
std::optional<int> likeness_of(const OwnWork& one, const OwnWork& other, int least,
                               const Census& census) {
  const Pieces shared = shared_by(one.statements, other.statements);
  const int tokens = tokens_in(shared);
  const auto [shorter, longer] = std::minmax(one.tokens, other.tokens);
  // The plain statements of a short answer may all happen to be in a long one.
  if (100 * tokens >= kLeastPercent * shorter && 3 * tokens >= longer) {
    const int wording = tokens_in(shared_by(one.wording, other.wording));
    // Students may well describe a forced line in the same few words.
    const int evidence = tokens + std::min(wording, kLeastFreeTokens / 2);
    if (evidence >= least && (census.is_rare(shared) || wording >= 2 * kLeastFreeTokens)) {
      return 100 * tokens / shorter;
    }
  }
  const bool same_kernels = !one.kernels.empty() && one.kernels == other.kernels &&
                            std::min(one.device_tokens, other.device_tokens) >= least;
  if (same_kernels && census.is_rare(one.statements) && census.is_rare(other.statements)) return 0;
  return std::nullopt;
}

}  // namespace

LikenessFinder::LikenessFinder(const std::string& starter, const std::string& solution) {
  const ExpandedSource given = expand_macros(starter);
  for (const SourceToken& token : given.code) given_names_.insert(token.text);
  for (const Statement& statement : live_statements(given, given_names_)) {
    given_statements_.push_back(shape_of(statement));
  }
  given_wording_ = wording_of(given);
  for (const std::string& name : given_names_) {
    given_wording_.push_back(piece_of(name, kWorthOfName));
  }
  std::ranges::sort(given_wording_);

  // Each blank is taken to force one of the solution's longest lines, and a quarter more, as a
  // line may need another to prepare for it.
  const ExpandedSource solved = expand_macros(solution);
  solution_ = own_work(solved);
  std::map<int, int> by_line;
  for (const auto& [statement, piece] : added_statements(solved, given_names_, given_statements_)) {
    by_line[statement.line] += piece.tokens;
  }
  std::vector<int> lengths;
  lengths.reserve(by_line.size());
  for (const auto& [line, tokens] : by_line) lengths.push_back(tokens);
  std::ranges::sort(lengths, std::greater());
  lengths.resize(std::max<std::size_t>(find_blanks(starter).size(), 1),
                 solution.empty() ? kTokensOfLine : 0);
  forced_tokens_ = std::accumulate(lengths.begin(), lengths.end(), 0) * 5 / 4;
}

OwnWork LikenessFinder::own_work(const ExpandedSource& answer) const {
  OwnWork work;
  for (const auto& [statement, piece] : added_statements(answer, given_names_, given_statements_)) {
    work.statements.push_back(piece);
    work.tokens += piece.tokens;
    work.device_tokens += statement.is_on_device ? piece.tokens : 0;
  }
  std::ranges::sort(work.statements);
  std::ranges::set_difference(wording_of(answer), given_wording_, std::back_inserter(work.wording));
  return work;
}

std::optional<int> LikenessFinder::likeness_to_solution(const OwnWork& work) const {
  const int least = forced_tokens_ + kLeastFreeTokens;
  const int tokens = tokens_in(shared_by(work.statements, solution_.statements));
  if (tokens > 0 && 100 * tokens >= kLeastPercent * solution_.tokens &&
      tokens + tokens_in(shared_by(work.wording, solution_.wording)) >= least) {
    return 100 * tokens / solution_.tokens;
  }
  // Without the solution's text, the answer shows how much there was to write.
  const OwnWork& measure = solution_.tokens > 0 ? solution_ : work;
  if (work.has_solutions_kernels && std::min(measure.device_tokens, work.device_tokens) >= least) {
    return 0;
  }
  return std::nullopt;
}

std::vector<std::vector<Likeness>> LikenessFinder::alike(
    const std::vector<OwnWork>& works,
    const std::function<bool(std::size_t, std::size_t)>& may_share) const {
  constexpr std::size_t kMostNamed = 5;
  std::vector<std::size_t> eligible;
  std::vector<bool> is_solution;
  for (std::size_t i = 0; i < works.size(); ++i) {
    if (works[i].tokens > forced_tokens_) eligible.push_back(i);
    is_solution.push_back(likeness_to_solution(works[i]).has_value());
  }
  const Census census(works);
  const Shortlist shortlist(works, eligible, census);
  std::vector<std::vector<Likeness>> found(works.size());
  const auto record = [&](std::size_t index, Likeness likeness) {
    std::vector<Likeness>& list = found[index];
    if (list.size() < kMostNamed &&
        std::ranges::count(list, likeness.other, &Likeness::other) == 0) {
      list.push_back(likeness);
    }
  };
  for (const std::size_t index : eligible) {
    for (const std::size_t other : shortlist.rivals_of(index)) {
      if (found[index].size() == kMostNamed && !found[other].empty()) continue;
      const bool solution_explains_it =
          is_solution[index] && is_solution[other] &&
          std::ranges::includes(solution_.statements,
                                shared_by(works[index].statements, works[other].statements));
      if (solution_explains_it || may_share(index, other)) continue;
      const std::optional<int> percent =
          likeness_of(works[index], works[other], forced_tokens_ + kLeastFreeTokens, census);
      if (!percent) continue;
      record(index, {other, *percent});
      record(other, {index, *percent});
    }
  }
  return found;
}

}  // namespace warpschool
