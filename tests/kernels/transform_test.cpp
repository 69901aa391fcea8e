#include <complex>
#include <numbers>

#include "kernels/buffer.hpp"
#include "kernels/cosine.hpp"
#include "kernels/fft.hpp"
#include "tests/support/device_test.hpp"

namespace halocline {
namespace {

class Transforms : public DeviceTest {};
ON_EACH_DEVICE(Transforms);

using Values = std::vector<double>;
constexpr double pi = std::numbers::pi;

/// Gives what apply(in, out) writes.
template <class Real, class Backend>
Values result_of(Backend& backend, const Values& values, Index size, auto apply) {
  const Buffer<Backend, Real> in(backend, {values.begin(), values.end()});
  const Buffer<Backend, Real> out(backend, std::vector<Real>(size, NAN));
  apply(in.data(), out.data());
  const std::vector<Real> result = download(backend, out.data(), size);
  return {result.begin(), result.end()};
}

Values scaled(Values values, double factor) {
  for (double& value : values) value *= factor;
  return values;
}

Values fourier_by_definition(FftShape shape, const Values& real) {
  const auto wave = [](Index turns, int length) { return std::polar(1.0, -2 * pi * (turns % length) / length); };
  const Index modes = shape.modes();
  std::vector<std::complex<double>> along(modes * shape.rows * shape.planes);
  for (Index n = 0; n < std::ssize(along); ++n) {
    for (int i = 0; i < shape.length; ++i) {
      along[n] += real[n / modes * shape.length + i] * wave(n % modes * i, shape.length);
    }
  }
  Values spectrum;
  for (Index n = 0; n < std::ssize(along); ++n) {
    const Index row = n / modes % shape.rows;
    std::complex<double> mode = shape.across_rows ? 0 : along[n];
    for (int j = 0; j < shape.rows && shape.across_rows; ++j) {
      mode += along[n + (j - row) * modes] * wave(row * j, shape.rows);
    }
    spectrum.insert(spectrum.end(), {mode.real(), mode.imag()});
  }
  return spectrum;
}

Values cosines_by_definition(Basis basis, int length, Lines lines, const Values& points) {
  Values modes(points.size());
  for (Index k = 0; k < length; ++k) {
    for (Index i = 0; i < length; ++i) {
      const double angle =
          pi * ((k + (basis == Basis::sine ? 1 : 0)) * (2 * i + 1) % (Index{4} * length)) / (2 * length);
      const double weight = 2 * (basis == Basis::sine ? std::sin(angle) : std::cos(angle));
      for (Index line = 0; line < lines.count; ++line) {
        modes[line_start(line, lines.out_stride, length) + k * lines.out_stride] +=
            weight * points[line_start(line, lines.in_stride, length) + i * lines.in_stride];
      }
    }
  }
  return modes;
}

template <class Real>
double tolerance(Index terms) {
  return 40 * std::numeric_limits<Real>::epsilon() * std::sqrt(terms);
}

template <class Real, class Backend>
void check_fourier(Backend& backend, FftShape shape, const Values& real, const Values& spectrum) {
  const auto fft = plan_fft<Real>(backend, shape, 0);
  const Index terms = shape.across_rows ? shape.real_plane() : shape.length;
  const auto forward = [&](Real* in, Real* out) { fft->forward(in, out, nullptr); };
  const auto inverse = [&](Real* in, Real* out) { fft->inverse(in, out, nullptr); };
  EXPECT_LT(max_difference(result_of<Real>(backend, real, spectrum.size(), forward), spectrum), tolerance<Real>(terms));
  EXPECT_LT(max_difference(result_of<Real>(backend, scaled(spectrum, 1.0 / terms), real.size(), inverse), real),
            tolerance<Real>(16));
}

template <class Real, class Backend>
void check_cosines(Backend& backend, Basis basis, int length, Lines lines, const Values& points, const Values& modes) {
  const auto transformed = [&](Direction direction, Lines layout, const Values& values) {
    const auto plan = plan_cosine<Real>(backend, basis, direction, length, layout);
    return result_of<Real>(backend, values, values.size(), [&](Real* in, Real* out) { plan->apply(in, out); });
  };
  EXPECT_LT(max_difference(transformed(Direction::forward, lines, points), modes), tolerance<Real>(Index{4} * length));
  EXPECT_LT(max_difference(transformed(Direction::inverse, lines.reversed(), scaled(modes, 0.5 / length)), points),
            tolerance<Real>(16));
}

// Every radix comes first and last, and some tiles overhang. A factor of 11 goes to cuFFT.
TEST_P(Transforms, FourierModesAreThoseOfTheDefinition) {
  const std::vector<std::array<int, 3>> shapes{{2, 3, 1},    {7, 4, 5},   {9, 10, 3},  {16, 14, 700}, {64, 64, 3},
                                               {30, 135, 2}, {375, 6, 3}, {490, 5, 1}, {8, 600, 2},   {960, 2, 2},
                                               {22, 12, 2},  {12, 22, 2}, {2048, 3, 1}};
  on_device([&](auto& link) {
    for (const auto [length, rows, planes] : shapes) {
      for (const bool across_rows : {false, true}) {
        SCOPED_TRACE(testing::Message() << length << " x " << rows << ", across rows " << across_rows);
        const FftShape shape{length, rows, planes, across_rows};
        const Values real = random_values(shape.real_plane() * planes, 3);
        const Values spectrum = fourier_by_definition(shape, real);
        check_fourier<double>(link.backend(), shape, real, spectrum);
        check_fourier<float>(link.backend(), shape, real, spectrum);
      }
    }
  });
}

TEST_P(Transforms, CosinesAndSinesAreThoseOfTheDefinitionInEveryLayout) {
  on_device([&](auto& link) {
    for (const auto [length, row, planes] :
         {std::array{2, 3, 1}, {15, 41, 90}, {256, 7, 3}, {315, 10, 2}, {1200, 3, 1}}) {
      for (int n = 0; n < 8 && cosine_pays(placement.gpu, length, 8); ++n) {
        SCOPED_TRACE(testing::Message() << length << ", case " << n);
        const Basis basis = n < 4 ? Basis::cosine : Basis::sine;
        const Lines lines{Index{row} * planes, n % 2 == 0 ? 1 : row, n % 4 < 2 ? 1 : row};
        const Values points = random_values(lines.count * length, 4);
        const Values modes = cosines_by_definition(basis, length, lines, points);
        check_cosines<double>(link.backend(), basis, length, lines, points, modes);
        check_cosines<float>(link.backend(), basis, length, lines, points, modes);
      }
    }
  });
}

}  // namespace
}  // namespace halocline
