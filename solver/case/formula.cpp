#include "solver/case/formula.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <muParser.h>

#include <algorithm>
#include <numbers>

#include "solver/case/bytecode.hpp"

namespace halocline {
namespace {

std::unique_ptr<mu::Parser> make_parser(const std::string& text) {
  if (std::ssize(text) >= mu::MaxLenExpression) {
    throw BadFormula(
        fmt::format("it has {} characters, and must have fewer than {}", text.size(), mu::MaxLenExpression));
  }
  auto parser = std::make_unique<mu::Parser>();
  parser->ClearConst();  // muparser's own _pi has twelve digits
  parser->DefineConst("pi", std::numbers::pi);
  parser->SetExpr(text);
  return parser;
}

template <class Work>
auto translating_errors(Work work) {
  try {
    return work();
  } catch (const mu::ParserError& error) {
    throw BadFormula(error.GetMsg());
  }
}

/// muparser would assign in "x = 1", where "x == 1" was meant.
bool has_assignment(const std::string& text) {
  for (std::size_t at = text.find('='); at != std::string::npos; at = text.find('=', at + 1)) {
    const bool ends_comparison = at > 0 && std::string_view("<>=!").contains(text[at - 1]);
    if (!ends_comparison && text[at + 1] != '=') return true;
  }
  return false;
}

}  // namespace

std::vector<std::string> Formula::names_in(const std::string& text) {
  return translating_errors([&] {
    const auto parser = make_parser(text);
    std::vector<std::string> names;
    for (const auto& [name, address] : parser->GetUsedVar()) names.push_back(name);
    return names;
  });
}

Formula::Formula(std::string text, Constants constants, std::vector<std::string> variables)
    : text_(std::move(text)), constants_(std::move(constants)), variables_(std::move(variables)) {
  if (has_assignment(text_)) throw BadFormula("a comparison is written ==");
  if (std::ranges::any_of(text_, [](unsigned char letter) { return letter > 127; })) {
    throw BadFormula("it has a character that is not ASCII, such as a typographic dash or space");
  }
  if (text_.contains("**")) throw BadFormula("a power is written ^");
  for (const std::string& name : names_in(text_)) {
    if (constants_.contains(name)) continue;
    if (const auto variable = std::ranges::find(variables_, name); variable != variables_.end()) {
      uses_.at(variable - variables_.begin()) = true;
      continue;
    }
    std::vector<std::string> known = variables_;
    std::erase(known, "");
    known.emplace_back("pi");
    for (const auto& [constant, value] : constants_) known.push_back(constant);
    throw BadFormula(fmt::format("'{}' is not known here; the names allowed are {}", name, fmt::join(known, ", ")));
  }
  value_ = translating_errors([&] { return Evaluator(*this)({}); });
  if (uses_ == decltype(uses_){}) text_.clear();
}

std::string Formula::text() const { return is_constant() ? fmt::format("{:g}", value_) : text_; }

std::vector<Instruction> Formula::instructions() const {
  if (is_constant()) return {{Code::constant, 0, value_}};
  const Evaluator evaluator(*this);
  return translate_bytecode(*evaluator.parser_, evaluator.values_.data());
}

Formula::Evaluator::Evaluator(const Formula& formula) : constant_(formula.value_) {
  if (formula.is_constant()) return;
  parser_ = make_parser(formula.text_);
  for (const auto& [name, value] : formula.constants_) parser_->DefineConst(name, value);
  for (std::size_t n = 0; n < formula.variables_.size(); ++n) {
    if (formula.uses_[n]) parser_->DefineVar(formula.variables_[n], &values_[n]);
  }
  // muparser takes "1,5" for two results, and would return 5.
  int results = 0;
  parser_->Eval(results);
  if (results != 1) throw BadFormula("a comma only separates a function's arguments; decimals take a point");
}

Formula::Evaluator::~Evaluator() = default;

double Formula::Evaluator::operator()(const Variables& values) {
  values_ = values;
  return parser_ ? parser_->Eval() : constant_;
}

}  // namespace halocline
