// Writes the porous volume of the benchmarks.
#include <CLI/CLI.hpp>

#include "tests/support/porous.hpp"

int main(int argc, char** argv) try {
  CLI::App app("Writes a cube of overlapping spheres: 0 is solid and 1 is pore");
  int voxels = 0;
  std::string file;
  app.add_option("voxels", voxels, "Along an edge")->required()->check(CLI::PositiveNumber);
  app.add_option("file", file)->required()->type_name("FILE.npy");
  CLI11_PARSE(app, argc, argv);
  halocline::porous_cube(voxels).write_npy(file);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
