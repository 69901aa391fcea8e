// The signals that ask a run to stop.
#pragma once

namespace halocline {

/// Keeps USR1, TERM and INT waiting, in this thread and all that it starts. They may come while MPI starts, which may
/// load a driver that takes them for its own, so this goes first.
void hold_stop_signals();
/// Once MPI has started. From here on they only ask the run to stop, as do those that have waited.
void catch_stop_signals();
/// For a command that has nothing to save: they end it again, as does one that has come already.
void release_stop_signals();

bool has_signal_come(int number);

}  // namespace halocline
