// A case as TOML, before it has any meaning.
#pragma once

#include <toml++/toml.h>

#include <map>
#include <string>
#include <vector>

namespace halocline {

/// Parses the text and applies each KEY=VALUE to it. Throws BadInput.
toml::table parse_document(const std::string& text, const std::string& origin,
                           const std::vector<std::string>& overrides);

/// "file:line", or "--set".
std::string place_of(const toml::source_region& source);

/// A value as TOML on one line, with each number in its shortest exact form.
std::string spell(const toml::node& value);

/// The document as TOML, with one section for each top-level table.
std::string write_document(const toml::table& document);

/// Every value that is not a table, by dotted key.
std::map<std::string, std::string> flatten(const toml::table& document);

}  // namespace halocline
