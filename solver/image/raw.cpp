#include "solver/image/formats.hpp"
#include "solver/image/threads.hpp"

namespace halocline {
namespace {

class COrderImage : public Image {
 public:
  COrderImage(InputFile file, RawArray array) : file_(std::move(file)), array_(std::move(array)) {}

  std::vector<int> shape() const override { return array_.shape; }

  void read(Range planes, std::span<Label> labels) const override {
    constexpr Index run_size = 1 << 16;  // so that the samples are still in the cache when they are converted
    const Index first = planes.begin * plane_size(array_.shape);
    try_on_threads(static_cast<int>((std::ssize(labels) + run_size - 1) / run_size), [&](Range runs) {
      std::vector<std::byte> samples;
      for (Index start = runs.begin * run_size; start < runs.end * run_size; start += run_size) {
        const auto run = labels.subspan(start, std::min(run_size, std::ssize(labels) - start));
        samples.resize(run.size() * array_.sample_bytes);
        file_.read(array_.offset + (first + start) * array_.sample_bytes, samples);
        array_.convert(samples.data(), run);
      }
    });
  }

 private:
  InputFile file_;
  RawArray array_;
};

/// Every plane is spread over the whole file, which is mapped so that a few planes do not cost a copy of it all.
class FortranOrderImage : public Image {
 public:
  FortranOrderImage(const InputFile& file, RawArray array) : bytes_(file.map()), array_(std::move(array)) {}

  std::vector<int> shape() const override { return array_.shape; }

  void read(Range planes, std::span<Label> labels) const override {
    constexpr Index tile_width = 64;  // transposed within the cache
    const Index nz = array_.shape.front();
    const Index nx = array_.shape.back();
    const Index ny = plane_size(array_.shape) / nx;
    const Index depth = planes.size();
    try_on_threads(static_cast<int>(ny), [&](Range rows) {
      std::vector<Label> tile(std::min(tile_width, nx) * depth);
      for (Index left = 0; left < nx; left += tile_width) {
        const Index width = std::min(tile_width, nx - left);
        for (Index j = rows.begin; j < rows.end; ++j) {
          for (Index i = 0; i < width; ++i) {
            const Index first = ((left + i) * ny + j) * nz + planes.begin;
            array_.convert(bytes_.get() + array_.offset + first * array_.sample_bytes,
                           std::span(tile).subspan(i * depth, depth));
          }
          for (Index k = 0; k < depth; ++k) {
            for (Index i = 0; i < width; ++i) labels[(k * ny + j) * nx + left + i] = tile[i * depth + k];
          }
        }
      }
    });
  }

 private:
  std::shared_ptr<const std::byte> bytes_;
  RawArray array_;
};

}  // namespace

std::unique_ptr<Image> open_raw(InputFile file, const RawArray& array) {
  file.require(array.offset, array.bytes());
  if (array.is_fortran_order) return std::make_unique<FortranOrderImage>(file, array);
  return std::make_unique<COrderImage>(std::move(file), array);
}

}  // namespace halocline
