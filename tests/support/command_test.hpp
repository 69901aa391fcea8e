// Tests that run the halocline command as a user does. They start in the root of the source tree.
#pragma once

#include <gmock/gmock.h>

#include <map>
#include <nlohmann/json.hpp>

#include "solver/io/files.hpp"
#include "tests/support/values.hpp"

namespace halocline {

using testing::HasSubstr;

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
  bool has_gpu() const;

  void write(const Path& file, const std::string& text) const;
  std::string read(const Path& file) const;
  /// Every file below a folder, with its contents.
  std::map<Path, std::string> tree(const Path& below) const;
  std::vector<std::string> names_in(const Path& below) const;
  nlohmann::json summary(const Path& output) const;
  std::map<std::string, std::vector<double>> history(const Path& output) const;
  std::vector<double> dataset(const Path& file, const std::string& name) const;
  /// Over the fields of the last checkpoints and the last snapshots of two runs.
  double difference(const Path& one_output, const Path& other_output) const;

  Path folder;
  std::string device_options = "--device cpu";
};

/// A command test on the CPU, and on the GPU or else skipped. Ranks share the GPU.
class DeviceCommandTest : public CommandTest, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override;
};

}  // namespace halocline
