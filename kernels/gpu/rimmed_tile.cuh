#pragma once

namespace halocline {

/// Width x Height cells in shared memory, inside a rim of one cell. A tile of one row is flat and has no rim in y.
template <int Width, int Height, bool NeedsCorners>
struct RimmedTile {
  static constexpr int width = Width;
  static constexpr int height = Height;
  static constexpr int rim_rows = Height == 1 ? 0 : 1;
  static constexpr int corner_rows = NeedsCorners ? rim_rows : 0;
  static constexpr int rim_cells = 2 * (rim_rows * Width + Height + 2 * corner_rows);
  static constexpr int pitch = Width + 2;
  static constexpr int size = pitch * (Height + 2 * rim_rows);

  /// The rows below and above first, so that their loads coalesce; then the two sides.
  __device__ static int2 rim_cell(int n) {
    if (n < 2 * rim_rows * Width) return {n % Width, n < Width ? -1 : Height};
    n -= 2 * rim_rows * Width;
    return {n % 2 == 0 ? -1 : Width, n / 2 - corner_rows};
  }

  __device__ static int slot(int2 cell) { return (cell.y + rim_rows) * pitch + cell.x + 1; }
};

}  // namespace halocline
