#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace halocline {

/// A thread that calls `tick` after every `seconds`, until it is destroyed.
inline std::jthread every(double seconds, std::function<void()> tick) {
  return std::jthread([seconds, tick = std::move(tick)](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any alarm;
    while (!alarm.wait_for(lock, stop, std::chrono::duration<double>(seconds), [&] { return stop.stop_requested(); })) {
      tick();
    }
  });
}

}  // namespace halocline
