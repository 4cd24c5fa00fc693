// The rows of pitched memory, their padding, and the bytes that an access or a call touched.
#include <algorithm>
#include <set>

#include "os/error.h"
#include "report/pictures/drawing.h"

namespace warpschool::pictures {
namespace {

std::string memory_name(const diagram::Memory& memory) {
  if (!memory.name.empty()) return "`" + clipped(memory.name, 18) + "`";
  return memory.made_at.line > 0 ? fmt::format("the memory of line {}", memory.made_at.line)
                                 : "an allocation";
}

class RowsPicture {
 public:
  RowsPicture(const diagram::Rows& touch, const diagram::Memory& memory)
      : action_(touch.action),
        offset_(touch.offset),
        width_(std::max<Number>(touch.width, 1)),
        count_(std::clamp<Number>(touch.count, 1, 1 << 20)),
        step_(std::max<Number>(touch.step, 1)),
        pitch_(std::max<Number>(memory.pitch, 1)),
        row_bytes_(std::clamp<Number>(memory.row_bytes, 1, pitch_)),
        rows_(std::max<Number>(memory.size / pitch_, 1)),
        // Not quite to scale: both the data and the padding get room enough to be seen.
        data_columns_(row_bytes_ == pitch_
                          ? kColumns
                          : std::clamp<Number>(kColumns * row_bytes_ / pitch_, 8, kColumns - 8)),
        name_(memory_name(memory)) {}

  Drawing draw(Palette palette) const {
    Drawing drawing{fmt::format("the rows of {}, in bytes", name_)};
    std::string ruler = "0";
    if (row_bytes_ != pitch_) write_at(ruler, data_columns_ + 1, std::to_string(row_bytes_));
    write_at(ruler, kColumns + 1, std::to_string(pitch_));
    drawing.lines.push_back(beside("", ruler));
    const Number first = floor_divide(offset_, pitch_);
    const Number last = floor_divide(offset_ + (count_ - 1) * step_ + width_ - 1, pitch_);
    std::set<Number> shown = {0, std::min<Number>(1, rows_ - 1), rows_ - 1, first, last};
    if (first < last) shown.insert(first + 1);
    for (auto row = shown.begin(); row != shown.end(); ++row) {
      if (row != shown.begin() && *std::prev(row) + 1 < *row)
        drawing.lines.push_back(beside(":", ""));
      drawing.lines.push_back(beside(fmt::format("row {}", *row), with_marks(bar(*row), palette)));
      if (*row == first && action_ != diagram::Rows::kCall)
        drawing.lines.push_back(beside("", caret(first)));
      if (*row == rows_ - 1 && last >= rows_) {
        drawing.lines.push_back(
            beside("", fmt::format("{:-^{}}", " the allocation ends here ", kColumns + 2)));
      }
    }
    std::string marks = action_ == diagram::Rows::kRead ? "X the read" : "X the write";
    if (action_ == diagram::Rows::kCall) marks = "# data that the call covers   X the rest of it";
    drawing.lines.push_back(with_marks("     = data   . padding   " + marks, palette));
    return drawing;
  }

 private:
  static constexpr Number kColumns = 54;

  static std::string beside(const std::string& label, const std::string& text) {
    return fmt::format("{:>10} {}", label, text);
  }

  // The first byte of a row that a column shows.
  Number byte_at(Number column) const {
    if (column <= data_columns_) return column * row_bytes_ / data_columns_;
    return row_bytes_ +
           (column - data_columns_) * (pitch_ - row_bytes_) / (kColumns - data_columns_);
  }

  bool is_touched(Number row, Number column) const {
    const Number start = row * pitch_ + byte_at(column);
    const Number end = std::max(row * pitch_ + byte_at(column + 1), start + 1);
    if (end <= offset_) return false;
    return offset_ + std::min((end - 1 - offset_) / step_, count_ - 1) * step_ + width_ > start;
  }

  std::string bar(Number row) const {
    const bool exists = row >= 0 && row < rows_;
    std::string cells;
    for (Number column = 0; column < kColumns; ++column) {
      const bool is_data = exists && column < data_columns_;
      if (is_touched(row, column)) {
        cells += is_data && action_ == diagram::Rows::kCall ? '#' : 'X';
      } else {
        cells += exists ? ".="[is_data ? 1 : 0] : ' ';
      }
    }
    return exists ? "|" + cells + "|" : " " + cells;
  }

  std::string caret(Number row) const {
    const std::size_t column = bar(row).find('X');
    std::string words = fmt::format("byte {} of row {}", offset_ - row * pitch_, row);
    if (column == std::string::npos) return words;
    return column > words.size() + 1 ? fmt::format("{:>{}} ^", words, column - 1)
                                     : fmt::format("{:{}}^ {}", "", column, words);
  }

  diagram::Rows::Action action_;
  Number offset_;
  Number width_;
  Number count_;
  Number step_;
  Number pitch_;
  Number row_bytes_;
  Number rows_;
  Number data_columns_;
  std::string name_;
};

}  // namespace

Drawing draw_rows(const diagram::Rows& rows, Palette palette) {
  return RowsPicture(rows, rows.memory).draw(palette);
}

}  // namespace warpschool::pictures
