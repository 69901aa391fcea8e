#pragma once

#include "comm/reduction.hpp"
#include "solver/grid/field_set.hpp"
#include "solver/statistics/z_spectra.hpp"

namespace halocline {

/// The means, covariances and spectra of some fields at the cell centres, in the back end's memory.
template <class Backend, class Real>
class RunningMeans {
 public:
  /// By variable. They are left as they are.
  using Sample = std::array<Real*, max_variables>;

  /// `work` has the SamplePlan's size or more, and holds nothing between samples.
  RunningMeans(Link<Backend>& link, const Case& setup, const GridView<Real>& slab, std::span<Real> work)
      : world_(link.world()),
        backend_(link.backend()),
        case_(setup),
        widths_(slab.axis[Z].width),
        work_(work),
        integral_(link) {
    for (const MeansLayout& layout : means_layouts(setup, world_.rank(), world_.size())) {
      const FieldLayout planes{layout.planes, static_cast<int>(layout.plane_size()), 0, 0};
      arrays_.emplace(layout.axis, Array{layout, {backend_, planes, 1}});
    }
    if (plan_.lines) z_spectra_.emplace(link, setup.grid, *plan_.lines, plan_, work);
    for (int k = 0; k < slab_.size() && plan_.planes; k += plan_.planes->shape.planes) {
      ModeBatch batch = *plan_.planes;
      batch.shape.planes = std::min(batch.shape.planes, slab_.size() - k);
      auto& fft = ffts_[batch.shape.planes];
      if (!fft) fft = plan_fft<Real>(backend_, batch.shape, std::ssize(work) - plan_.planes_work);
      batches_.emplace_back(k, batch);
    }
  }

  /// Whether `blend` takes the pressure as the Poisson solver's modes, at the start of the work space and at any level.
  bool takes_pressure_modes() const { return plan_.pressure_modes_size > 0; }

  /// Gives a sample its share in the means. Collective.
  void blend(const Sample& sample, double share) {
    const auto variables = static_cast<int>(case_.variables().size());
    unrolled<3>([&](auto more) {
      if (variables == 3 + more) blend_planes<3 + more>(sample, share);
    });
    for (int v = 0; v < variables && z_spectra_; ++v) {
      const auto& [layout, values] = arrays_.at(Z);
      z_spectra_->blend(sample[v], values[0] + v * layout.quantity_size(), layout.plane_size(), share);
    }
  }

  std::vector<Field> fields() const {
    std::vector<Field> all;
    all.reserve(arrays_.size());
    for (const auto& [axis, array] : arrays_) {
      all.push_back({.name = array.layout.name, .values = array.values.stored(0), .scales = array.layout.scales});
    }
    return all;
  }

  void restore(const SavedState& state) const {
    for (const auto& [axis, array] : arrays_) array.values.fill(0, state.field(array.layout.name));
  }

 private:
  struct Array {
    MeansLayout layout;
    FieldSet<Backend, double> values;

    double* plane(int k) const { return values[0] + k * layout.plane_size(); }
  };

  template <int N>
  void blend_planes(const Sample& sample, double share) {
    const double pressure_level = takes_pressure_modes() ? mean_of_pressure_modes() : 0;
    for (const auto& [first, batch] : batches_) blend_batch<N>(sample, first, batch, pressure_level, share);
    if (!batches_.empty()) return;
    // Nothing is summed: each cell has its own moments.
    const Index points = moments().layout.points;
    BlendMoments<Real, N> blend{{}, nullptr, 0, moments().plane(0), points, share};
    for (int v = 0; v < N; ++v) blend.sample[v] = {sample[v], points, 1};
    for_each(backend_, slab_.size() * points, blend);
  }

  template <int N>
  void blend_batch(const Sample& sample, int first, const ModeBatch& batch, double pressure_level, double share) {
    const FftShape shape = batch.shape;
    Real* free = work_.data() + plan_.pressure_modes_size;
    std::array<const Real*, max_variables> modes{};
    std::array<double, max_variables> scale{};
    std::array<PointMeans<Real>, max_variables> means{};
    for (int v = 0; v < N; ++v) {
      const bool is_solved = v == case_.grid.dimensions && takes_pressure_modes();
      modes[v] = is_solved ? work_.data() + first * shape.spectral_plane()
                           : transform(batch, sample[v] + first * shape.real_plane(),
                                       std::exchange(free, free + batch.modes_size()));
      scale[v] = is_solved ? 1 : 1.0 / (shape.across_rows ? shape.real_plane() : shape.length);
      means[v] = {modes[v], shape.spectral_plane(), Index{2} * shape.modes(), scale[v], is_solved ? pressure_level : 0};
    }

    ModeSums<Backend, Real> sums(backend_, batch, free);
    sums.template multiply<N>(modes, scale);
    for (const auto& [axis, array] : arrays_) {
      if (axis == Y && shape.across_rows) {
        sums.blend_across_rows(array.plane(first), array.layout.plane_size(), share);
      } else if (axis == X || axis == Y) {
        sums.blend_along_rows(array.plane(first), array.layout.plane_size(), share);
      }
    }
    const Index points = moments().layout.points;
    for_each(backend_, shape.planes * points,
             BlendMoments<Real, N>{means, sums.products(), sums.summed_bands(), moments().plane(first), points, share});
  }

  const Array& moments() const { return arrays_.at(std::nullopt); }

  const Real* transform(const ModeBatch& batch, Real* planes, Real* modes) {
    Real* const fft_work = work_.data() + plan_.planes_work;
    if (plan_.is_transposed) {
      const Transpose<Real> transpose{planes, fft_work - batch.real_size(), batch.shape.length, batch.shape.rows};
      for_each(backend_, transpose.items(batch.shape.planes), transpose);
      planes = transpose.to;
    }
    ffts_.at(batch.shape.planes)->forward(planes, modes, fft_work);
    return modes;
  }

  /// Over the box.
  double mean_of_pressure_modes() {
    const IntegrateFirstMode<Real> integrate{work_.data(), batches_.front().second.shape.spectral_plane(), widths_};
    for_each(backend_, slab_.size(), integrate, integral_.mine());
    return integral_.total().value[0] / case_.grid.axes[Z].length();
  }

  World world_;
  Backend& backend_;
  const Case& case_;
  const Real* widths_;  // of the slab's planes
  std::span<Real> work_;
  Reduction<Backend, Tally<1, 0>> integral_;
  Range slab_ = case_.grid.slab(world_.rank(), world_.size()).planes;
  SamplePlan plan_{case_, world_.rank(), world_.size()};
  std::map<std::optional<int>, Array> arrays_;          // by the axis of their spectra
  std::vector<std::pair<int, ModeBatch>> batches_;      // each with its first plane in the slab
  std::map<int, std::unique_ptr<RealFft<Real>>> ffts_;  // by the planes of a batch
  std::optional<ZSpectra<Backend, Real>> z_spectra_;
};

}  // namespace halocline
