#include "solver/heat/heat.hpp"

#include "comm/links.hpp"
#include "solver/heat/constant_passes.hpp"
#include "solver/heat/implicit_steps.hpp"
#include "solver/heat/steady_heat.hpp"
#include "solver/heat/tabulated_passes.hpp"
#include "solver/heat/transient_heat.hpp"

namespace halocline {
namespace {

template <class Backend>
double stiffness_of(HeatSlab<Backend>& solid) {
  Reduction<Backend, MeasureStiffness::Totals> stiffness(solid.link);
  for_each(solid.backend, solid.cells(), MeasureStiffness{solid.body}, stiffness.mine());
  return stiffness.total().value[0];
}

template <class Real, class Backend>
std::unique_ptr<Model> make_explicit(std::unique_ptr<HeatSlab<Backend>> solid, double rate) {
  std::unique_ptr<HeatSteps<Backend, Real>> steps;
  if (!takes_steps_in_passes(solid->setup)) {
    steps = std::make_unique<ExplicitSteps<Backend, Real>>(*solid, rate);
  } else if (has_constant_steps(solid->setup)) {
    steps = std::make_unique<ConstantPasses<Backend, Real>>(*solid, rate);
  } else {
    steps = std::make_unique<TabulatedPasses<Backend, Real>>(*solid, rate);
  }
  return std::make_unique<TransientHeat<Backend, Real>>(std::move(solid), std::move(steps));
}

}  // namespace

template <class Backend>
std::unique_ptr<Model> make_heat(Link<Backend>& link, const Case& setup) {
  const Time& time = setup.time;
  auto solid = std::make_unique<HeatSlab<Backend>>(link, setup);
  if (time.is_absent) return std::make_unique<SteadyHeat<Backend>>(std::move(solid));

  if (may_step_implicitly(setup) && (time.implicit != Implicit::none || !is_stable(*time.dt, stiffness_of(*solid)))) {
    auto steps = std::make_unique<ImplicitSteps<Backend>>(*solid);
    return std::make_unique<TransientHeat<Backend, double>>(std::move(solid), std::move(steps));
  }
  const double rate = time.dt ? 0 : stiffness_of(*solid);  // with a stable dt, round-off must not raise a warning
  return setup.is_single ? make_explicit<float>(std::move(solid), rate) : make_explicit<double>(std::move(solid), rate);
}

template std::unique_ptr<Model> make_heat(Link<Cpu>&, const Case&);
#ifdef HALOCLINE_CUDA
template std::unique_ptr<Model> make_heat(Link<Gpu>&, const Case&);
#endif

}  // namespace halocline
