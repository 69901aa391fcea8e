// Times the folded matmul beside cuBLAS on the same random lines, along x and y, there and back.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <random>
#include <thread>

#include "kernels/buffer.hpp"
#include "kernels/gpu/gpu.hpp"
#include "kernels/gpu/matmul.hpp"
#include "tests/bench/timing.hpp"

namespace halocline {
namespace {

template <class Real>
std::vector<Real> random_values(Index count) {
  std::vector<Real> values(count);
  std::ranges::generate(values, [engine = std::minstd_rand()]() mutable { return engine() / 1.1e9 - 1; });
  return values;
}

template <class Real>
void benchmark(const std::vector<int>& sizes, Index cells, int pause) {
  Gpu gpu(0);
  const Buffer<Gpu, Real> in(gpu, random_values<Real>(cells));
  const Buffer<Gpu, Real> out(gpu, cells);
  // A card that multiplies without a break hits its power limit, and slows down. A step gives it breaks.
  const auto milliseconds = [&](const std::unique_ptr<LineTransform<Real>>& matmul) {
    constexpr int batch = 4;
    return median_of(5, [&] {
      std::this_thread::sleep_for(std::chrono::milliseconds(pause));
      const Stopwatch watch;
      for (int n = 0; n < batch; ++n) matmul->apply(in.data(), out.data());
      gpu.wait();
      return 1e3 * watch.seconds() / batch;
    });
  };
  fmt::print("{:>6}{:>6}{:>10}{:>12}{:>12}{:>8}\n", "line", "axis", "way", "cuBLAS ms", "folded ms", "ratio");
  for (const int size : sizes) {
    LineMatrix matrix{size, size, Fold::none, random_values<double>(Index{size} * size)};
    for (const int stride : {1, size}) {
      const Lines lines{cells / size / stride * stride, stride, stride};
      const double dense = milliseconds(plan_dense_matmul<Real>(gpu, matrix, lines));
      for (const Fold fold : {Fold::input, Fold::output}) {
        matrix.fold = fold;
        const double folded = milliseconds(plan_folded_matmul<Real>(gpu, matrix, lines));
        fmt::print("{:>6}{:>6}{:>10}{:>12.4f}{:>12.4f}{:>8.2f}\n", size, stride == 1 ? "x" : "y",
                   fold == Fold::input ? "forward" : "inverse", dense, folded, dense / folded);
      }
    }
  }
}

}  // namespace
}  // namespace halocline

int main(int argc, char** argv) try {
  CLI::App app("Times the folded matmul beside cuBLAS");
  std::vector<int> sizes{256, 512, 768, 1024};
  halocline::Index cells = 1 << 27;
  int pause = 15;
  bool single = false;
  app.add_option("sizes", sizes, "Lengths of the lines");
  app.add_option("--cells", cells, "The most cells in the field");
  app.add_option("--pause", pause, "Milliseconds between batches");
  app.add_flag("--single", single, "In single precision");
  CLI11_PARSE(app, argc, argv);
  (single ? halocline::benchmark<float> : halocline::benchmark<double>)(sizes, cells, pause);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
