#include "solver/run/describe.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "solver/elliptic/plane_transform.hpp"
#include "solver/heat/method.hpp"

namespace halocline {
namespace {

template <class Describe>
std::string join_axes(const Grid& grid, const char* separator, Describe describe) {
  std::vector<std::string> parts;
  for (const int d : grid.named_axes()) parts.push_back(describe(d));
  return fmt::format("{}", fmt::join(parts, separator));
}

std::string counted(int count, const char* noun) { return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s"); }

const char* precision(bool is_single) { return is_single ? "single" : "double"; }

std::string describe_flow(const Case& setup, Face face) {
  const FaceCondition& condition = setup.condition(face);
  if (setup.is_outlet(face)) return "outflow";
  if (condition.flow == FaceCondition::Flow::free_slip) return "free-slip wall";
  if (std::all_of(condition.values.begin(), condition.values.begin() + 3, std::mem_fn(&Formula::is_zero))) {
    return "no-slip wall";
  }
  const std::string velocity = join_axes(setup.grid, ", ", [&](int c) { return condition.values[c].text(); });
  return fmt::format("{} ({})", setup.is_open(face) ? "open, with the velocity" : "no-slip wall moving at", velocity);
}

std::string describe_heat(const FaceCondition& condition) {
  using enum FaceCondition::Heat;
  const Formula& value = condition.values[Temperature];
  if (condition.heat == outflow) return "heat carried out";
  if (condition.heat == temperature) return "temperature " + value.text();
  if (condition.heat == convection) {
    return fmt::format("convection with h = {} to {}", condition.transfer.text(), value.text());
  }
  return value.is_zero() ? "insulated" : "heat flux " + value.text();
}

std::string describe_face(const Case& setup, int d, int end) {
  if (setup.grid.axes[d].periodic) return "periodic";
  if (setup.solid) return describe_heat(setup.condition({d, end}));
  return describe_flow(setup, {d, end}) + (setup.is_heated() ? "; " + describe_heat(setup.condition({d, end})) : "");
}

std::string describe_fluid(const Case& setup) {
  const Fluid& fluid = setup.fluid;
  std::string text = fmt::format("viscosity {:g}", fluid.viscosity);
  if (fluid.diffusivity) text += fmt::format(", diffusivity {:g}", *fluid.diffusivity);
  if (fluid.buoyancy == Vec3{}) return text;
  return text + fmt::format(", buoyancy ({})",
                            join_axes(setup.grid, ", ", [&](int d) { return fmt::format("{:g}", fluid.buoyancy[d]); }));
}

std::string describe_time(const Case& setup) {
  const Time& time = setup.time;
  std::string text = time.dt ? fmt::format("fixed dt {:g}", *time.dt) : fmt::format("adaptive dt, cfl {:g}", time.cfl);
  if (time.implicit != Implicit::none && !setup.solid) {
    text += ", implicit diffusion along " + (time.implicit == Implicit::all ? "all axes" : setup.grid.axis_name(Z));
  }
  return time.steady > 0 ? text + fmt::format(", until steady to {:g}", time.steady) : text;
}

std::string describe_axis(const Case& setup, int d) {
  const Axis& axis = setup.grid.axes[d];
  const std::string spacing = axis.uniform ? fmt::format("uniform, width {:.4g}", axis.width(0))
                                           : fmt::format("stretched, least width {:.4g}", axis.min_width());
  return fmt::format("  {0}         {1:g} to {2:g}, {3}\n  {0}_min     {4}\n  {0}_max     {5}\n",
                     setup.grid.axis_name(d), axis.faces.front(), axis.faces.back(), spacing,
                     describe_face(setup, d, 0), describe_face(setup, d, 1));
}

std::string describe_pressure(const Case& setup, const std::optional<GpuInfo>& gpu) {
  const Grid& grid = setup.grid;
  return join_axes(grid, ", ", [&](int d) {
    const Axis& axis = grid.axes[d];
    if (d == Z) return (axis.periodic ? "cyclic tridiagonal in " : "tridiagonal in ") + grid.axis_name(d);
    if (axis.is_flat()) return "nothing in " + grid.axis_name(d);
    const AxisTransform transform = transform_of(axis, {}, gpu, setup.value_bytes());
    return (transform == AxisTransform::fft      ? "FFT in "
            : transform == AxisTransform::cosine ? "cosine transform in "
                                                 : "matmul in ") +
           grid.axis_name(d);
  });
}

std::string describe_flow_methods(const Case& setup, const std::optional<GpuInfo>& gpu) {
  return fmt::format(
      "Flow        incompressible, {}\n"
      "Space       second-order staggered finite volumes, {} precision\n"
      "Time        Runge-Kutta 3, {}\n"
      "Pressure    {}\n",
      describe_fluid(setup), precision(setup.is_single), describe_time(setup), describe_pressure(setup, gpu));
}

std::string describe_phase(const Case& setup, const Phase& phase) {
  std::string text = fmt::format("  {:<9} ", phase.name);
  if (phase.where) text += fmt::format("where {}: ", phase.where->text());
  if (phase.labels) {
    const auto [first, last] = *phase.labels;
    text += first == last ? fmt::format("value {}: ", first) : fmt::format("values {} to {}: ", first, last);
  }
  text += "conductivity " + phase.conductivity.text();
  if (!setup.time.is_absent) text += ", heat capacity " + phase.heat_capacity.text();
  return text + (phase.source.is_zero() ? "" : ", source " + phase.source.text()) + "\n";
}

std::string describe_heat_methods(const Case& setup) {
  const Solid& solid = *setup.solid;
  const bool may_be_implicit = may_step_implicitly(setup);
  const bool is_sure = !may_be_implicit || setup.time.implicit != Implicit::none;
  std::string text = fmt::format("Heat        conduction{}\n", solid.image.empty() ? "" : " in " + solid.image);
  for (const Phase& phase : solid.phases) text += describe_phase(setup, phase);
  text += fmt::format("Space       second-order finite volumes, {} precision{}\n", precision(keeps_single(setup)),
                      setup.is_single && !is_sure ? ", unless dt proves stable" : "");
  if (!setup.time.is_absent) text += fmt::format("Time        {}\n", describe_time(setup));
  return text + fmt::format("Method      {}{}\n", describe_method(setup, may_be_implicit),
                            is_sure ? "" : ", unless dt proves stable");
}

std::string describe_slabs(const Grid& grid, int ranks) {
  const int planes = grid.axes[Z].cells();
  const std::string thinner = planes % ranks == 0 ? "" : fmt::format("{} or ", planes / ranks);
  return fmt::format("{} of {}{} planes along {}", counted(ranks, "slab"), thinner, ceil_div(planes, ranks),
                     grid.axis_name(Z));
}

std::string describe_cells(const Grid& grid) {
  return join_axes(grid, " x ", [&](int d) { return std::to_string(grid.axes[d].cells()); });
}

std::string describe_memory(const MemoryPlan& memory) {
  const Index bytes = memory.device + memory.buffer_on_device();
  const std::string buffer = describe_bytes(static_cast<double>(memory.buffer));
  std::string text = fmt::format("{} per rank ({} bytes)", describe_bytes(static_cast<double>(bytes)), bytes);
  if (!memory.why_unbuffered.empty()) return text + "\nOutput      holds up the steps, since " + memory.why_unbuffered;
  if (memory.buffer == 0) return text;
  return memory.gpu
             ? fmt::format("{} on the GPU, and {} on the host to buffer output", text, buffer)
             : fmt::format("{}, of which {} buffers output, and would stay on the host beside a GPU", text, buffer);
}

std::string describe_statistics(const Case& setup) {
  if (!setup.statistics) return "";
  const auto& [start, every, spectra] = *setup.statistics;
  std::vector<std::string> over{"time"};
  for (const int d : setup.grid.named_axes()) {
    if (setup.grid.axes[d].periodic) over.push_back(setup.grid.axis_name(d));
  }
  return fmt::format("Statistics  over {}, from time {:g}, every {:g} {}\n", fmt::join(over, ", "), start,
                     every.interval, every.unit == Cadence::Unit::steps ? "steps" : "in time");
}

/// A line for each, the longest first, with its part of the whole.
std::string describe_times(const char* heading, const Profile& profile) {
  std::multimap<double, std::string, std::greater<>> phases;
  double whole = 0;
  for (const auto& [name, seconds] : profile) {
    phases.emplace(seconds, name);
    whole += seconds;
  }
  std::string text = phases.empty() ? "" : heading;
  for (const auto& [seconds, name] : phases) {
    text += fmt::format("\n  {:<26} {:9.3f} s {:5.1f}%", name, seconds, 100 * seconds / whole);
  }
  return text;
}

}  // namespace

std::string describe_bytes(double bytes) {
  if (bytes < 1e5) return fmt::format("{:.2g} MB", bytes / 1e6);
  return bytes < 1e9 ? fmt::format("{:.1f} MB", bytes / 1e6) : fmt::format("{:.2f} GB", bytes / 1e9);
}

std::string describe_case(const Case& setup, int ranks, const MemoryPlan& memory) {
  const Grid& grid = setup.grid;
  return fmt::format(
      "Grid        {} cells\n{}"
      "{}{}Slabs       {}\n"
      "Memory      {}",
      describe_cells(grid), join_axes(grid, "", [&](int d) { return describe_axis(setup, d); }),
      setup.solid ? describe_heat_methods(setup) : describe_flow_methods(setup, memory.gpu), describe_statistics(setup),
      describe_slabs(grid, ranks), describe_memory(memory));
}

std::string describe_checkpoint(const Checkpoint& checkpoint) {
  const Clock& clock = checkpoint.state.clock;
  const Grid& grid = checkpoint.setup.grid;
  std::vector<std::string> fields;
  for (const auto& [name, source] : checkpoint.state.fields) fields.push_back(name);
  return fmt::format(
      "Format      {}\n"
      "Step        {}\n"
      "Time        {}, after a step of {:g}\n"
      "Grid        {} cells\n{}"
      "Fields      {}, in {} precision\n"
      "Provenance  {}",
      checkpoint.format, clock.step, clock.time, clock.dt, describe_cells(grid),
      join_axes(grid, "", [&](int d) { return describe_axis(checkpoint.setup, d); }), fmt::join(fields, ", "),
      precision(checkpoint.is_single), checkpoint.provenance);
}

std::string describe_end(const Case& setup, const Summary& summary, const Path& folder) {
  const Clock& clock = summary.clock;
  const bool is_finished = summary.stop_reason.empty();
  const std::string when = setup.time.is_absent ? fmt::format("iteration {}", clock.step)
                                                : fmt::format("step {}, time {:g}", clock.step, clock.time);
  std::string text =
      fmt::format("{} at {}, in {:.3g} s", is_finished ? "Finished" : "Stopped (" + summary.stop_reason + ")", when,
                  summary.solve_seconds);
  if (const auto speed = summary.ns_per_cell_step()) text += fmt::format(", {:.3g} ns per cell and step", *speed);
  if (summary.is_steady && !setup.time.is_absent) {
    text += *summary.is_steady ? "\nSteady" : "\nNot steady yet";
    if (clock.change < unlimited) text += fmt::format(": the fastest change is {:.3g} per unit time", clock.change);
  }
  std::size_t width = 21;
  for (const auto& [name, value] : summary.results) width = std::max(width, name.size());
  for (const auto& [name, value] : summary.results) {
    text += fmt::format("\n  {:<{}} {}", name, width, std::isinf(value) ? "none" : fmt::format("{:.10g}", value));
  }
  Profile phases = summary.phase_seconds;
  phases["setup"] = summary.setup_seconds;
  text += describe_times("\nWhere the time went", phases) + describe_times("\nWithin the steps", summary.step_seconds);
  return fmt::format("{}\nResults are in {}{}", text, folder.string(),
                     is_finished ? "" : ", with a checkpoint: run the case again to go on");
}

std::string describe_device(const World& world, const Placement& placement) {
  const std::string ranks = counted(world.size(), "rank");
  if (!placement.gpu) {
    return fmt::format("cpu, {} of {} ({})", ranks, counted(placement.threads, "thread"), placement.binding.why_cpu);
  }
  return fmt::format("gpu, {} on {}{}", ranks, placement.gpu->name,
                     placement.binding.shared ? " (shared, so the speed means nothing)" : "");
}

std::string describe_ranks(const World& world, const Placement& placement) {
  std::string line = fmt::format("rank {} on {}: ", world.rank(), placement.host);
  if (const auto& gpu = placement.gpu) {
    line += fmt::format("bound to GPU {} of {} visible, {}, {}, compute capability {}.{}, {}",
                        placement.binding.ordinals[world.rank()], placement.visible_gpus, gpu->name, gpu->uuid,
                        gpu->major, gpu->minor, describe_bytes(static_cast<double>(gpu->memory_bytes)));
  } else {
    line += fmt::format("cpu, {}, {} visible", counted(placement.threads, "thread"),
                        counted(placement.visible_gpus, "GPU"));
  }
  return fmt::format("{}", fmt::join(world.gather(line), "\n"));
}

}  // namespace halocline
