#include "solver/flow/outlet_response.hpp"

#include <fmt/format.h>
#include <lapacke.h>

#include <algorithm>
#include <stdexcept>

namespace halocline {

// The gradient of the plane means across a face is the source below it. Summing by parts, the mean at the high end less
// that of the box is the integral of that gradient times the part of the axis below the face.
std::vector<double> moment_weights(const Grid& grid, Face face) {
  const Axis& axis = grid.axes[face.axis];
  std::vector<double> weights(axis.cells());
  double mean = 0;
  for (int i = axis.cells() - 2; i >= 0; --i) {
    const double below = (axis.position(i, true) - axis.faces.front()) / axis.length();
    weights[i] = weights[i + 1] + axis.gap(i) * (below + face.end - 1) / grid.area(face);
    mean += weights[i] * axis.width(i) / axis.length();
  }
  for (double& weight : weights) weight -= mean;
  return weights;
}

// The unknowns are the outlets' shifts, and the one value that the moments of all outlets take with them. A shift adds
// to the moments of its own axis alone, since the weights have no mean.
OutletResponse outlet_response(const Case& setup) {
  const Grid& grid = setup.grid;
  const std::vector<Face> outlets = setup.outlets();
  const auto count = static_cast<int>(outlets.size());
  const int size = count + 1;
  constexpr int pitch = face_count + 1;
  std::vector<std::array<double, pitch>> matrix(size);
  std::vector<std::array<double, pitch>> sides(size);  // by moment, and then the net flux
  // These bring the rows to one scale.
  double length = 0;
  double area = 0;
  for (const Face face : outlets) length += grid.axes[face.axis].length(), area += grid.area(face);

  for (int row = 0; row < count; ++row) {
    const Face face = outlets[row];
    const std::vector<double> weights = moment_weights(grid, face);
    for (int column = 0; column < count; ++column) {
      if (outlets[column].axis != face.axis) continue;
      matrix[row][column] = (outlets[column].end == 0 ? weights.front() : weights.back()) * grid.area(face) / length;
    }
    sides[row][face.index()] = -1 / length;
    matrix[row][count] = 1;
    matrix[count][row] = grid.area(face) / area;
  }
  sides[count].back() = -1 / area;

  // Least squares, since nothing tells apart the two ends of an axis of one cell.
  std::vector<double> singular_values(size);
  int rank = 0;
  const int status = LAPACKE_dgelss(LAPACK_ROW_MAJOR, size, size, pitch, matrix.front().data(), pitch,
                                    sides.front().data(), pitch, singular_values.data(), 1e-13, &rank);
  if (status != 0) {
    throw std::runtime_error(fmt::format("LAPACK could not balance the outlets: dgelss returned {}", status));
  }
  OutletResponse response;
  for (int row = 0; row < count; ++row) {
    std::copy_n(sides[row].begin(), face_count, response.to_moment[outlets[row].index()].begin());
    response.to_flux[outlets[row].index()] = sides[row].back();
  }
  return response;
}

}  // namespace halocline
