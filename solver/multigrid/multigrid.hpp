#pragma once

#include <deque>
#include <numbers>

#include "solver/heat/heat_slab.hpp"
#include "solver/multigrid/coarse_level.hpp"

namespace halocline {

/// Aggregation multigrid on the cells of a solid, with Notay and Vassilevski's K-cycle. Every call is collective.
template <class Backend>
class Multigrid {
 public:
  explicit Multigrid(HeatSlab<Backend>& solid) : solid_(solid) {
    keep_sinks();
    const std::array centres{centres_along(X, {0, grid_.axes[X].cells()}), centres_along(Y, {0, grid_.axes[Y].cells()}),
                             centres_along(Z, solid.slab.planes)};
    const HaloShape halo = halo_of_planes(solid.slab, grid_.plane_size());
    const CellNetwork cells{
        static_cast<int>(halo.size), solid.body, {centres[X].data() + 1, centres[Y].data() + 1, centres[Z].data() + 1}};
    for (bool goes_on = add_level(cells, halo, work()); goes_on;) {
      CoarseLevel<Backend>& last = levels_.back();
      goes_on = add_level(last.network.view(), last.network.halo, last.sinks.data());
      last.network.centres = {};
    }
  }

  /// Divided by the diagonal.
  float* rhs() const { return fields_[0]; }
  float* solution() const { return fields_[1]; }

  void cycle() { cycle(solid_, 0, rhs(), solution(), work()); }

  /// After the inertia has changed.
  void update_sinks() {
    keep_sinks();
    for (const float* finer = work(); const CoarseLevel<Backend>& level : levels_) {
      level.take_sinks(finer);
      finer = level.sinks.data();
    }
  }

  /// Replaces each cell's value with the sum over its connected body, which is one node of some level.
  /// Only the levels of a steady problem go that far.
  void sum_over_bodies(double* values, std::size_t depth = 0) const {
    if (depth == levels_.size()) return;
    const auto sums = levels_[depth].template make_vector<double>();
    levels_[depth].sum_members(values, sums.data());
    sum_over_bodies(sums.data(), depth + 1);
    levels_[depth].give_members(sums.data(), values, 0.0);
  }

 private:
  /// Two Jacobi sweeps with these weights damp the eigenvalues from 0.3 to 2 as Chebyshev's polynomial does.
  static constexpr std::array weights{1 / (1.15F + 0.85F / std::numbers::sqrt2_v<float>),
                                      1 / (1.15F - 0.85F / std::numbers::sqrt2_v<float>)};

  /// `depth` is that of the next coarser level.
  template <class Network>
  void cycle(Network& network, std::size_t depth, float* given, float* out, float* spare) {
    const auto relax = [&](float* from, float* to, float weight) {
      network.conduct(from, Relax{{given, to}, 1, weight, weight});
    };
    // The first sweep from zero only scales, so one pass makes two.
    network.conduct(given, Relax{{given, out}, weights[0] + weights[1], 0, weights[0] * weights[1]});
    if (depth < useful_levels_) {
      const CoarseLevel<Backend>& coarse = levels_[depth];
      network.conduct(out, Defect{{given, spare}});
      coarse.take_defect(spare);
      solve(depth);
      coarse.give_members(coarse.solution.data(), out, 1.0F);
    }
    relax(out, spare, weights[0]);
    relax(spare, out, weights[1]);
  }

  void solve(std::size_t depth) {
    const CoarseLevel<Backend>& level = levels_[depth];
    float* const given = level.rhs.data();
    float* const out = level.solution.data();
    if (!level.is_accelerated) return cycle(level, depth + 1, given, out, level.work.data());

    float* const first = level.first_proposal.data();
    Search* const steps = level.steps.data();
    const auto step = [&](float* proposal, const Search* last, Search* next) {
      cycle(level, depth + 1, given, proposal, level.work.data());
      level.conduct(proposal, MeasureProposal<float>{given, first}, products_.mine());
      products_.start();
      for_each(backend_, 1, ChooseStep{products_.finish(), last, next});
    };
    step(first, nullptr, steps);
    level.conduct(first, Deflate{{given, given}, steps});
    step(out, steps, steps + 1);
    for_each(backend_, level.network.halo.size, CombineSteps{steps, first, out});
  }

  /// Returns whether there is one to add.
  template <class Network>
  bool add_level(const Network& network, const HaloShape& halo, const float* sinks) {
    blocks_.coarsen(owners_.cuts(grid_));
    Coarsener<Backend, Network> coarsener(link_, grid_, network, halo);
    const bool is_useful = coarsener.survey(sinks, blocks_) && useful_levels_ == levels_.size();
    if (!is_useful && !solid_.setup.time.is_absent) return false;
    auto [aggregates, coarse] = coarsener.coarsen(owners_);
    const auto nodes = static_cast<Index>(link_.world().sum(aggregates.count));
    if (nodes == 0) return false;

    Handover handover;
    if (shed_owners(nodes)) {
      handover = {link_.world(), owners_, aggregates.count};
      coarse = coarse.handed_to(link_, owners_, handover);
    }
    levels_.emplace_back(link_, halo.size, std::move(aggregates), handover, std::move(coarse), accelerates(nodes));
    levels_.back().take_sinks(sinks);
    if (is_useful) ++useful_levels_;
    return true;
  }

  /// Aggregates never span ranks, so a rank must have layers to pair, and enough nodes to be worth its messages.
  bool shed_owners(Index nodes) {
    constexpr Index fewest_nodes = 4096;
    const int before = owners_.stride;
    while (owners_.count() > 1 &&
           (nodes < fewest_nodes * owners_.count() || blocks_.fewest_layers(owners_.cuts(grid_)) < 2)) {
      owners_.stride *= 2;
    }
    return owners_.stride > before;
  }

  /// Each accelerated level doubles the visits to all below it, whose time on a GPU is mostly that of their launches.
  bool accelerates(Index nodes) {
    constexpr Index fewest_nodes = 4096;
    constexpr int most_levels = 3;
    if (nodes < fewest_nodes || 4 * nodes > last_accelerated_nodes_ ||
        std::ranges::count(levels_, true, &CoarseLevel<Backend>::is_accelerated) == most_levels) {
      return false;
    }
    last_accelerated_nodes_ = nodes;
    return true;
  }

  Buffer<Backend, double> centres_along(int d, Range cells) const {
    const Axis& axis = grid_.axes[d];
    std::vector<double> centres{axis.position(cells.begin, false) - axis.gap(cells.begin - 1)};
    for (int i = cells.begin; i < cells.end; ++i) centres.push_back(axis.position(i, false));
    centres.push_back(centres.back() + axis.gap(cells.end - 1));
    return {backend_, centres};
  }

  float* work() const { return fields_[2]; }
  void keep_sinks() { solid_.conduct(rhs(), KeepSinks{{rhs(), work()}}); }

  HeatSlab<Backend>& solid_;
  Link<Backend>& link_ = solid_.link;
  Backend& backend_ = solid_.backend;
  const Grid& grid_ = solid_.setup.grid;
  FieldSet<Backend, float> fields_{backend_, solid_.layout, 3};
  Blocks blocks_{grid_};
  Owners owners_{link_.world().rank(), link_.world().size(), grid_.axes[Z].periodic};
  std::deque<CoarseLevel<Backend>> levels_;
  /// Below these, the sinks settle every node, and a cycle need not go.
  std::size_t useful_levels_ = 0;
  Index last_accelerated_nodes_ = grid_.cells();
  Reduction<Backend, MeasureProposal<float>::Totals> products_{link_};
};

}  // namespace halocline
