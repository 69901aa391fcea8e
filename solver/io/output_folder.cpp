#include "solver/io/output_folder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <fstream>

#include "comm/world.hpp"

namespace halocline {
namespace {

namespace fs = std::filesystem;

const std::string case_heading = "# The case as Halocline ran it, with defaults and --set applied.";
const std::string branch_heading = "# It began from the --restart whose checksum is ";

const std::string retired_prefix = "statistics_";

std::string name_of(Index step) { return fmt::format("{:08}.h5", step); }
std::string as_retired(const std::string& name) { return retired_prefix + name; }

/// The files of a folder that are named for a step, as `rename` gives the name.
template <class Rename>
std::map<Index, Path> list_by_step(const Path& folder, Rename rename) {
  std::map<Index, Path> found;
  if (!fs::is_directory(folder)) return found;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    Index step = 0;
    std::from_chars(&name[std::min(name.find_first_of("0123456789"), name.size())], name.data() + name.size(), step);
    if (name == rename(name_of(step))) found[step] = entry.path();
  }
  return found;
}

/// The newest go first, so that no checkpoint outlasts the output that led up to it.
void remove_after(Index step, const std::map<Index, Path>& files) {
  for (auto file = files.rbegin(); file != files.rend() && file->first > step; ++file) fs::remove(file->second);
}

}  // namespace

Path OutputFolder::retired_statistics_file(Index step) const { return root_ / as_retired(name_of(step)); }

Path OutputFolder::file(const Path& series, Index step) const { return root_ / series / name_of(step); }

std::map<Index, Path> OutputFolder::files(const Path& series) const {
  return list_by_step(root_ / series, std::identity());
}

std::vector<Path> OutputFolder::snapshot_series() const {
  std::vector<Path> all{fields};
  std::error_code none;
  for (const fs::directory_entry& entry : fs::directory_iterator(root_ / "slices", none)) {
    if (entry.is_directory()) all.push_back(series_of(entry.path().filename()));
  }
  return all;
}

bool OutputFolder::has_run() const {
  return fs::exists(summary_file()) || fs::exists(history_file()) || !files(checkpoints).empty() ||
         std::ranges::any_of(snapshot_series(), [&](const Path& series) { return !files(series).empty(); });
}

std::optional<std::string> OutputFolder::earlier_case() const {
  std::optional<std::string> text = read_file(case_file());
  const bool is_foreign = text ? !text->contains(case_heading) : !has_run();
  for (const Path& path : {case_file(), grid_file(), statistics_file(), index_file(fields)}) {
    if (!is_foreign || !fs::exists(path)) continue;
    throw BadInput(
        fmt::format("{} was not written by a run, and a run would replace it: choose another --output", path.string()));
  }
  return text;
}

std::string OutputFolder::branched_from() const {
  std::ifstream file(case_file());
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(branch_heading)) return line.substr(branch_heading.size());
  }
  return "";
}

std::unique_ptr<FolderLock> OutputFolder::lock() const {
  try {
    if (fs::is_directory(root_) && access(root_.c_str(), W_OK) != 0) return nullptr;
    return std::make_unique<FolderLock>(root_);
  } catch (const std::system_error& error) {
    refuse(error);
  }
}

void OutputFolder::prepare(const Case& setup, const Inheritance& kept) const {
  try {
    // The case goes last: until then, a kill leaves a folder that still says whose results it holds.
    fs::remove(summary_file());
    remove_drafts();
    for (const Path& path : kept.damaged) fs::rename(path, path.string() + ".damaged");
    for (const Snapshots& series : setup.output.series()) fs::create_directories(root_ / series_of(series.name));
    std::vector<Path> all = snapshot_series();
    all.insert(all.begin(), checkpoints);
    for (const Path& series : all) {
      fs::create_directories(root_ / series);
      remove_after(kept.last_step, files(series));
      OpenFile(root_ / series).sync();
    }
    prepare_statistics(kept);
    if (kept.last_step < 0) {
      fs::remove(history_file());
      fs::remove(grid_file());
    }
    const std::string branch = kept.branched_from.empty() ? "" : branch_heading + kept.branched_from + "\n";
    replace_file(case_file(), fmt::format("{}\n{}{}", case_heading, branch, setup.text));
  } catch (const std::system_error& error) {
    refuse(error);
  }
}

void OutputFolder::prepare_statistics(const Inheritance& kept) const {
  remove_after(kept.last_step, list_by_step(root_, as_retired));
  const Path retired = retired_statistics_file(kept.last_step);
  // One that is there already was left by a job that began the new averages, and died before its first checkpoint.
  if (kept.retires_statistics && fs::exists(statistics_file()) && !fs::exists(retired)) {
    fs::rename(statistics_file(), retired);
  }
  if (kept.retires_statistics || kept.last_step < 0) fs::remove(statistics_file());
}

void OutputFolder::remove_drafts() const {
  std::vector<Path> all = snapshot_series();
  all.push_back(checkpoints);
  for (const Path& series : all) {
    for (const auto& [step, draft] : list_by_step(root_ / series, draft_of)) discard(draft);
  }
  for (const Path& path : {grid_file(), statistics_file()}) discard(draft_of(path));
}

void OutputFolder::refuse(const std::system_error& error) const {
  throw BadInput(
      fmt::format("--output {} must be a folder that can be written: {}", root_.string(), error.code().message()));
}

void OutputFolder::prune_checkpoints(int kept) const {
  const std::map<Index, Path> all = files(checkpoints);
  std::for_each_n(all.begin(), std::max<Index>(0, std::ssize(all) - kept),
                  [](const auto& oldest) { fs::remove(oldest.second); });
}

}  // namespace halocline
