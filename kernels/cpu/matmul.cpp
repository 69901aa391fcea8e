#include "kernels/matmul.hpp"

#include <cblas.h>

#include "kernels/cpu/cpu.hpp"
#include "kernels/cpu/loops.hpp"

namespace halocline {
namespace {

/// Some neighbouring lines in double precision, in a thread's cache. They lie as rows or columns, as in their field.
class Block {
 public:
  Block(int max_lines, int points, int field_stride)
      : points_(points), stride_(field_stride), values_(Index{2} * max_lines * points) {}

  bool is_rows() const { return stride_ == 1; }
  int pitch(int lines) const { return is_rows() ? points_ : lines; }
  double* part(int parity) { return values_.data() + parity * values_.size() / 2; }

  /// Calls visit(even, odd, low, high) with each point's two parts, and the offsets of it and its image in the field.
  template <class Visit>
  void for_each_point(int lines, const LineMatrix& matrix, Visit visit) {
    double* even = part(0);
    double* odd = part(1);
    const Index last = matrix.used - 1;
    if (is_rows()) {
      for (Index line = 0, start = 0; line < lines; ++line, start += matrix.size) {
        HALOCLINE_INDEPENDENT
        for (int k = 0; k < points_; ++k) {
          visit(even[line * points_ + k], odd[line * points_ + k], start + k, start + last - k);
        }
      }
    } else {
      for (Index k = 0; k < points_; ++k) {
        HALOCLINE_INDEPENDENT
        for (int line = 0; line < lines; ++line) {
          visit(even[k * lines + line], odd[k * lines + line], k * stride_ + line, (last - k) * stride_ + line);
        }
      }
    }
  }

 private:
  int points_;
  int stride_;
  std::vector<double> values_;
};

template <class Real>
HALOCLINE_VECTORISED void gather(const LineMatrix& matrix, int lines, const Real* in, Block& block) {
  const auto copy = [&]<Fold Kind>() {
    block.for_each_point(lines, matrix, [&](double& even, double& odd, Index low, Index high) {
      even = in[low];
      if constexpr (Kind != Fold::none) odd = in[high];
      if constexpr (Kind == Fold::input) butterfly(even, odd);
    });
  };
  if (matrix.fold == Fold::none) copy.template operator()<Fold::none>();
  if (matrix.fold == Fold::input) copy.template operator()<Fold::input>();
  if (matrix.fold == Fold::output) copy.template operator()<Fold::output>();
}

template <class Real>
HALOCLINE_VECTORISED void scatter(const LineMatrix& matrix, int lines, Block& block, Real* out) {
  const auto copy = [&]<Fold Kind>() {
    block.for_each_point(lines, matrix, [&](double even, double odd, Index low, Index high) {
      if constexpr (Kind == Fold::output) butterfly(even, odd);
      // In this order, for the middle point.
      if constexpr (Kind != Fold::none) out[high] = static_cast<Real>(odd);
      out[low] = static_cast<Real>(even);
    });
  };
  if (matrix.fold == Fold::none) copy.template operator()<Fold::none>();
  if (matrix.fold == Fold::input) copy.template operator()<Fold::input>();
  if (matrix.fold == Fold::output) copy.template operator()<Fold::output>();
}

template <class Real>
class BlasMatmul final : public LineTransform<Real> {
 public:
  BlasMatmul(const LineMatrix& matrix, Lines lines)
      : shape_{matrix.size, matrix.used, matrix.fold, {}},
        lines_(lines),
        points_(matrix.fold == Fold::none ? matrix.size : matrix.half()) {
    if (matrix.fold == Fold::none) parts_.push_back(matrix.entries);
    for (int parity = 0; parity < 2 && matrix.fold != Fold::none; ++parity) {
      std::vector<double>& part = parts_.emplace_back();
      for (int out = 0; out < points_; ++out) {
        for (int in = 0; in < points_; ++in) part.push_back(matrix.half_entry(parity, out, in));
      }
    }
  }

  void apply(const Real* in, Real* out) override {
    // The blocks depend on the sizes alone, so any number of threads gives the same bits. None spans two planes.
    const int interleaved = std::max(lines_.in_stride, lines_.out_stride);
    const Index group = interleaved == 1 ? lines_.count : interleaved;
    const Index blocks = ceil_div(group, std::clamp<Index>(lines_.count / 8, 32, 128));
    const auto max_lines = static_cast<int>(ceil_div(group, blocks));
#pragma omp parallel
    {
      Block from(max_lines, points_, lines_.in_stride);
      Block to(max_lines, points_, lines_.out_stride);
#pragma omp for schedule(static)
      for (Index n = 0; n < lines_.count / group * blocks; ++n) {
        const Index first = n * group / blocks;
        const auto lines = static_cast<int>((n + 1) * group / blocks - first);
        gather(shape_, lines, in + line_start(first, lines_.in_stride, shape_.size), from);
        for (int parity = 0; parity < std::ssize(parts_); ++parity) multiply(parity, lines, from, to);
        scatter(shape_, lines, to, out + line_start(first, lines_.out_stride, shape_.size));
        for (Index line = first; line < first + lines && shape_.used < shape_.size; ++line) {
          out[line_start(line, lines_.out_stride, shape_.size) + Index{shape_.used} * lines_.out_stride] = 0;
        }
      }
    }
  }

 private:
  void multiply(int parity, int lines, Block& from, Block& to) const {
    const double* matrix = parts_[parity].data();
    const auto order = from.is_rows() == to.is_rows() ? CblasNoTrans : CblasTrans;
    if (to.is_rows()) {
      cblas_dgemm(CblasRowMajor, order, CblasTrans, lines, points_, points_, 1.0, from.part(parity), from.pitch(lines),
                  matrix, points_, 0.0, to.part(parity), points_);
    } else {
      cblas_dgemm(CblasRowMajor, CblasNoTrans, order, points_, lines, points_, 1.0, matrix, points_, from.part(parity),
                  from.pitch(lines), 0.0, to.part(parity), lines);
    }
  }

  LineMatrix shape_;  // without its entries
  Lines lines_;
  int points_;                              // of each part
  std::vector<std::vector<double>> parts_;  // the whole matrix, or its even and odd halves
};

}  // namespace

template <class Real>
std::unique_ptr<LineTransform<Real>> plan_matmul(Cpu& cpu, const LineMatrix& matrix, Lines lines) {
  cpu.note_allocation(matmul_bytes(matrix));
  return std::make_unique<BlasMatmul<Real>>(matrix, lines);
}

template std::unique_ptr<LineTransform<float>> plan_matmul(Cpu&, const LineMatrix&, Lines);
template std::unique_ptr<LineTransform<double>> plan_matmul(Cpu&, const LineMatrix&, Lines);

}  // namespace halocline
