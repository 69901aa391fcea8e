// The faults that end a command with a status of their own.
#pragma once

#include <stdexcept>

namespace halocline {

/// A fault in what the user asked for. It leaves a collective call on every rank, or on none.
class BadInput : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The state has blown up, or a solve has stalled. Every rank throws it together.
class Diverged : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace halocline
