#include "solver/io/checkpoint.hpp"

#include <fmt/format.h>

#include <memory>

#include "comm/failure.hpp"
#include "solver/io/field_files.hpp"
#include "solver/io/hdf5_reader.hpp"

namespace halocline {
namespace {

const std::map<std::string, double Clock::*> clock_attributes{{"time", &Clock::time},
                                                              {"time_residue", &Clock::time_residue},
                                                              {"dt", &Clock::dt},
                                                              {"allowed_dt", &Clock::allowed_dt},
                                                              {"rate", &Clock::rate}};

[[noreturn]] void reject(const Path& path, const std::string& fault) {
  throw DamagedCheckpoint(fmt::format("not a whole checkpoint: {}: {}", path.string(), fault));
}

template <class Work>
auto as_damage(Work work) {
  try {
    return work();
  } catch (const Hdf5Error& error) {
    throw DamagedCheckpoint(fmt::format("not a whole checkpoint: {}", error.what()));
  }
}

/// Format 1 states no checksums.
void require_checksum(const Path& path, const std::string& name, std::optional<Checksum> stated, Checksum found) {
  if (stated && *stated != found) reject(path, name + " does not match its checksum");
}

std::string verified_text(const Hdf5Reader& file, const Path& path, const std::string& name) {
  require_checksum(path, name, file.stated_checksum(name), file.digest(name).checksum);
  return file.text(name);
}

}  // namespace

void write_checkpoint(const World& world, const Path& path, const Case& setup, const std::string& provenance,
                      const State& state) {
  std::map<std::string, double> scalars = state.scalars;
  for (const auto& [name, member] : clock_attributes) scalars[name] = state.clock.*member;
  if (state.clock.change < unlimited) scalars["change"] = state.clock.change;

  Hdf5Writer file(world, path);
  file.attribute("format_version", checkpoint_format);
  file.attribute("step", state.clock.step);
  file.text("case", setup.text);
  file.text("provenance", provenance);
  std::optional<std::string> not_finite = write_fields(file, setup.grid, state.fields);
  for (const auto& [name, value] : scalars) {
    file.attribute(name, value);
    if (!std::isfinite(value)) not_finite = name;
  }
  if (not_finite) {
    end_job(fmt::format("diverged at step {}, time {:g}, dt {:g}: {} is not finite, so no checkpoint is written",
                        state.clock.step, state.clock.time, state.clock.dt, *not_finite),
            diverged);
  }
  file.finish();
}

Checkpoint open_checkpoint(const Path& path) {
  return as_damage([&] {
    const auto file = std::make_shared<const Hdf5Reader>(path);
    Checkpoint checkpoint;
    SavedState& state = checkpoint.state;
    state.scalars = file->attributes();
    const auto scalar = [&](const std::string& name) {
      if (!state.scalars.contains(name)) reject(path, "it has no " + name);
      return state.scalars.at(name);
    };
    checkpoint.format = static_cast<Index>(scalar("format_version"));
    if (checkpoint.format > checkpoint_format) {
      throw BadInput(fmt::format("{} has checkpoint format {}, and this version reads up to {}: use a later Halocline",
                                 path.string(), checkpoint.format, checkpoint_format));
    }
    const Checksum contents = file->contents_checksum();
    if (checkpoint.format > 1 && !file->stated_checksum(".")) reject(path, "it has no checksum");
    require_checksum(path, "the metadata", file->stated_checksum("."), contents);
    checkpoint.fingerprint = fmt::format("{:016x}", contents);
    checkpoint.provenance = verified_text(*file, path, "provenance");
    checkpoint.setup = parse_case(verified_text(*file, path, "case"), path.string());

    state.clock.step = static_cast<Index>(scalar("step"));
    for (const auto& [name, member] : clock_attributes) state.clock.*member = scalar(name);
    if (state.scalars.contains("change")) state.clock.change = scalar("change");
    for (const std::string& name : file->dataset_names()) {
      if (file->shape(name).size() < 2) continue;
      checkpoint.is_single |= file->bytes_per_value(name) == sizeof(float);
      state.fields[name] = [file, name](Range planes, std::span<double> values) {
        as_damage([&] { file->read(name, planes, values); });
      };
    }
    return checkpoint;
  });
}

void verify_checkpoint(const World& world, const Path& path) {
  struct Dataset {
    std::string name;
    std::optional<Checksum> stated;
    Digest share;
  };
  std::vector<Dataset> datasets;
  world.agree<DamagedCheckpoint>([&] {
    as_damage([&] {
      const Hdf5Reader file(path);
      for (const std::string& name : file.dataset_names()) {
        datasets.push_back({name, file.stated_checksum(name), file.digest(name, world.rank(), world.size())});
      }
    });
  });
  for (const auto& [name, stated, share] : datasets) {
    require_checksum(path, name, stated, world.sum(share.checksum));
    if (world.any(!share.is_finite)) reject(path, name + " is not finite");
  }
}

}  // namespace halocline
