#include "solver/case/node.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <numeric>

#include "comm/errors.hpp"
#include "solver/case/document.hpp"

namespace halocline {
namespace {

std::string lower_case(std::string text) {
  for (char& letter : text) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return text;
}

int edit_distance(const std::string& from, const std::string& to) {
  std::vector<int> row(to.size() + 1);
  std::ranges::iota(row, 0);
  for (const char letter : from) {
    int diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const int replaced = diagonal + (letter == to[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

/// For a message.
std::string brief(const toml::node& value) {
  constexpr std::size_t most = 200;
  const std::string text = spell(value);
  return text.size() <= most ? text : text.substr(0, most) + "...";
}

}  // namespace

void Node::fail(const std::string& problem) const {
  throw BadInput(fmt::format("{}: {}{}{}", place_, key_, key_.empty() ? "" : " ", problem));
}

void Node::must_be(const std::string& allowed) const {
  fail(fmt::format("must be {}, not {}", allowed, brief(*node_)));
}

Node::Names Node::names_used() const {
  try {
    return node_->is_string() ? Formula::names_in(text()) : Names{};
  } catch (const BadFormula&) {
    return {};  // reading it as a formula reports the fault
  }
}

toml::table& Node::table() const {
  if (!is_table()) must_be("a table");
  return *node_->as_table();
}

Node Node::child(const std::string& name, toml::node& node) const {
  Node result = *this;
  result.node_ = &node;
  result.key_ = key_.empty() ? name : key_ + "." + name;
  if (node.source().path) result.place_ = place_of(node.source());
  return result;
}

const Node& Node::with_keys(const Names& known) const {
  if (!is_table()) must_be(fmt::format("a table with the keys {}", fmt::join(known, ", ")));
  for (auto&& [key, value] : table()) {
    const std::string name(key.str());
    if (std::ranges::contains(known, name)) continue;
    const auto distance = [&](const std::string& other) { return edit_distance(lower_case(name), other); };
    child(name, value)
        .fail(fmt::format("is an unknown key. Did you mean '{}'? The keys allowed here are {}",
                          std::ranges::min(known, {}, distance), fmt::join(known, ", ")));
  }
  return *this;
}

Node::Names Node::keys() const {
  Names names;
  for (auto&& [key, value] : table()) names.emplace_back(key.str());
  return names;
}

std::optional<Node> Node::find(const std::string& name) const {
  toml::node* found = table().get(name);
  return found != nullptr ? std::optional(child(name, *found)) : std::nullopt;
}

Node Node::require(const std::string& name, const std::string& meaning) const {
  if (const auto found = find(name)) return *found;
  child(name, *node_).fail("is missing: give " + meaning);
}

std::vector<Node> Node::list(std::size_t min_count, std::size_t max_count) const {
  toml::array* array = node_->as_array();
  if (array == nullptr || array->size() < min_count || array->size() > max_count) {
    const std::string range = min_count == max_count ? "" : fmt::format("{} or ", min_count);
    must_be(fmt::format("a list of {}{} values, one for each axis", range, max_count));
  }
  return items();
}

std::vector<Node> Node::items() const {
  std::vector<Node> items;
  for (toml::node& item : *node_->as_array()) {
    items.push_back(child("", item));
    items.back().key_ = fmt::format("{}[{}]", key_, items.size() - 1);
  }
  return items;
}

bool Node::is_word(const std::string& word) const {
  return lower_case(node_->value_exact<std::string>().value_or("")) == word;
}

std::string Node::word(const Names& choices) const {
  const auto choice = std::ranges::find_if(choices, [&](const std::string& name) { return is_word(lower_case(name)); });
  if (choice == choices.end()) must_be(fmt::format("\"{}\"", fmt::join(choices, "\" or \"")));
  *node_->as_string() = *choice;
  return *choice;
}

std::string Node::text() const {
  if (!node_->is_string()) must_be("text in quotes");
  return node_->as_string()->get();
}

std::filesystem::path Node::path() const {
  if (text().empty()) return {};
  // The name that stands for --set has no folder.
  std::filesystem::path path =
      std::filesystem::absolute(std::filesystem::path(*node_->source().path).parent_path() / text());
  *node_->as_string() = path.string();
  try {
    static_cast<void>(toml::parse("path = " + spell(*node_)));
  } catch (const toml::parse_error&) {
    fail("must be a path that is UTF-8 from the root on, so that the case as run can name it");
  }
  return path;
}

Formula Node::formula(const Names& variables, const Constants& bound) const {
  Formula result;
  if (const auto* integer = node_->as_integer()) {
    result = Formula(static_cast<double>(integer->get()));
  } else if (const auto* real = node_->as_floating_point()) {
    result = Formula(real->get());
  } else if (const auto* text = node_->as_string()) {
    Constants constants = bound;
    constants.insert_range(*constants_);
    try {
      result = Formula(text->get(), constants, variables);
      if (result.varies_in_time()) result.instructions();
    } catch (const BadFormula& error) {
      fail(fmt::format("= {} is neither a number nor a valid formula: {}", brief(*node_), error.what()));
    }
  } else {
    must_be("a number, or a formula in quotes");
  }
  if (result.is_constant() && !std::isfinite(result.value())) must_be("finite");
  result.key = key_;
  return result;
}

double Node::positive() const {
  const double value = number();
  if (value <= 0) must_be("positive");
  return value;
}

double Node::non_negative() const {
  const double value = number();
  if (value < 0) must_be("zero or positive");
  return value;
}

Index Node::integer(Index least, Index most) const {
  std::optional<Index> value = node_->value_exact<Index>();
  if (!value) {
    constexpr double largest_exact = 0x1p53;
    const double real = number();
    if (real == std::round(real) && std::abs(real) <= largest_exact) value = static_cast<Index>(real);
  }
  if (!value || *value < least || *value > most) {
    const bool is_capped = most < std::numeric_limits<Index>::max();
    must_be(is_capped ? fmt::format("a whole number from {} to {}", least, most)
                      : fmt::format("a whole number, {} or more", least));
  }
  return *value;
}

}  // namespace halocline
