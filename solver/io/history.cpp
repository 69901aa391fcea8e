#include "solver/io/history.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <sstream>
#include <system_error>

namespace halocline {
namespace {

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

std::string whole_rows_of(const Path& path) {
  const std::optional<std::string> content = read_file(path);
  if (!content) throw std::system_error(errno, std::generic_category(), "cannot read " + path.string());
  // Past the last sync, a killed run may leave half a row, and a dead node zeros.
  std::string text = content->substr(0, content->find('\0'));
  text.resize(text.rfind('\n') + 1);
  // A spreadsheet may have saved it.
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  std::erase_if(text, [](char letter) { return letter == '\r' || letter == '"'; });
  return text;
}

}  // namespace

History::History(Path path, Index last_kept_step, const Results& sample) : path_(std::move(path)) {
  std::string earlier = last_kept_step >= 0 && std::filesystem::exists(path_) ? whole_rows_of(path_) : "";
  const std::vector<std::string> lines = split(earlier, '\n');
  if (!lines.empty()) columns_ = split(lines.front(), ',');
  std::string padding;
  for (const auto& [name, value] : sample) {
    if (std::ranges::contains(columns_, name)) continue;
    columns_.push_back(name);
    padding += ',';
  }

  std::string text = fmt::format("{}\n", fmt::join(columns_, ","));
  for (const std::string& line : lines) {
    Index step = 0;
    const bool is_row = std::from_chars(line.data(), line.data() + line.size(), step).ec == std::errc{};
    if (!is_row || step > last_kept_step) continue;
    text += line + padding + '\n';
    last_step_ = step;
  }
  replace_file(path_, text);
  file_.open(path_, std::ios::app);
  on_disk_.emplace(path_);
}

void History::append(const Clock& clock, const Results& results) {
  std::map<std::string, std::string> cells{
      {"step", fmt::to_string(clock.step)}, {"time", fmt::to_string(clock.time)}, {"dt", fmt::to_string(clock.dt)}};
  for (const auto& [name, value] : results) cells[name] = fmt::to_string(value);
  std::vector<std::string> row(columns_.size());
  std::ranges::transform(columns_, row.begin(), [&](const std::string& name) { return cells[name]; });
  file_ << fmt::format("{}\n", fmt::join(row, ",")) << std::flush;
  if (!file_) throw std::system_error(errno, std::generic_category(), "cannot write " + path_.string());
  last_step_ = clock.step;
}

}  // namespace halocline
