#include "tests/support/command_test.hpp"

#include <fmt/format.h>
#include <sys/wait.h>

#include <algorithm>
#include <bit>
#include <fstream>
#include <sstream>

#include "solver/io/hdf5_reader.hpp"

namespace halocline {

namespace fs = std::filesystem;

CommandTest::CommandTest() {
  std::string name = fs::temp_directory_path() / "halocline-test-XXXXXX";
  folder = mkdtemp(name.data());
  fs::create_directory_symlink(fs::absolute("inputs"), folder / "inputs");
}

CommandTest::~CommandTest() { fs::remove_all(folder); }

Outcome CommandTest::shell(const std::string& command) const {
  const Path programs = fs::canonical("/proc/self/exe").parent_path();
  const std::string line = fmt::format("cd '{}' && export PATH='{}':\"$PATH\" && ({}) </dev/null >.stdout 2>.stderr",
                                       folder.string(), programs.string(), command);
  const int status = std::system(line.c_str());
  return {WEXITSTATUS(status), read(".stdout"), read(".stderr")};
}

std::string CommandTest::launcher(int ranks) { return ranks == 1 ? "" : fmt::format("mpirun -np {} ", ranks); }

Outcome CommandTest::halocline(const std::string& arguments, int ranks) const {
  return shell("timeout 600 " + launcher(ranks) + "halocline " + arguments);
}

Outcome CommandTest::run(const std::string& arguments, int ranks) const {
  Outcome outcome = halocline(fmt::format("run {} {}", arguments, device_options), ranks);
  EXPECT_EQ(outcome.status, 0) << arguments << "\n" << outcome.out << outcome.err;
  return outcome;
}

Outcome CommandTest::interfere(const std::string& arguments, int ranks, const std::string& condition,
                               const std::string& action) const {
  write("rank.sh",
        fmt::format("echo $$ >pid.${{OMPI_COMM_WORLD_RANK:-0}}; exec halocline run {} {}", arguments, device_options));
  return shell(
      fmt::format("rm -f pid.*; timeout -s KILL 200 {}sh rank.sh & job=$!\n"
                  "until {} || ! kill -0 $job; do sleep 0.002; done 2>/dev/null; {}; wait $job",
                  launcher(ranks), condition, action));
}

void CommandTest::expect_refused(const std::string& arguments, const std::string& reason) const {
  const auto before = tree("out");
  const Outcome outcome = halocline("run " + arguments);
  EXPECT_EQ(outcome.status, 2) << arguments;
  EXPECT_THAT(outcome.err, HasSubstr(reason));
  EXPECT_TRUE(tree("out") == before) << arguments;
}

bool CommandTest::has_gpu() const { return halocline("devices").out.contains("Device: gpu"); }

void CommandTest::write(const Path& file, const std::string& text) const { std::ofstream(folder / file) << text; }

std::string CommandTest::read(const Path& file) const { return read_file(folder / file).value_or(""); }

std::map<Path, std::string> CommandTest::tree(const Path& below) const {
  std::map<Path, std::string> files;
  if (!fs::exists(folder / below)) return files;
  for (const auto& entry : fs::recursive_directory_iterator(folder / below)) files[entry.path()] = read(entry.path());
  return files;
}

std::vector<std::string> CommandTest::names_in(const Path& below) const {
  std::vector<std::string> names;
  for (const auto& entry : fs::directory_iterator(folder / below)) names.push_back(entry.path().filename());
  std::ranges::sort(names);
  return names;
}

std::vector<std::string> CommandTest::examples(const std::string& cells_in_2d, const std::string& cells_in_3d,
                                               double tolerance) const {
  std::vector<std::string> all;
  for (const std::string& name : names_in("inputs")) {
    if (!name.ends_with(".toml")) continue;
    const std::string description = halocline("check inputs/" + name).out;
    const auto has = [&](const char* text) { return description.contains(text); };
    std::string& arguments = all.emplace_back("inputs/" + name);
    if (!has("conduction in")) {
      arguments += fmt::format(" --set grid.cells=[{}]", has("z_min") ? cells_in_3d : cells_in_2d);
    }
    if (has("conduction")) arguments += fmt::format(" --set solver.tolerance={}", tolerance);
  }
  return all;
}

nlohmann::json CommandTest::summary(const Path& output) const {
  return nlohmann::json::parse(read(output / "summary.json"));
}

std::map<std::string, std::vector<double>> CommandTest::history(const Path& output) const {
  std::istringstream lines(read(output / "history.csv"));
  std::string header;
  std::getline(lines, header);
  std::map<std::string, std::vector<double>> columns;
  for (std::string line; std::getline(lines, line);) {
    std::istringstream names(header);
    std::istringstream cells(line + ',');
    for (std::string name, cell; std::getline(names, name, ',') && std::getline(cells, cell, ',');) {
      columns[name].push_back(cell.empty() ? NAN : std::stod(cell));
    }
  }
  return columns;
}

std::vector<double> CommandTest::dataset(const Path& file, const std::string& name) const {
  const Hdf5Reader reader(folder / file);
  const std::vector<hsize_t> shape = reader.shape(name);
  std::vector<double> values(std::ranges::fold_left(shape, hsize_t{1}, std::multiplies()));
  reader.read(name, {0, static_cast<int>(shape.front())}, values);
  return values;
}

double CommandTest::difference(const Path& one_output, const Path& other_output) const {
  double largest = 0;
  for (const char* series : {"checkpoint", "fields"}) {
    const Path one = one_output / summary(one_output).at(series).get<std::string>();
    const Path other = other_output / summary(other_output).at(series).get<std::string>();
    for (const std::string& name : Hdf5Reader(folder / one).dataset_names()) {
      if (name.size() == 1) largest = max_or_nan(largest, max_difference(dataset(one, name), dataset(other, name)));
    }
  }
  return largest;
}

std::map<std::string, std::uint64_t> CommandTest::bits(const Path& file) const {
  const Hdf5Reader reader(folder / file);
  std::map<std::string, std::uint64_t> all;
  for (const std::string& name : reader.dataset_names()) {
    if (!reader.shape(name).empty()) all[name] = reader.digest(name).checksum;
  }
  for (const auto& [name, value] : reader.attributes()) all[name] = std::bit_cast<std::uint64_t>(value);
  return all;
}

void CommandTest::expect_same_bits(const Path& one_output, const Path& other_output) const {
  EXPECT_EQ(bits(last_checkpoint(one_output)), bits(last_checkpoint(other_output)));
  EXPECT_EQ(read(one_output / "history.csv"), read(other_output / "history.csv"));
  ASSERT_EQ(names_in(one_output / "fields"), names_in(other_output / "fields"));
  for (const std::string& name : names_in(one_output / "fields")) {
    EXPECT_EQ(bits(one_output / "fields" / name), bits(other_output / "fields" / name)) << name;
  }
}

Path CommandTest::last_checkpoint(const Path& output) const {
  return output / summary(output).at("checkpoint").get<std::string>();
}

void DeviceCommandTest::SetUp() {
  if (GetParam() == "cpu") return;
  if (!has_gpu()) GTEST_SKIP() << "there is no GPU";
  device_options = "--device gpu --share-gpu";
}

}  // namespace halocline
