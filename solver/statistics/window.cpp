#include "solver/statistics/window.hpp"

#include <cmath>

namespace halocline {

Window::Window(double start, const std::map<std::string, double>& saved) : start_(start), end_(start) {
  for (const auto& [name, value] : saved) {
    if (name.starts_with(prefix)) means_[name.substr(prefix.size())] = value;
  }
  for (const auto& [name, place] : {std::pair{"start", &start_}, {"end", &end_}, {"samples", &samples_}}) {
    if (const auto entry = means_.extract(name)) *place = entry.mapped();
  }
}

void Window::add(double time, const Results& on_faces) {
  for (const auto& [name, value] : on_faces) means_[name] += share_of(time) * (value - means_[name]);
  end_ = time;
  ++samples_;
}

std::map<std::string, double> Window::scalars() const {
  std::map<std::string, double> all{{prefix + "start", start_}, {prefix + "end", end_}, {prefix + "samples", samples_}};
  for (const auto& [name, value] : means_) all[prefix + name] = value;
  return all;
}

Results Window::friction(const Case& setup) const {
  const Grid& grid = setup.grid;
  const auto is_no_slip = [&](Face face) {
    return setup.condition(face).flow == FaceCondition::Flow::given && !setup.is_open(face);
  };
  double force = 0;
  double area = 0;
  double height = unlimited;  // half the way to the wall opposite, or all the way to any other face
  for (const Face face : grid.faces()) {
    if (!is_no_slip(face) || is_empty()) continue;
    double stress = 0;
    for (const int c : grid.named_axes()) {
      if (c == face.axis) continue;
      stress = std::hypot(stress, means_.at("wall_shear." + grid.face_name(face) + "." + grid.axis_name(c)));
    }
    force += stress * grid.area(face);
    area += grid.area(face);
    height = std::min(height, grid.axes[face.axis].length() / (is_no_slip({face.axis, 1 - face.end}) ? 2 : 1));
  }
  if (area == 0 || setup.fluid.viscosity == 0) return {};
  const double velocity = std::sqrt(force / area);
  return {{"friction_velocity", velocity}, {"re_tau", velocity * height / setup.fluid.viscosity}};
}

}  // namespace halocline
