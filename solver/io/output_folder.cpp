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

std::string name_of(Index step) { return fmt::format("{:08}.h5", step); }

/// The files of a folder that are named for a step, as `rename` gives the name.
template <class Rename>
std::map<Index, Path> list_by_step(const Path& folder, Rename rename) {
  std::map<Index, Path> found;
  if (!fs::is_directory(folder)) return found;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    Index step = 0;
    std::from_chars(name.data(), name.data() + name.size(), step);
    if (name == rename(name_of(step))) found[step] = entry.path();
  }
  return found;
}

}  // namespace

Path OutputFolder::file(Series series, Index step) const { return folder(series) / name_of(step); }

std::map<Index, Path> OutputFolder::files(Series series) const { return list_by_step(folder(series), std::identity()); }

bool OutputFolder::has_run() const {
  return fs::exists(summary_file()) || fs::exists(history_file()) || !files(Series::fields).empty() ||
         !files(Series::checkpoints).empty();
}

std::optional<std::string> OutputFolder::earlier_case() const {
  std::optional<std::string> text = read_file(case_file());
  if (text && text->find(case_heading) == std::string::npos) {
    throw BadInput(fmt::format("{} was not written by a run, and a run would replace it: choose another --output",
                               case_file().string()));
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

void OutputFolder::prepare(const std::string& case_text, const std::string& branched_from, Index last_kept_step,
                           const std::vector<Path>& damaged) const {
  try {
    // The case goes last: until then, a kill leaves a folder that still says whose results it holds.
    fs::remove(summary_file());
    remove_drafts();
    for (const Path& path : damaged) fs::rename(path, path.string() + ".damaged");
    for (const Series series : {Series::checkpoints, Series::fields}) {
      fs::create_directories(folder(series));
      // The newest go first, so that no checkpoint outlasts the output that led up to it.
      const std::map<Index, Path> all = files(series);
      for (auto file = all.rbegin(); file != all.rend() && file->first > last_kept_step; ++file) {
        fs::remove(file->second);
      }
      OpenFile(folder(series)).sync();
    }
    if (last_kept_step < 0) fs::remove(history_file());
    replace_file(case_file(),
                 fmt::format("{}\n{}{}", case_heading,
                             branched_from.empty() ? "" : branch_heading + branched_from + "\n", case_text));
  } catch (const std::system_error& error) {
    refuse(error);
  }
}

void OutputFolder::remove_drafts() const {
  for (const Series series : {Series::checkpoints, Series::fields}) {
    for (const auto& [step, draft] : list_by_step(folder(series), draft_of)) discard(draft);
  }
}

void OutputFolder::refuse(const std::system_error& error) const {
  throw BadInput(
      fmt::format("--output {} must be a folder that can be written: {}", root_.string(), error.code().message()));
}

void OutputFolder::prune_checkpoints(int kept) const {
  const std::map<Index, Path> checkpoints = files(Series::checkpoints);
  std::for_each_n(checkpoints.begin(), std::max<Index>(0, std::ssize(checkpoints) - kept),
                  [](const auto& oldest) { fs::remove(oldest.second); });
}

}  // namespace halocline
