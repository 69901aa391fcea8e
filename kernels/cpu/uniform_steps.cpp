// A strip of rows marches through z, with three planes of each step held in the cache.
#include "kernels/heat/uniform_steps.hpp"

#include "kernels/cpu/loops.hpp"
#include "kernels/heat/constant_step.hpp"
#include "kernels/heat/tabulated_step.hpp"

namespace halocline {
namespace {

template <class Step>
class Wavefront {
  using Real = typename Step::Real;

 public:
  Wavefront(const Step& step, int steps, Range rows) : step_(step), steps_(steps), rows_(rows) {}

  void load(const Real* from, int k) {
    const Index plane = Index{step_.axis[Z].distant_source(k)} * step_.axis[Y].cells;
    for (int j = rows_of(0).begin; j < rows_of(0).end; ++j) {
      std::copy_n(from + (plane + step_.axis[Y].distant_source(j)) * length_, length_, row(0, j, k));
    }
  }

  /// Makes plane k of the state after `done` steps. The last goes to `to`.
  void advance(int done, int k, Real* to) {
    const Step step = step_;
    const int s = done - 1;
    for (int j = rows_of(done).begin; j < rows_of(done).end; ++j) {
      const Cell first{0, step.axis[Y].distant_source(j), step.axis[Z].distant_source(k)};
      Real* const own = row(s, j, k);
      const auto behind = [&](int end, Real inner) { return step.walls[end].at(s, step.point(X, first))(inner); };
      own[-1] = step.axis[X].wraps() ? own[length_ - 1] : behind(0, own[0]);
      own[length_] = step.axis[X].wraps() ? own[0] : behind(1, own[length_ - 1]);
      const Real* const south = beside({Y, 0}, s, j, k, first);
      const Real* const north = beside({Y, 1}, s, j, k, first);
      const Real* const below = beside({Z, 0}, s, j, k, first);
      const Real* const above = beside({Z, 1}, s, j, k, first);
      Real* const out = done < steps_ ? row(done, j, k) : to + (Index{k} * step.axis[Y].cells + j) * length_;
      step.with_sources(s, first[Z], [&](auto source_at) {
        HALOCLINE_INDEPENDENT
        for (int i = 0; i < length_; ++i) {
          const Cell cell{i, first[Y], first[Z]};
          const Cross<Real> cross{own[i], own[i - 1], own[i + 1], south[i], north[i]};
          out[i] =
              step.finish(step.go_on(s, cell, step.begin(below[i]), cross, source_at(step.point(Z, cell))), above[i]);
        }
      });
    }
  }

 private:
  /// Each step that is still to come needs one more row on either side.
  Range rows_of(int done) const {
    const int margin = step_.is_flat() ? 0 : steps_ - done;
    const Range wide{rows_.begin - margin, rows_.end + margin};
    return step_.axis[Y].wraps() ? wide : Range{std::max(wide.begin, 0), std::min(wide.end, step_.axis[Y].cells)};
  }

  Real* row(int done, int j, int k) {
    const int plane = 3 * done + (k + 3 * max_steps_per_pass) % 3;
    return storage_.data() + (face_count + Index{plane} * rows_of(0).size() + j - rows_of(0).begin) * pitch_;
  }

  /// `first` is the stored cell that starts row (j, k).
  const Real* beside(Face face, int done, int j, int k, Cell first) {
    const Cell next = stepped({0, j, k}, face.axis, face.outward());
    const Real* const own = row(done, j, k);
    if (face.axis == Y && step_.is_flat()) return own;
    if (!step_.axis[face.axis].is_past_wall(next[face.axis])) return row(done, next[Y], next[Z]);
    Real* const ghosts = storage_.data() + Index{face.index() - 1} * pitch_;
    const typename Step::Wall wall = step_.walls[face.index()];
    const int point = step_.point(face.axis, first);
    for (int i = 0; i < length_; ++i) ghosts[i] = wall.at(done, point + i)(own[i]);
    return ghosts;
  }

  Step step_;
  int steps_;
  Range rows_;
  int length_ = step_.axis[X].cells;
  int pitch_ = round_up(length_ + 2, 16);
  std::vector<Real> storage_ = std::vector<Real>((face_count + Index{3} * steps_ * rows_of(0).size()) * pitch_);
};

template <class Step, class Real>
HALOCLINE_VECTORISED void march(const Step& step, int steps, const Real* from, Real* to, Range rows, Range planes,
                                HeatContent* partials) {
  const int length = step.axis[X].cells;
  RowTallies<HeatContent> tallies(length);
  Wavefront<Step> front(step, steps, rows);
  for (int k = planes.begin - steps; k < planes.end + steps; ++k) {
    front.load(from, k);
    for (int done = 1; done <= steps; ++done) {
      const int plane = k - done;
      if (plane >= planes.begin - (steps - done) && !step.axis[Z].is_past_wall(plane)) front.advance(done, plane, to);
    }
    if (partials == nullptr || k - steps < planes.begin) continue;
    for (int j = rows.begin; j < rows.end; ++j) {
      const Real* const row = to + (Index{k - steps} * step.axis[Y].cells + j) * length;
      for (int i = 0; i < length; ++i) tallies.add(i, {{row[i] * step.volume}});
    }
    partials[k - steps - planes.begin] = tallies.take();
  }
}

}  // namespace

template <class Step, class Real>
void take_steps(Cpu& /*cpu*/, const Step& step, int steps, const Real* from, Real* to, Range planes,
                HeatContent* totals) {
  constexpr int max_rows = 32;
  const int height = step.axis[Y].cells;
  share_strips_among_threads(height, max_rows, planes, totals, [&](Range rows, Range part, HeatContent* partials) {
    march(step, steps, from, to, rows, part, totals != nullptr ? partials : nullptr);
  });
}

template void take_steps(Cpu&, const ConstantStep<float>&, int, const float*, float*, Range, HeatContent*);
template void take_steps(Cpu&, const ConstantStep<double>&, int, const double*, double*, Range, HeatContent*);
template void take_steps(Cpu&, const TabulatedStep<float>&, int, const float*, float*, Range, HeatContent*);
template void take_steps(Cpu&, const TabulatedStep<double>&, int, const double*, double*, Range, HeatContent*);

}  // namespace halocline
