#include "solver/run/commands.hpp"

#include "solver/flow/fluxes.hpp"
#include "solver/run/console.hpp"
#include "solver/run/describe.hpp"

namespace halocline {

// The root reads for all, so that an edit during start-up cannot give the ranks different cases.
Case load_case(const World& world, const CaseRequest& request) {
  std::string text;
  world.on_root([&] {
    const std::optional<std::string> content = read_file(request.file);
    if (!content) throw BadInput(fmt::format("{}: there is no case file to read here", request.file.string()));
    text = *content;
  });
  world.broadcast(text);
  Case setup = parse_case(text, request.file, request.overrides);
  require_exit(setup);
  return setup;
}

void check_case(const World& world, const CaseRequest& request, int ranks) {
  const Case setup = load_case(world, request);
  require_slabs(setup.grid, ranks);
  say(world, "{}\n{} is valid", describe_case(setup, ranks), request.file.string());
}

void list_devices(const World& world, DeviceRequest request) {
  const Placement placement = place_ranks(world, {request.choice, true});
  say(world, "{}\nDevice: {}", describe_ranks(world, placement), describe_device(world, placement));
  if (placement.binding.shared && !request.share_gpu) say(world, "Ranks share a GPU, so a run needs --share-gpu");
}

}  // namespace halocline
