#pragma once

#include "comm/link.hpp"
#include "kernels/buffer.hpp"
#include "kernels/field_ops.hpp"
#include "kernels/loops.hpp"
#include "solver/grid/probe_cells.hpp"
#include "solver/grid/state.hpp"

namespace halocline {

/// One field at the probes of a case.
template <class Backend>
class Probes {
 public:
  /// The field lies where `component` does.
  Probes(Link<Backend>& link, const Case& setup, int component, std::string name)
      : link_(link),
        case_(setup),
        name_(std::move(name)),
        around_(setup, setup.grid.slab(link.world().rank(), link.world().size()), component),
        cells_(link.backend(), around_.cells),
        readings_(link.backend(), cells_.size()) {}

  /// reader(cell) gives a Reading on the back end. Collective.
  template <class Reader>
  void add_results(const Reader& reader, Results& results) const {
    if (case_.probes.empty()) return;
    for_each(link_.backend(), cells_.size(), ReadCells<Reader>{reader, cells_.data(), readings_.data()});
    const std::vector<double> values =
        around_.interpolate(link_.world(), download(link_.backend(), readings_.data(), readings_.size()));
    for (std::size_t n = 0; n < values.size(); ++n) {
      results.emplace_back("probes." + case_.probes[n].name + "." + name_, values[n]);
    }
  }

 private:
  Link<Backend>& link_;
  const Case& case_;
  std::string name_;
  ProbeCells around_;
  Buffer<Backend, Cell> cells_;
  Buffer<Backend, Reading> readings_;
};

}  // namespace halocline
