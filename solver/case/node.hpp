#pragma once

#include <toml++/toml.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "solver/case/formula.hpp"

namespace halocline {

/// A value of a case file that knows its key and its line. Every accessor throws BadInput with both.
class Node {
 public:
  using Names = std::vector<std::string>;

  /// `constants` may be filled later; it must outlive the node.
  Node(toml::table& root, const std::string& origin, const Constants& constants)
      : node_(&root), place_(origin), constants_(&constants) {}

  [[noreturn]] void fail(const std::string& problem) const;
  /// Fails with the value as written.
  [[noreturn]] void must_be(const std::string& allowed) const;

  const std::string& key() const { return key_; }
  bool is_table() const { return node_->is_table(); }
  bool is_list() const { return node_->is_array(); }
  bool is_false() const { return node_->value_exact<bool>() == false; }
  /// Those of a formula; none for any other value.
  Names names_used() const;

  /// Requires a table with no keys but `known`.
  const Node& with_keys(const Names& known) const;
  Names keys() const;
  std::optional<Node> find(const std::string& name) const;
  /// `meaning` tells the user what to give.
  Node require(const std::string& name, const std::string& meaning) const;
  /// Enters the default in the table, so that the case as run shows it.
  template <class Default>
  Node get(const std::string& name, Default fallback) const {
    return child(name, table().insert(name, std::move(fallback)).first->second);
  }
  /// Replaces what the table has.
  void set(const std::string& name, toml::array list) const { table().insert_or_assign(name, std::move(list)); }
  Node section(const std::string& name) const { return get(name, toml::table{}); }

  /// Of a list.
  std::vector<Node> items() const;
  /// Those of a list with one for each axis.
  std::vector<Node> list(std::size_t min_count, std::size_t max_count) const;
  /// One of `choices`, in any letter case.
  std::string word(const Names& choices) const;
  bool is_word(const std::string& word) const;
  std::string text() const;
  /// Made absolute, in the table too: from the case file's folder, or the working one for --set. It may be empty.
  std::filesystem::path path() const;
  /// `bound` holds names with fixed values, beside the constants.
  Formula formula(const Names& variables, const Constants& bound = {}) const;
  double number() const { return formula({}).value(); }
  double positive() const;
  double non_negative() const;
  Index integer(Index least, Index most) const;

 private:
  toml::table& table() const;
  Node child(const std::string& name, toml::node& node) const;

  toml::node* node_;
  std::string key_;
  std::string place_;
  const Constants* constants_;
};

}  // namespace halocline
