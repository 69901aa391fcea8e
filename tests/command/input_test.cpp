// Case files as people save them, and cases beyond the limits.
#include <fmt/format.h>

#include <regex>

#include "tests/support/command_test.hpp"

namespace halocline {
namespace {

using Input = CommandTest;

const std::string clean = R"toml(# é
precision = "double"
[grid]
cells = [8, 6]
size = [1.0, 2.0]
[fluid]
viscosity = """0.01 +
  0.02"""
[boundary]
x = "no-slip"
y_max = { velocity = [1.0, 0.0] }
[time]
steps = 3
)toml";

std::string replaced(const std::string& text, const std::string& pattern, const std::string& by) {
  return std::regex_replace(text, std::regex(pattern), by);
}

double number_in(const std::string& text, const std::string& pattern) {
  std::smatch match;
  EXPECT_TRUE(std::regex_search(text, match, std::regex(pattern))) << text;
  return match.empty() ? NAN : std::stod(match[1]);
}

TEST_F(Input, FileAsPeopleSaveItIsTheSameRun) {
  write("clean.toml", clean);
  run("clean.toml --output out");
  const std::string name = "mes cas/é \"1\" $(x); <&>.TOML";
  shell("mkdir 'mes cas'");
  for (const std::string& text :
       {replaced(clean, "\n", "\r\n"), "\xEF\xBB\xBF" + clean, replaced(clean, R"(\.0\b)", ""),
        replaced(clean, " = ", "\t=\t"), replaced(replaced(clean, "no-slip", "No-Slip"), "double", "DOUBLE"),
        replaced(clean, "8, 6", "8.0, 6e0"), clean.substr(0, clean.size() - 1)}) {
    write(name, text);
    EXPECT_THAT(run("'" + name + "' --output out").out, HasSubstr("already finished")) << text;
    run("'" + name + "' --overwrite");
    expect_same_bits("out", Path(name).stem().concat(".out"));
  }
}

TEST_F(Input, WhatCannotBeReadIsNamed) {
  std::string utf16 = "\xFF\xFE";
  for (const char letter : clean) utf16 += std::string{letter, '\0'};
  const auto viscosity = [](const std::string& value) { return replaced(clean, R"("""[^"]*""")", value); };
  std::string long_sum = "\"0";
  std::string deep_key;
  std::string constants = "[constants]\n";
  for (int n = 0; n < 20000; ++n) {
    long_sum += "+0";
    deep_key += "a.a.a.a.a.a.a.a.a.a.";
    constants += fmt::format("c{} = 'c{}'\n", n, n + 1);
  }
  for (const auto& [text, reason] : std::vector<std::pair<std::string, std::string>>{
           {utf16, "save it as UTF-8"},
           {replaced(clean, "é", "\xE9"), "save it as UTF-8"},
           {viscosity("0,01"), "case.toml:7"},
           {viscosity("\"0,01\""), "decimals take a point"},
           {viscosity("'1 – 0.9'"), "not ASCII"},
           {viscosity("“1/100”"), "case.toml:7"},
           {replaced(clean, "viscosity", "Viscosity"), "Did you mean 'viscosity'"},
           {viscosity(long_sum + "\""), "fewer than 20000"},
           {deep_key + "a = 1", "nested"},
           {clean + constants, "at most 1000"},
           {clean + std::string(2 << 20, '#'), "at most 1048576 bytes"}}) {
    write("case.toml", text);
    expect_refused("case.toml --output out", reason);
    EXPECT_LT(read(".stderr").size(), 600) << reason;
  }
  expect_refused("/dev/zero --output out", "too large");
  expect_refused("inputs/cavity.toml --output out --wall-time 1h", "--wall-time: must be [[HH:]MM:]SS");
}

TEST_F(Input, UserTextStaysTextInTheFilesOfARun) {
  const std::string odd = R"(a "b", <c> & $(touch d) \ é)";
  run("inputs/cavity.toml --set time.steps=1 --output '" + odd + "'");
  shell("mkdir mock; echo 'printf %s \"$3\" >asked' >mock/squeue; chmod +x mock/squeue");
  EXPECT_EQ(shell(fmt::format("PATH=mock:$PATH SLURM_JOB_END_TIME= SLURM_JOB_ID='{0}' halocline run inputs/cavity.toml "
                              "--device cpu --set time.steps=1 --output out "
                              "--set 'initial.from={0}/checkpoints/00000001.h5'",
                              odd))
                .status,
            0);
  EXPECT_FALSE(std::filesystem::exists(folder / "d"));
  EXPECT_EQ(read("asked"), odd);
  EXPECT_EQ(summary("out").at("provenance").at("slurm_job"), odd);
  EXPECT_THAT(run("out/case.toml --output again").out, HasSubstr(odd));
}

TEST_F(Input, RunWithNoRoomForABufferWritesInLine) {
  const auto run_within = [&](double bytes, const std::string& cells) {
    return shell(
        fmt::format("ulimit -v {:.0f}; OMP_NUM_THREADS=1 halocline run inputs/taylor_green.toml --device cpu "
                    "--set grid.cells=[{}] --set output.fields.steps=1 --set time.steps=1",
                    bytes / 1024, cells));
  };
  const double free = 1e9 * number_in(run_within(6e9, "512,512,512").err, R"(and ([\d.]+) GB is free)");
  // The fields take 1.2 GB, and the buffer would take 0.8.
  const Outcome outcome = run_within(6e9 - free + 1.8e9, "256,256,224");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("no room to buffer"));
  EXPECT_EQ(halocline("inspect taylor_green.out/checkpoints/00000001.h5").status, 0);
}

class Memory : public DeviceCommandTest {
 protected:
  double checked_bytes(const std::string& arguments, int ranks) const {
    const std::string visible = GetParam() == "cpu" ? "CUDA_VISIBLE_DEVICES= " : "";
    return number_in(shell(fmt::format("{}halocline check {} --ranks {}", visible, arguments, ranks)).out,
                     R"(\((\d+) bytes\))");
  }
};
ON_EACH_DEVICE(Memory);

TEST_P(Memory, CaseThatIsTooLargeIsRefusedWithARankCountThatFits) {
  const std::string huge = "inputs/channel.toml --set grid.cells=[4096,4096,4096] --set output.checkpoint=false ";
  expect_refused(huge + "--output out " + device_options, "GB of memory per rank");
  const std::string message = read(".stderr");
  const double free = 1e9 * number_in(message, R"(and ([\d.]+) GB is free)");
  const auto ranks = static_cast<int>(number_in(message, R"(fits on (\d+) ranks)"));
  EXPECT_LT(checked_bytes(huge, ranks), free + 1e7);
  EXPECT_GT(checked_bytes(huge, ranks - 1), free - 1e7);
  expect_refused(huge + "--set grid.cells=[30000,30000,64] " + device_options, "No rank count fits");
}

TEST_P(Memory, CheckIsWithinATenth) {
  for (const auto& [arguments, ranks] :
       {std::pair{"channel.toml --set grid.cells=[128,96,64] --set output.fields.steps=1", 2},
        {"channel.toml --set grid.cells=[251,257,8] --set precision=single", 4},
        {"cubic_cavity.toml", 1},
        {"heated_cavity.toml --set grid.cells=[700,300]", 3},
        {"developing_channel.toml", 1},
        {"taylor_green.toml --set grid.cells=[8,8,8]", 1}}) {
    const std::string inputs = fmt::format("inputs/{} --set time.steps=1", arguments);
    run(inputs + " --overwrite --output out", ranks);
    const double ratio = checked_bytes(inputs, ranks) / summary("out").at("memory").at("bytes_per_rank").get<double>();
    fmt::print("{:.3f} for {}\n", ratio, arguments);
    EXPECT_NEAR(ratio, 1, 0.1) << arguments;
  }
}

}  // namespace
}  // namespace halocline
