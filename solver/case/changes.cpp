#include "solver/case/changes.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace halocline {

std::vector<Change> changes_between(const Case& earlier, const Case& now) {
  std::map<std::string, std::pair<std::string, std::string>> values;
  for (const auto& [key, value] : earlier.settings) values[key].first = value;
  for (const auto& [key, value] : now.settings) values[key].second = value;
  // A file is known by its checksum, wherever it has been moved to, and by its path once it is gone.
  for (const auto& [file, checksum] :
       {std::pair{"initial.from", "initial.from_checksum"}, {"geometry.image", "geometry.checksum"}}) {
    const auto [old_checksum, new_checksum] = values[checksum];
    if (old_checksum.empty() || new_checksum.empty()) values.erase(checksum);
    if (!old_checksum.empty() && old_checksum == new_checksum) values.erase(file);
  }
  const auto shown = [](const std::string& value) { return value.empty() ? "not given" : value; };
  std::vector<Change> changes;
  for (const auto& [key, pair] : values) {
    if (pair.first == pair.second) continue;
    changes.push_back({key, key == "geometry.checksum"
                                ? "geometry.image has other voxels"
                                : fmt::format("{} was {} and is now {}", key, shown(pair.first), shown(pair.second))});
  }
  return changes;
}

bool statistics_go_on(const Case& earlier, const Case& now) {
  return earlier.statistics && now.statistics && earlier.statistics->start == now.statistics->start &&
         earlier.statistics->spectra == now.statistics->spectra &&
         std::ranges::none_of(changes_between(earlier, now), &Change::alters_physics);
}

}  // namespace halocline
