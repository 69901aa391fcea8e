#include "solver/flow/initial.hpp"

#include "solver/grid/sampling.hpp"

namespace halocline {
namespace {

/// The finaliser of SplitMix64.
std::uint64_t mix(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
  return bits ^ (bits >> 31);
}

/// Uniform in [-1, 1), and a function of its arguments alone.
double noise_at(Index seed, int component, Index cell) {
  constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;
  const std::uint64_t bits = mix(mix(seed) + golden_ratio * (3 * cell + component + 1));
  return static_cast<double>(bits >> 11) * 0x1p-52 - 1;
}

}  // namespace

PlaneSource initial_values(const Case& setup, int component, const FieldSources& given) {
  const auto found = given.find(setup.grid.component_name(component));
  PlaneSource source = found != given.end()
                           ? found->second
                           : sample(setup.initial.values[component], setup.grid, Points(setup.grid, component));
  return [&setup, component, source = std::move(source)](Range planes, std::span<double> values) {
    const Initial& initial = setup.initial;
    source(planes, values);
    if (initial.noise == 0 || component == Temperature) return;
    const Index first = Index{planes.begin} * setup.grid.plane_size();
#pragma omp parallel for schedule(static)
    for (Index n = 0; n < std::ssize(values); ++n) {
      values[n] += initial.noise * noise_at(initial.seed, component, first + n);
    }
  };
}

}  // namespace halocline
