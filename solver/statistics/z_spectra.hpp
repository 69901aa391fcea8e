#pragma once

#include "comm/link.hpp"
#include "solver/statistics/mode_sums.hpp"

namespace halocline {

/// Spectra along the axis that the slabs cut. Each rank collects whole lines, so a field crosses the network.
template <class Backend, class Real>
class ZSpectra {
 public:
  ZSpectra(Link<Backend>& link, const Grid& grid, const ModeBatch& batch, const SamplePlan& plan, std::span<Real> work)
      : link_(link),
        grid_(grid),
        batch_(batch),
        lines_(work.data()),
        modes_(lines_ + plan.lines_size),
        sums_(backend_, batch, modes_ + batch.modes_size()),
        fft_work_(work.subspan(plan.lines_work)) {
    if (batch.shape.planes > 0) fft_ = plan_fft<Real>(backend_, batch.shape, std::ssize(fft_work_));
  }

  /// Gives a field its share in the spectra, whose planes are `stride` apart. Collective.
  void blend(const Real* field, double* spectra, Index stride, double share) {
    const Transpose<Real> to_pieces{field, lines_, planes_of(world_.rank()).size(), grid_.plane_size()};
    for_each(backend_, to_pieces.items(1), to_pieces);
    if (world_.size() > 1) join_pieces();
    if (!fft_) return;
    fft_->forward(lines_, modes_, fft_work_.data());
    sums_.template multiply<1>({modes_}, {1.0 / batch_.shape.length});
    sums_.blend_along_rows(spectra, stride, share);
  }

 private:
  /// Trades the slab's pieces of all lines for all pieces of this rank's lines.
  void join_pieces() {
    const int rows = batch_.shape.rows;
    const Index my_lines = Index{batch_.shape.planes} * rows;
    const Index my_length = planes_of(world_.rank()).size();
    Exchange exchange;
    for (int rank = 0; rank < world_.size(); ++rank) {
      const Range theirs = share_of(grid_.plane_size() / rows, rank, world_.size());
      add_message(exchange.sends, rank, lines_ + theirs.begin * my_length * rows, theirs.size() * my_length * rows);
      add_message(exchange.receives, rank, modes_ + planes_of(rank).begin * my_lines,
                  planes_of(rank).size() * my_lines);
    }
    link_.start(exchange);
    link_.finish();
    for (int rank = 0; rank < world_.size(); ++rank) {
      const Range piece = planes_of(rank);
      for_each(
          backend_, piece.size() * my_lines,
          PlacePieces<Real>{modes_ + piece.begin * my_lines, lines_ + piece.begin, piece.size(), batch_.shape.length});
    }
  }

  Range planes_of(int rank) const { return grid_.slab(rank, world_.size()).planes; }

  Link<Backend>& link_;
  Backend& backend_ = link_.backend();
  const World& world_ = link_.world();
  const Grid& grid_;
  ModeBatch batch_;
  Real* lines_;
  Real* modes_;
  ModeSums<Backend, Real> sums_;
  std::span<Real> fft_work_;
  std::unique_ptr<RealFft<Real>> fft_;  // none where there are more ranks than rows
};

}  // namespace halocline
