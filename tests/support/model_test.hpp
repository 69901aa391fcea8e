#pragma once

#include "solver/run/models.hpp"
#include "tests/support/device_test.hpp"

namespace halocline {

/// The end of a run, on this rank's slab.
struct ModelOutcome {
  Case setup;
  Range planes;
  Clock clock;
  std::string remarks;
  std::map<std::string, double> initial_results;
  std::map<std::string, double> results;
  std::map<std::string, std::vector<double>>
      fields;  // the velocity on its faces, and the other variables of a snapshot
};

class ModelTest : public DeviceTest {
 protected:
  ModelOutcome run(const std::string& text, const std::vector<std::string>& overrides = {});

  /// The largest difference, over all ranks, between a field and a formula at the field's own points.
  double error(const ModelOutcome& outcome, const std::string& field, const std::string& exact) const;
  double rms_error(const ModelOutcome& outcome, const std::string& field, const std::string& exact) const;
  /// Of two errors, the second with half the spacing.
  void expect_second_order(const std::string& name, double coarse_error, double fine_error) const;
};

}  // namespace halocline
