// For libFuzzer: any bytes give a case or BadInput, and a case as run reads back as itself. See tests/fuzz.sh.
#include <cstdint>
#include <cstdlib>
#include <sstream>

#include "comm/world.hpp"
#include "solver/case/case.hpp"
#include "solver/case/changes.hpp"

// After a NUL, each line is a --set.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace halocline;
  std::istringstream input(std::string(reinterpret_cast<const char*>(data), size));
  std::string text;
  std::getline(input, text, '\0');
  std::vector<std::string> overrides;
  for (std::string line; std::getline(input, line);) overrides.push_back(line);

  Case setup;
  try {
    setup = parse_case(text, "case.toml", overrides, [](const std::string&) { return std::vector{4, 5, 6}; });
  } catch (const BadInput&) {
    return 0;
  }
  // A checkpoint holds this text, and could not be opened otherwise.
  const Case again = parse_case(setup.text, "checkpoint.h5");
  if (!changes_between(setup, again).empty() || !setup.grid.matches(again.grid)) std::abort();
  return 0;
}
