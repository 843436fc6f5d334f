#include "stridewise/printing.hpp"

#include <ostream>

#include "core/float_flags.hpp"
#include "core/tensor.hpp"
#include "io/number_text.hpp"
#include "stridewise/indexing.hpp"
#include "stridewise/joining.hpp"

namespace stridewise {
namespace {

/// Sets the shown elements of an array in nested brackets.
class Printer {
 public:
  Printer(const Tensor& a, const PrintOptions& options) : options_(options) {
    Key key;
    for (int axis = 0; axis < a.ndim(); ++axis) {
      const int64_t edge = options.edgeitems;
      if (a.size() > options.threshold && a.shape()[axis] - edge > edge) {
        summarized_ |= AxisMask{1} << axis;
        key.emplace_back(concatenate({arange(edge), arange(-edge, 0)}));
      } else {
        key.emplace_back(Slice{});
      }
    }
    const Tensor shown = get_item(a, key, Indexing::outer);
    shape_ = shown.shape();
    words_ = spell_elements(shown, options.precision);
  }

  std::string text() {
    add_axis(0);
    return std::move(text_);
  }

 private:
  void add_axis(int axis) {
    const bool is_last = axis == shape_.size() - 1;
    text_ += '[';
    for (int64_t i = 0; i < shape_[axis]; ++i) {
      if (has_axis(summarized_, axis) && i == options_.edgeitems) add_item(axis, "...");
      if (i > 0) {
        add_item(axis, is_last ? words_[next_word_++] : "");
      } else if (is_last) {
        text_ += words_[next_word_++];
      }
      if (!is_last) add_axis(axis + 1);
    }
    text_ += ']';
  }

  /// Adds what separates two items along `axis`, and then `word`.
  void add_item(int axis, const std::string& word) {
    const int ndim = shape_.size();
    const auto column = static_cast<int64_t>(text_.size() - (text_.rfind('\n') + 1));
    if (axis == ndim - 1 && column + 1 + std::ssize(word) <= options_.linewidth - ndim) {
      text_ += ' ';
    } else {
      text_.erase(text_.find_last_not_of(' ') + 1);
      text_.append(larger(ndim - 1 - axis, 1), '\n').append(axis + 1, ' ');
    }
    text_ += word;
  }

  PrintOptions options_;
  Shape shape_;
  AxisMask summarized_ = 0;
  std::vector<std::string> words_;
  size_t next_word_ = 0;
  std::string text_;
};

}  // namespace

std::string to_string(const Tensor& a, const PrintOptions& options) {
  if (options.precision < 0 || options.precision > 100) {
    fail<ValueError>({"precision must be from 0 to 100, not ", options.precision});
  }
  if (options.edgeitems < 1) {
    fail<ValueError>({"edgeitems must be at least 1, not ", options.edgeitems});
  }
  const QuietFloatFlags quiet;
  if (a.size() == 0) return "[]";
  return a.ndim() == 0 ? spell_scalar(a) : Printer(a, options).text();
}

std::ostream& operator<<(std::ostream& stream, const Tensor& a) { return stream << to_string(a); }

std::ostream& operator<<(std::ostream& stream, const Shape& shape) {
  return stream << to_text(shape);
}

std::ostream& operator<<(std::ostream& stream, DType dtype) { return stream << name(dtype); }

}  // namespace stridewise
