#include "solver/run/start.hpp"

#include <fmt/format.h>

#include "solver/case/changes.hpp"
#include "solver/grid/interpolation.hpp"
#include "solver/io/checkpoint.hpp"
#include "solver/statistics/window.hpp"

namespace halocline {

void require_initial_checkpoint(const Case& setup) {
  const Path& path = setup.initial.from;
  if (path.empty()) return;
  if (!std::filesystem::is_regular_file(path)) {
    throw BadInput(fmt::format("initial.from must be a checkpoint file, and there is none at {}", path.string()));
  }
  if (open_checkpoint(path).setup.grid.dimensions > setup.grid.dimensions) {
    throw BadInput(fmt::format("initial.from is a 3-D run, from which a 2-D case cannot start: {}", path.string()));
  }
}

std::map<std::string, double> load_origin(const World& world, const Origin& origin, const Case& setup, Model& model) {
  const Path& path = origin.file_to_read(setup);
  if (path.empty()) {
    model.start({});
    return {};
  }
  Checkpoint checkpoint;
  world.agree([&] { checkpoint = open_checkpoint(path); });
  if (origin.checkpoint.empty()) {
    model.start(interpolate(checkpoint.state.fields, checkpoint.setup.grid, setup.grid));
    return {};
  }
  if (!statistics_go_on(checkpoint.setup, setup)) {
    std::erase_if(checkpoint.state.scalars,
                  [](const auto& scalar) { return scalar.first.starts_with(Window::prefix); });
  }
  model.restore(checkpoint.state, std::ranges::any_of(changes_between(checkpoint.setup, setup), &Change::alters_steps));
  return checkpoint.state.scalars;
}

}  // namespace halocline
