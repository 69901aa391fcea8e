// Tests that run the halocline command as a user does. They start in the root of the source tree.
#pragma once

#include <gmock/gmock.h>

#include <map>
#include <nlohmann/json.hpp>

#include "solver/io/files.hpp"
#include "tests/support/values.hpp"

namespace halocline {

using testing::HasSubstr;

inline int occurrences(const std::string& text, const std::string& part) {
  int count = 0;
  for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

/// The arguments for a small channel that writes often.
inline const std::string small_channel =
    "inputs/channel.toml --set grid.cells=[12,10,9] --set output.history.steps=2 --set output.checkpoint.steps=3 ";

/// A condition for the shell.
inline const std::string is_running = "[ -e out/history.csv -a ! -e out/summary.json ]";

inline std::string to_step(int step, const std::string& output = "out") {
  return small_channel + "--set time.steps=" + std::to_string(step) + " --output " + output + " ";
}

struct Outcome {
  int status;
  std::string out;
  std::string err;
};

/// Each test has a temporary folder, where commands run and `inputs` is the project's.
class CommandTest : public testing::Test {
 protected:
  CommandTest();
  ~CommandTest() override;

  /// `halocline` is on the shell's path.
  Outcome shell(const std::string& command) const;
  /// The start of a command line for `ranks` ranks; none for one.
  static std::string launcher(int ranks);
  Outcome halocline(const std::string& arguments, int ranks = 1) const;
  /// `halocline run`, which must succeed.
  Outcome run(const std::string& arguments, int ranks = 1) const;
  /// Starts `halocline run`, and once the shell's `condition` holds, takes the `action`. Rank N has its process id in
  /// the file pid.N. Returns when the run has ended.
  Outcome interfere(const std::string& arguments, int ranks, const std::string& condition,
                    const std::string& action) const;
  /// `halocline run` must exit with status 2, give the reason, and change nothing in the folder "out".
  void expect_refused(const std::string& arguments, const std::string& reason) const;
  bool has_gpu() const;

  void write(const Path& file, const std::string& text) const;
  std::string read(const Path& file) const;
  /// Every file below a folder, with its contents.
  std::map<Path, std::string> tree(const Path& below) const;
  std::vector<std::string> names_in(const Path& below) const;
  /// The arguments for each example, with these cell counts unless it has an image, and for heat this tolerance.
  std::vector<std::string> examples(const std::string& cells_in_2d, const std::string& cells_in_3d,
                                    double tolerance) const;
  nlohmann::json summary(const Path& output) const;
  std::map<std::string, std::vector<double>> history(const Path& output) const;
  std::vector<double> dataset(const Path& file, const std::string& name) const;
  /// Over the fields of the last checkpoints and the last snapshots of two runs.
  double difference(const Path& one_output, const Path& other_output) const;
  /// The checksum of each field of a checkpoint or a snapshot, found from its bytes, and the bits of each attribute.
  std::map<std::string, std::uint64_t> bits(const Path& file) const;
  /// In the last checkpoint, every snapshot and the history.
  void expect_same_bits(const Path& one_output, const Path& other_output) const;
  Path last_checkpoint(const Path& output) const;

  Path folder;
  std::string device_options = "--device cpu";
};

/// A command test on the CPU, and on the GPU or else skipped. Ranks share the GPU.
class DeviceCommandTest : public CommandTest, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override;
};

}  // namespace halocline
