#include "solver/case/document.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "comm/errors.hpp"

namespace halocline {
namespace {

constexpr std::string_view override_origin = "--set";

/// Keys of which a table in that section has one at most.
const std::multimap<std::string, std::set<std::string>> alternatives{
    {"phase", {"values", "where"}},
    {"time", {"dt", "cfl"}},
    {"time", {"dt", "max_dt"}},
    {"output", {"steps", "time", "minutes"}},
    {"output", {"x", "y", "z"}},
    {"statistics", {"steps", "time"}},
    {"boundary", {"temperature", "heat_flux", "convection"}}};

bool is_deeper_than(const toml::node& node, int levels) {
  if (levels == 0) return true;
  if (const auto* table = node.as_table()) {
    return std::any_of(table->begin(), table->end(),
                       [&](auto&& entry) { return is_deeper_than(entry.second, levels - 1); });
  }
  const auto* array = node.as_array();
  return array != nullptr &&
         std::any_of(array->begin(), array->end(), [&](auto& item) { return is_deeper_than(item, levels - 1); });
}

/// Tables are walked by recursion, even to destroy them, and toml++ lets a dotted key nest them without limit.
toml::table parse_shallow(const std::string& text, std::string_view origin) {
  constexpr int max_dots = 20000;
  constexpr int max_depth = 16;
  if (std::ranges::count(text, '.') > max_dots) {
    throw BadInput(fmt::format("{}: has more than {} dots in its numbers and nested keys", origin, max_dots));
  }
  toml::table table = toml::parse(text, origin);
  if (is_deeper_than(table, max_depth)) {
    throw BadInput(fmt::format("{}: has keys or lists nested {} deep", origin, max_depth));
  }
  return table;
}

/// KEY=VALUE as a document of its own. A value that is no TOML is a bare word or a formula, and so a string.
toml::table parse_override(const std::string& key, const std::string& value) {
  try {
    return parse_shallow(key + " = " + value, override_origin);
  } catch (const toml::parse_error&) {
    if (value.find_first_of("[{\"'") == 0) throw;
    return parse_shallow(key + " = " + spell(toml::value<std::string>(value)), override_origin);
  }
}

/// Moves one value from `patch` into `table`, descending by the parts of its dotted key.
void merge(toml::table& table, toml::table& patch, const std::string& section) {
  const std::string name(patch.begin()->first.str());
  toml::node& value = patch.begin()->second;
  const bool is_path = value.is_table() && !value.as_table()->is_inline();
  // A word on a face is short for its velocity, which setting another of its keys must not drop.
  if (const auto word = table[name].value_exact<std::string>(); word && is_path && section == "boundary") {
    table.insert_or_assign(name, toml::table{{"velocity", *word}});
  }
  if (toml::table* existing = table.get_as<toml::table>(name); is_path && existing != nullptr) {
    return merge(*existing, *value.as_table(), section.empty() ? name : section);
  }
  if (toml::array* list = table.get_as<toml::array>(name); is_path && list != nullptr && list->is_array_of_tables()) {
    for (std::size_t n = 0; n < list->size(); ++n) {
      toml::table* inner = value.as_table()->get_as<toml::table>(std::to_string(n));
      if (inner != nullptr && !inner->is_inline()) return merge(*list->get_as<toml::table>(n), *inner, name);
    }
    throw BadInput(
        fmt::format("--set {0}: must go on with a number from 0 to {1} and a key, as in {0}.0.conductivity=2", name,
                    list->size() - 1));
  }
  // --set cannot remove a key, so it displaces any alternative to its own.
  for (const auto& [place, keys] : alternatives) {
    if (place != section || !keys.contains(name)) continue;
    for (const std::string& rival : keys) table.erase(rival);
  }
  if (section == "initial" && name == "from") table.erase("from_checksum");  // which was another file's
  value.visit([&](auto& concrete) { table.insert_or_assign(name, std::move(concrete)); });
}

void apply_override(toml::table& document, const std::string& setting) {
  const std::size_t equals = setting.find('=');
  if (equals == std::string::npos || setting.contains('\n') || setting.find('#') < equals) {
    throw BadInput(fmt::format("--set {}: must be KEY=VALUE on one line, such as time.end=10", setting));
  }
  try {
    // Messages write the first phase as phase[0].
    std::string key = setting.substr(0, equals);
    if (key.starts_with("phase[") && key.contains(']')) {
      key.erase(key.find(']'), 1)[key.find('[')] = '.';
    }
    toml::table patch = parse_override(key, setting.substr(equals + 1));
    merge(document, patch, "");
  } catch (const toml::parse_error& error) {
    throw BadInput(fmt::format("--set {}: must be a dotted key and a TOML value, with formulas in a list quoted. {}",
                               setting, error.description()));
  }
}

std::vector<std::string> spell_entries(const toml::table& table) {
  std::vector<std::string> entries;
  for (auto&& [key, value] : table) entries.push_back(fmt::format("{} = {}", key.str(), spell(value)));
  return entries;
}

}  // namespace

toml::table parse_document(const std::string& text, const std::string& origin,
                           const std::vector<std::string>& overrides) {
  toml::table document;
  try {
    document = parse_shallow(text, origin);
  } catch (const toml::parse_error& error) {
    const bool is_encoding = error.description().contains("utf-8");
    throw BadInput(fmt::format("{}:{}: is not valid TOML. {}", origin, error.source().begin.line,
                               is_encoding ? "It has another encoding: save it as UTF-8" : error.description()));
  }
  for (const std::string& setting : overrides) apply_override(document, setting);
  return document;
}

std::string place_of(const toml::source_region& source) {
  return *source.path == override_origin ? *source.path : fmt::format("{}:{}", *source.path, source.begin.line);
}

std::string spell(const toml::node& value) {
  if (const auto* real = value.as_floating_point()) return fmt::format("{}", real->get());
  if (const auto* table = value.as_table()) {
    return table->empty() ? "{}" : fmt::format("{{ {} }}", fmt::join(spell_entries(*table), ", "));
  }
  if (const auto* array = value.as_array()) {
    std::vector<std::string> items;
    for (const toml::node& item : *array) items.push_back(spell(item));
    return fmt::format("[{}]", fmt::join(items, ", "));
  }
  std::ostringstream text;
  text << toml::toml_formatter(value, toml::format_flags::allow_unicode_strings);
  return text.str();
}

std::string write_document(const toml::table& document) {
  std::string values;
  std::string sections;
  for (auto&& [key, value] : document) {
    if (value.is_array_of_tables()) {
      for (const toml::node& item : *value.as_array()) {
        sections += fmt::format("\n[[{}]]\n{}\n", key.str(), fmt::join(spell_entries(*item.as_table()), "\n"));
      }
    } else if (const auto* table = value.as_table(); table == nullptr) {
      values += fmt::format("{} = {}\n", key.str(), spell(value));
    } else if (!table->empty()) {
      sections += fmt::format("\n[{}]\n{}\n", key.str(), fmt::join(spell_entries(*table), "\n"));
    }
  }
  return values + sections;
}

std::map<std::string, std::string> flatten(const toml::table& document) {
  std::map<std::string, std::string> values;
  for (auto&& [key, value] : document) {
    if (const auto* table = value.as_table()) {
      for (const auto& [inner, text] : flatten(*table)) values[fmt::format("{}.{}", key.str(), inner)] = text;
    } else if (value.is_array_of_tables()) {
      for (int n = 0; const toml::node& item : *value.as_array()) {
        for (const auto& [inner, text] : flatten(*item.as_table())) {
          values[fmt::format("{}[{}].{}", key.str(), n, inner)] = text;
        }
        ++n;
      }
    } else {
      values[std::string(key.str())] = spell(value);
    }
  }
  return values;
}

}  // namespace halocline
