#include "solver/run/signals.hpp"

#include <array>
#include <atomic>
#include <csignal>

namespace halocline {
namespace {

constexpr std::array stop_signals{SIGUSR1, SIGTERM, SIGINT};

std::array<std::atomic<bool>, NSIG> has_come;

void note_signal(int number) { has_come[number] = true; }

void install_handlers() {
  for (const int number : stop_signals) std::signal(number, note_signal);
  // A limit on the size of files then fails a write, with a message, as a full disk does.
  std::signal(SIGXFSZ, SIG_IGN);
}

void mask_stop_signals(int how) {
  sigset_t set;
  sigemptyset(&set);
  for (const int number : stop_signals) sigaddset(&set, number);
  pthread_sigmask(how, &set, nullptr);
}

}  // namespace

void hold_stop_signals() {
  mask_stop_signals(SIG_BLOCK);
  install_handlers();  // for any thread that a library has started already
}

void catch_stop_signals() {
  install_handlers();
  mask_stop_signals(SIG_UNBLOCK);
}

void release_stop_signals() {
  for (const int number : stop_signals) {
    std::signal(number, SIG_DFL);
    if (has_come[number]) std::raise(number);
  }
}

bool has_signal_come(int number) { return has_come[number]; }

}  // namespace halocline
