#pragma once

#include "comm/reduction.hpp"
#include "kernels/field_ops.hpp"
#include "kernels/loops.hpp"

namespace halocline {

/// The mean of a field at the cell centres, over the whole box. Every call is collective.
template <class Backend, class Real>
class VolumeMean {
 public:
  VolumeMean(Link<Backend>& link, const GridView<Real>& slab, double volume)
      : backend_(link.backend()), slab_(slab), volume_(volume), integral_(link) {}

  double of(const Real* field) {
    for_each_cell(backend_, slab_, Integral<Real>{field}, integral_.mine());
    return integral_.total().value[0] / volume_;
  }

  void remove_from(Real* field) { for_each_cell(backend_, slab_, AddConstant<Real>{field, -of(field)}, nullptr); }

 private:
  Backend& backend_;
  GridView<Real> slab_;
  double volume_;
  Reduction<Backend, typename Integral<Real>::Totals> integral_;
};

}  // namespace halocline
