#include "solver/run/console.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>

#include <cstdlib>
#include <utility>

#include "solver/io/files.hpp"

namespace halocline {
namespace {

/// Open MPI's mpirun holds text back until its line ends, from version 5 on.
#if OMPI_MAJOR_VERSION >= 5
constexpr bool mpirun_forwards_at_once = false;
#else
constexpr bool mpirun_forwards_at_once = true;
#endif

bool is_set(const char* variable) { return std::getenv(variable) != nullptr; }

std::optional<int> columns_of(int descriptor) {
  winsize size{};
  if (ioctl(descriptor, TIOCGWINSZ, &size) != 0) return std::nullopt;
  return size.ws_col > 0 ? size.ws_col : 80;
}

std::optional<int> columns_of_launcher() {
  const Path output = fmt::format("/proc/{}/fd/1", getppid());
  std::error_code unreadable;
  // A parent that shares this rank's output is a wrapper, and says nothing of the launcher.
  if (!std::filesystem::is_character_file(output, unreadable) ||
      std::filesystem::read_symlink(output, unreadable) ==
          std::filesystem::read_symlink("/proc/self/fd/1", unreadable)) {
    return std::nullopt;
  }
  return columns_of(Descriptor(open(output.c_str(), O_WRONLY | O_NOCTTY | O_CLOEXEC)).get());
}

}  // namespace

std::optional<int> terminal_columns() {
  // mpirun and srun --unbuffered give a rank a pseudo-terminal, even where their own output goes to a log.
  if (isatty(STDOUT_FILENO) == 0) return std::nullopt;
  if (is_set("OMPI_COMM_WORLD_RANK")) return mpirun_forwards_at_once ? columns_of_launcher() : std::nullopt;
  if (is_set("SLURM_STEP_ID") && !is_set("SLURM_PTY_PORT")) return std::nullopt;
  return columns_of(STDOUT_FILENO);
}

void StatusLine::draw(std::string text, int columns) {
  // A terminal whose line is exactly full wraps at the next letter, but not at the next carriage return.
  text.resize(columns, ' ');
  std::printf("\r%s", text.c_str());
  std::fflush(stdout);
  drawn_columns_ = columns;
}

void StatusLine::erase() {
  if (drawn_columns_ == 0) return;
  std::printf("\r%*s\r", std::exchange(drawn_columns_, 0), "");
  std::fflush(stdout);
}

}  // namespace halocline
