#include "solver/run/commands.hpp"

#include "solver/flow/fluxes.hpp"
#include "solver/heat/phase_map.hpp"
#include "solver/io/checkpoint.hpp"
#include "solver/run/console.hpp"
#include "solver/run/describe.hpp"
#include "solver/run/patience.hpp"
#include "solver/run/start.hpp"

namespace halocline {
namespace {

/// Empty where there is no such checkpoint, as there need not be once a run is under way.
std::string fingerprint_of(const Path& path) {
  try {
    return open_checkpoint(path).fingerprint;
  } catch (const BadInput&) {
    return "";
  }
}

}  // namespace

// The root reads for all, so that an edit during start-up cannot give the ranks different cases.
Case load_case(const World& world, const CaseRequest& request) {
  std::string text;
  world.on_root([&] {
    const std::optional<std::string> content = read_file(request.file, max_case_bytes + 1);
    if (!content) throw BadInput(fmt::format("{}: there is no case file to read here", request.file.string()));
    if (content->size() > max_case_bytes) {
      throw BadInput(fmt::format("{}: is too large for a case file, which has at most {} bytes", request.file.string(),
                                 max_case_bytes));
    }
    text = *content;
  });
  world.broadcast(text);
  Case setup;
  world.agree([&] { setup = parse_case(text, request.file, request.overrides, shape_of_image); });
  if (!setup.initial.from.empty()) {
    std::string fingerprint = world.is_root() ? fingerprint_of(setup.initial.from) : "";
    world.broadcast(fingerprint);
    if (!fingerprint.empty()) {
      setup = parse_case(setup.text, request.file, {fmt::format("initial.from_checksum='{}'", fingerprint)});
    }
  }
  if (!setup.solid) require_exit(setup);
  if (setup.solid && !setup.solid->image.empty()) {
    const ImageSurvey survey = survey_image(world, setup);
    setup = parse_case(setup.text, request.file, {fmt::format("geometry.checksum='{:016x}'", survey.checksum)});
    setup.solid->conducting_part = survey.conducting_part;
  }
  return setup;
}

void check_case(const World& world, const CaseRequest& request, int ranks) {
  const Case setup = load_case(world, request);
  require_slabs(setup, ranks);
  world.on_root([&] { require_initial_checkpoint(setup); });
  const std::vector<GpuInfo> gpus = usable_gpus(list_gpus()).gpus;
  const MemoryPlan memory(setup, ranks, gpus.empty() ? std::nullopt : std::optional(gpus.front()));
  say(world, "{}\n{} is valid", describe_case(setup, ranks, memory), request.file.string());
}

void inspect_checkpoint(const Job& job, const Path& path) {
  const World& world = job.world;
  Checkpoint checkpoint;
  world.agree([&] {
    if (std::error_code unreadable; !std::filesystem::is_regular_file(path, unreadable)) {
      throw BadInput(fmt::format("{}: there is no checkpoint file here", path.string()));
    }
    checkpoint = open_checkpoint(path);
  });
  say(world, "File        {}\n{}", path.string(), describe_checkpoint(checkpoint));
  job.watchdog.expect("the check of " + path.string(),
                      most_seconds_for_bytes(static_cast<double>(std::filesystem::file_size(path))));
  verify_checkpoint(world, path);
  say(world, "Checksums   {}",
      checkpoint.format > 1 ? "verified, all OK" : "none in this format; every value is readable and finite");
}

void list_devices(const World& world, DeviceRequest request) {
  const Placement placement = place_ranks(world, {request.choice, true});
  say(world, "{}\nDevice: {}", describe_ranks(world, placement), describe_device(world, placement));
  if (placement.binding.shared && !request.share_gpu) say(world, "Ranks share a GPU, so a run needs --share-gpu");
}

}  // namespace halocline
