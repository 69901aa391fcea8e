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

}  // namespace

History::History(Path path, Index last_kept_step, const Results& sample) : path_(std::move(path)) {
  std::string earlier = last_kept_step >= 0 ? read_file(path_).value_or("") : "";
  std::erase(earlier, '\r');
  earlier.resize(earlier.rfind('\n') + 1);  // a killed run may leave half a row
  const std::vector<std::string> lines = split(earlier, '\n');
  if (!lines.empty()) columns_ = split(lines.front(), ',');
  std::string padding;
  for (const auto& [name, value] : sample) {
    if (std::ranges::count(columns_, name) > 0) continue;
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
