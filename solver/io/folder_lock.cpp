#include "solver/io/folder_lock.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "comm/ticker.hpp"
#include "comm/world.hpp"
#include "kernels/backend.hpp"

namespace halocline {
namespace {

namespace fs = std::filesystem;

/// The ranks of a job that was just killed may take a moment to go.
constexpr double seconds_for_a_release = 3;
constexpr double seconds_between_touches = 1;
constexpr double seconds_of_silence_if_dead = 10;

template <class Condition>
bool comes_true(double seconds, Condition condition) {
  for (const Stopwatch watch; !condition(); std::this_thread::sleep_for(std::chrono::milliseconds(50))) {
    if (watch.seconds() > seconds) return false;
  }
  return true;
}

}  // namespace

FolderLock::FolderLock(const Path& folder) : path_(folder / ".lock") {
  for (Path part = folder; !part.empty() && !fs::exists(part); part = part.parent_path()) made_.push_back(part);
  Attempt attempt{};
  comes_true(seconds_for_a_release, [&] { return (attempt = try_lock()) != Attempt::held_by_another; });

  const std::string holder = read_file(path_).value_or("");
  const std::string this_host = " on " + host_name();
  const bool lock_says_all = attempt == Attempt::locked && holder.ends_with(this_host);
  if (attempt == Attempt::held_by_another || (!holder.empty() && !lock_says_all && is_being_touched())) {
    throw BadInput(fmt::format("{} is in use by another job ({}). Wait for it to end, or give another --output",
                               folder.string(), holder));
  }
  // On a full disk the name is missing, which the lock itself can do without.
  const std::string name = fmt::format("process {}{}", getpid(), this_host);
  if (ftruncate(file_.get(), 0) == 0 && write(file_.get(), name.data(), name.size()) > 0) fsync(file_.get());
  heartbeat_ = every(seconds_between_touches, [this] { futimens(file_.get(), nullptr); });
}

FolderLock::~FolderLock() {
  heartbeat_ = {};
  std::error_code ignored;
  fs::remove(path_, ignored);
  file_ = {};
  for (const Path& folder : made_) fs::remove(folder, ignored);
}

FolderLock::Attempt FolderLock::try_lock() {
  fs::create_directories(path_.parent_path());
  file_ = Descriptor(open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (file_.get() < 0) throw std::system_error(errno, std::generic_category());
  if (flock(file_.get(), LOCK_EX | LOCK_NB) != 0) {
    return errno == EWOULDBLOCK ? Attempt::held_by_another : Attempt::no_locks;
  }
  // The last holder may have removed the file since it was opened.
  struct stat opened{};
  struct stat named{};
  const bool is_current =
      fstat(file_.get(), &opened) == 0 && stat(path_.c_str(), &named) == 0 && opened.st_ino == named.st_ino;
  return is_current ? Attempt::locked : Attempt::held_by_another;
}

bool FolderLock::is_being_touched() const {
  // Clocks differ between hosts, so only a change says anything.
  const auto touched = [&] {
    read_file(path_);  // opening it makes NFS ask the server
    std::error_code gone;
    return fs::last_write_time(path_, gone);
  };
  const auto first = touched();
  return comes_true(seconds_of_silence_if_dead, [&] { return touched() != first; });
}

}  // namespace halocline
