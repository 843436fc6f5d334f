#include "routines/subscripts.hpp"

#include <algorithm>

#include "core/message.hpp"

namespace stridewise::routines {
namespace {

constexpr std::string_view dots = "...";

std::string quoted(std::string_view text) { return "'" + std::string(text) + "'"; }

/// The labels of one term, whose ellipsis, if any, stands for `hidden` axes.
Labels read_term(std::string_view term, int hidden) {
  Labels labels;
  const std::size_t ellipsis = term.find(dots);
  for (std::size_t i = 0; i < term.size(); ++i) {
    const char letter = term[i];
    if (i == ellipsis) {
      for (int label = -hidden; label < 0; ++label) labels.push_back(label);
      i += dots.size() - 1;
    } else if ((letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z')) {
      labels.push_back(letter);
    } else {
      std::size_t bytes = 1;  // Of a character in UTF-8.
      while (i + bytes < term.size() && (term[i + bytes] & 0xC0) == 0x80) ++bytes;
      fail<ValueError>(
          {"invalid subscript ", quoted(term.substr(i, bytes)), " in einsum term ", quoted(term)});
    }
  }
  return labels;
}

std::vector<Labels> read_inputs(std::string_view terms, const Shape& ranks) {
  std::vector<Labels> inputs;
  for (const std::int64_t rank : ranks) {
    const std::string_view term = terms.substr(0, terms.find(','));
    terms.remove_prefix(std::min(terms.size(), term.size() + 1));
    inputs.push_back(read_term(term, static_cast<int>(rank) - read_term(term, 0).size()));
    if (inputs.back().size() != rank) {
      fail<ValueError>({"term ", quoted(term), " does not fit the ", rank,
                        " dimensions of operand ", inputs.size() - 1});
    }
  }
  return inputs;
}

/// The hidden axes, and then in order the letters that occur once.
Labels implicit_output(Labels all) {
  std::sort(all.begin(), all.end());
  Labels output;
  for (const int label : all) {
    const bool stays = label < 0 || std::count(all.begin(), all.end(), label) == 1;
    if (stays && position_of(label, output) < 0) output.push_back(label);
  }
  return output;
}

Labels filtered(const Labels& labels, const Labels& others, bool keeps_members) {
  Labels kept;
  for (const int label : labels) {
    if ((position_of(label, others) >= 0) == keeps_members) kept.push_back(label);
  }
  return kept;
}

}  // namespace

Subscripts parse_subscripts(std::string_view given, const Shape& ranks) {
  std::string text(given);
  std::erase(text, ' ');
  const std::size_t arrow = text.find("->");
  const std::string_view terms = std::string_view(text).substr(0, arrow);
  if (const auto count = std::ranges::count(terms, ',') + 1; count != ranks.size()) {
    fail<ValueError>({quoted(given), " names ", count, " operands, but einsum got ", ranks.size()});
  }
  Subscripts parsed{read_inputs(terms, ranks), {}};
  Labels all;
  for (const Labels& labels : parsed.inputs) all.append(labels.begin(), labels.end());
  if (arrow == std::string::npos) {
    parsed.output = implicit_output(all);
    return parsed;
  }
  const std::string_view result = std::string_view(text).substr(arrow + 2);
  int hidden = 0;
  for (const int label : all) hidden = std::max(hidden, -label);
  if (hidden > 0 && result.find(dots) == std::string_view::npos) {
    fail<ValueError>(
        {"the output of ", quoted(given), " needs a '...' for ", hidden, " more dimensions"});
  }
  for (const int label : read_term(result, hidden)) {
    if (position_of(label, all) < 0) {
      fail<ValueError>({"output subscript ", spell(label), " never appeared in an input"});
    }
    if (position_of(label, parsed.output) >= 0) {
      fail<ValueError>({"output subscript ", spell(label), " appears multiple times"});
    }
    parsed.output.push_back(label);
  }
  return parsed;
}

std::string spell(int label) {
  return label < 0 ? quoted(dots) : quoted(std::string(1, static_cast<char>(label)));
}

int position_of(int label, const Labels& labels) {
  const int* found = std::find(labels.begin(), labels.end(), label);
  return found == labels.end() ? -1 : static_cast<int>(found - labels.begin());
}

Labels among(const Labels& labels, const Labels& others) { return filtered(labels, others, true); }

Labels without(const Labels& labels, const Labels& others) {
  return filtered(labels, others, false);
}

}  // namespace stridewise::routines
