// The run command: from a case to its summary.
#include <algorithm>

#include "comm/links.hpp"
#include "kernels/host_buffer.hpp"
#include "solver/io/folder_lock.hpp"
#include "solver/io/summary.hpp"
#include "solver/run/commands.hpp"
#include "solver/run/console.hpp"
#include "solver/run/describe.hpp"
#include "solver/run/models.hpp"
#include "solver/run/patience.hpp"
#include "solver/run/progress.hpp"
#include "solver/run/recorder.hpp"
#include "solver/run/start.hpp"
#include "solver/run/stopping.hpp"
#include "solver/version.hpp"

namespace halocline {
namespace {

class Run {
 public:
  Run(const Job& job, const RunRequest& request)
      : world_(job.world),
        watchdog_(job.watchdog),
        start_(job.start),
        request_(request),
        case_(load_case(world_, request.source)),
        folder_(request.output.empty() ? request.source.file.stem().concat(".out") : request.output) {}
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;
  ~Run() { set_last_words(nullptr); }

  ExitStatus execute() {
    require_slabs(case_, world_.size());
    world_.on_root([&] { lock_ = folder_.lock(); });
    const Origin origin = find_origin(world_, watchdog_, case_, folder_, request_.resume);
    if (origin.is_finished) {
      say(world_, "{}", origin.notes);
      return finished;
    }

    const Placement placement = place_ranks(world_, request_.device);
    const MemoryPlan memory = fit_in_memory(world_, case_, placement);
    say(world_, "Halocline {} ({})\n{}\nDevice      {}", version, commit, describe_case(case_, world_.size(), memory),
        describe_device(world_, placement));
    if (!origin.notes.empty()) say(world_, "{}", origin.notes);
    summary_.ranks = world_.size();
    summary_.threads = placement.threads;
    summary_.on_gpus = placement.binding.on_gpus();
    summary_.provenance = gather_provenance(world_, placement);

    watchdog_.expect("the set-up", most_seconds_for_grid(case_.grid, world_.size()) + origin.most_seconds_to_read);
    with_link(world_, placement, [&](auto& link) {
      const HostBuffer buffer(link.backend(), memory.buffer);
      const std::unique_ptr<Model> model = make_model(link, case_);
      advance_ = [&](int steps) {
        if (!request_.profiles) return model->advance(steps);
        add_to_profile(link.backend(), summary_.step_seconds, [&] { model->advance(steps); });
      };
      solve(origin, *model, memory, buffer.span());
    });
    return summary_.stop_reason.empty() ? finished : stopped_early;
  }

 private:
  void solve(const Origin& origin, Model& model, const MemoryPlan& memory, std::span<std::byte> buffer) {
    const auto saved_scalars = load_origin(world_, origin, case_, model);
    const auto bytes = static_cast<Index>(world_.max(static_cast<double>(model.allocated_bytes())));
    summary_.bytes_per_rank = bytes + memory.buffer_on_device();
    if (const std::string remarks = model.remarks(); !remarks.empty()) say(world_, "{}", remarks);
    // Only now is all input known to be good, so only now does the folder change.
    world_.on_root([&] { folder_.prepare(case_, origin.kept); });
    note(model.clock());
    Recorder recorder(world_, watchdog_, case_, model, folder_,
                      {origin.last_kept_row, saved_scalars, summary_.provenance, buffer});
    try {
      march(model, recorder);
    } catch (const Diverged& error) {
      conclude(recorder, error.what());
      throw;
    } catch (const BadInput& error) {
      conclude(recorder, error.what());
      throw;
    }
    summary_.results = recorder.results();
    summary_.results.append_range(model.conclusions());
    conclude(recorder, "");
    say(world_, "{}", describe_end(case_, summary_, folder_.root()));
  }

  /// The time loop: to the end of the case, or until the run must stop.
  void march(Model& model, Recorder& recorder) {
    const Clock& clock = summary_.clock;
    Stopping stopping(world_, folder_.stop_file(), start_, request_.wall_time);
    Progress progress(world_, case_, model);
    recorder.observe(clock);
    progress.report(clock);
    summary_.setup_seconds = start_.seconds() - model.seconds_to_prepare();

    const Index first_step = clock.step;
    const Stopwatch loop;
    double step_seconds = 0;
    bool has_timed_a_checkpoint = false;
    while (!case_.time.is_reached(clock)) {
      const Stopping::Verdict verdict = stopping.check(step_seconds, recorder.seconds_to_save());
      // The margin may rest on a guess at the disk's speed. A checkpoint measures it, and may win more steps.
      if (verdict.is_out_of_time() && !std::exchange(has_timed_a_checkpoint, true)) {
        recorder.save();
        continue;
      }
      if (verdict.reason != StopReason::none) {
        summary_.stop_reason = name_of(verdict.reason);
        return recorder.stop();
      }

      const int steps = std::min(verdict.steps, steps_until_next_look(case_, clock));
      watchdog_.expect(fmt::format("step {}", clock.step + steps),
                       verdict.seconds > 0 ? tolerated_slowdown * verdict.seconds
                                           : most_seconds_for_grid(case_.grid, world_.size()));
      const Stopwatch batch;
      advance_(steps);
      note(model.clock());
      step_seconds = batch.seconds() / steps;
      summary_.phase_seconds["steps"] += batch.seconds();
      summary_.solve_seconds = model.seconds_to_prepare() + loop.seconds();
      if (summary_.warm_up_steps == 0) {
        summary_.warm_up_steps = clock.step - first_step;
        summary_.warm_up_seconds = summary_.solve_seconds;
      }
      summary_.cell_steps = static_cast<double>(case_.grid.cells()) * static_cast<double>(clock.step - first_step);
      recorder.observe(clock);
      progress.report(clock);
    }
  }

  void note(const Clock& clock) {
    summary_.clock = clock;
    if (case_.time.steady > 0) summary_.is_steady = case_.time.is_steady(clock);
    set_last_words([folder = folder_, summary = summary_](const std::string& failure) mutable {
      folder.remove_drafts();  // they may be what has filled the disk
      summary.failure = failure;
      write_summary_if_first(folder, summary);
    });
  }

  void conclude(Recorder& recorder, const char* failure) {
    recorder.wait();
    summary_.failure = failure;
    summary_.phase_seconds.insert_range(recorder.seconds());
    for (auto& [phase, seconds] : summary_.step_seconds) {
      seconds /= world_.size();
      world_.sum({&seconds, 1});
    }
    summary_.write_seconds = recorder.seconds_writing();
    world_.on_root([&] {
      write_summary(folder_, summary_);
      // One that came too late to be seen is left for the job that would go on.
      if (summary_.stop_reason.empty() || summary_.stop_reason == name_of(StopReason::stop_file)) {
        std::filesystem::remove(folder_.stop_file());
      }
    });
    watchdog_.expect("the other ranks to end");
  }

  const World& world_;
  Watchdog& watchdog_;
  Stopwatch start_;
  const RunRequest& request_;
  const Case case_;
  const OutputFolder folder_;
  std::unique_ptr<FolderLock> lock_;  // on the root
  Summary summary_;
  std::function<void(int steps)> advance_;  // the model
};

}  // namespace

ExitStatus run_case(const Job& job, const RunRequest& request) { return Run(job, request).execute(); }

}  // namespace halocline
