#pragma once

#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "kernels/program.hpp"

namespace mu {
class Parser;
}

namespace halocline {

/// The position on each axis, then the time.
using Variables = std::array<double, 4>;
using Constants = std::map<std::string, double>;

class BadFormula : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A number, or an expression in up to four variables.
class Formula {
 public:
  Formula() = default;
  explicit Formula(double value) : value_(value) {}
  /// Throws BadFormula unless the text is one expression in `pi`, the constants and the variables.
  Formula(std::string text, Constants constants, std::vector<std::string> variables);

  /// The names that a text uses, beside `pi` and functions. Throws BadFormula.
  static std::vector<std::string> names_in(const std::string& text);

  bool is_constant() const { return text_.empty(); }
  /// That of a constant formula.
  double value() const { return value_; }
  /// As written, or its value.
  std::string text() const;
  bool is_zero() const { return is_constant() && value_ == 0; }
  // For a formula in the three coordinates and the time.
  bool varies_in_space() const { return uses_[X] || uses_[Y] || uses_[Z]; }
  bool varies_in_time() const { return uses_.back(); }

  /// For a Program. Throws BadFormula if it cannot be one.
  std::vector<Instruction> instructions() const;

  /// Where the case gives it, for messages.
  std::string key;

  /// Evaluates a formula on one thread.
  class Evaluator {
   public:
    explicit Evaluator(const Formula& formula);
    Evaluator(const Evaluator&) = delete;
    Evaluator& operator=(const Evaluator&) = delete;
    ~Evaluator();

    /// The values are those of the variables, in their order.
    double operator()(const Variables& values);

   private:
    friend Formula;

    double constant_;
    Variables values_{};
    std::unique_ptr<mu::Parser> parser_;
  };

 private:
  double value_ = 0;
  std::string text_;
  Constants constants_;
  std::vector<std::string> variables_;
  std::array<bool, 4> uses_{};
};

}  // namespace halocline
