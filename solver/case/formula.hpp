#pragma once

#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "kernels/portable.hpp"

namespace mu {
class Parser;
}

namespace halocline {

using Constants = std::map<std::string, double>;

class BadFormula : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A number, or an expression in up to three variables.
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

  /// Evaluates a formula on one thread.
  class Evaluator {
   public:
    explicit Evaluator(const Formula& formula);
    Evaluator(const Evaluator&) = delete;
    Evaluator& operator=(const Evaluator&) = delete;
    ~Evaluator();

    /// The values are those of the variables, in their order.
    double operator()(const Vec3& values);

   private:
    double constant_;
    Vec3 values_{};
    std::unique_ptr<mu::Parser> parser_;
  };

 private:
  double value_ = 0;
  std::string text_;
  Constants constants_;
  std::vector<std::string> variables_;
};

}  // namespace halocline
